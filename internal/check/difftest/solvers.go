package difftest

import (
	"fmt"
	"strings"
)

// solver writes host code around the loops of testdata/solver.go: arithmetic on their sums, calls that may panic, and
// everything that could tell whether the host has run ahead of those. Its functions call each other in every way that Go has.
func (g *generator) solver() {
	s := &solving{generator: g}
	for range 2 + g.IntN(3) {
		s.function()
	}
	g.depth = 1
	g.line("w := newRig(t, n+4)\ndefer w.end()")
	for _, c := range s.callees {
		g.line("for bad := range 7 {\nfunc() {\ndefer func() { w.note(recover()) }()\nw.note(%s)\n}()\n}", c.direct("float64(bad)", "2", "bad"))
	}
}

type solving struct {
	*generator
	callees []callee
	named   bool // the function being written has a named result
}

// A callee is a function of a solver.
type callee struct {
	name   string
	format string // of a call, from its arguments
	face   bool   // it is a method of the rig, which other functions call through an interface
}

func (c callee) direct(x, f, bad string) string { return fmt.Sprintf(c.format, x+", "+f+", "+bad) }

// function writes one that takes the rig, two floats, and a number that says which of its loops panics.
func (s *solving) function() {
	name, params := s.fresh(s.name+"f"), "x float64, f float32, bad int"
	s.named = s.one(2)
	result := map[bool]string{true: "(r float64)", false: "float64"}[s.named]
	head, c := fmt.Sprintf("func %s(w *rig, %s) %s {", name, params, result), callee{name: name, format: name + "(w, %s)"}
	switch s.IntN(8) {
	case 0:
		head, c.format = fmt.Sprintf("type %s struct{ *rig }\n\nfunc (o %[1]s) run(%s) %s {\nw := o.rig", name, params, result), "("+name+"{w}).run(%s)"
	case 1, 2:
		head, c.format, c.face = fmt.Sprintf("func (w *rig) %s(%s) %s {", name, params, result), "w."+name+"(%s)", s.one(2)
	case 3:
		c.format = "choose(true, " + name + ", nil)(w, %s)"
	}
	s.functions = append(s.functions, s.aside(func() {
		s.line("%s\ny, seen := 3.0, 0.0\nvar g float32\n_, _, _ = y, g, seen", head)
		for _, other := range s.callees {
			if other.face {
				s.line("var face%s interface{ %[1]s(float64, float32, int) float64 } = w", other.name)
			}
		}
		if !s.named {
			s.line("r := x\n_ = r")
		}
		if s.one(3) {
			s.line("defer func() { w.note(%s, seen, w.count[1], w.field) }()", pick(s.generator, "recover()", "recover()", "0"))
		}
		s.steps(3+s.IntN(6), 2)
		s.risk()
		s.line("%s\n}", s.leave())
	}))
	s.callees = append(s.callees, c)
}

// risk often writes a loop that may panic, so that what comes next must not be seen.
func (s *solving) risk() {
	if s.one(2) {
		s.line("w.gather(%s)", s.shift())
	}
}

func (s *solving) leave() string {
	if s.named && s.one(2) {
		return "return"
	}
	return "return " + pick(s.generator, s.wide(1), s.wide(1), "9")
}

func (s *solving) call(x, f string) string {
	c := pick(s.generator, s.callees...)
	if c.face {
		c.format = "face" + c.name + "." + c.name + "(%s)"
	}
	return c.direct(x, f, "bad")
}

func (s *solving) shift() string {
	return fmt.Sprintf("int32(choose(bad == %d, len(w.index), 0))", s.IntN(5))
}

// wide returns a float64. No product is added, since Go may fuse those.
func (s *solving) wide(depth int) string {
	if depth == 0 {
		return pick(s.generator, "x", "x", "y", "y", "r", "dot(w.wide, w.wide)", "dot(w.wide[1:], w.kept)", "dot(w.kept, w.wide)")
	}
	a, b := s.wide(depth-1), s.wide(s.IntN(depth))
	switch s.IntN(12) {
	case 0:
		return "float64(" + s.narrow(depth-1) + ")"
	case 1:
		return fmt.Sprintf("w.moments(%s, %s)", s.shift(), a)
	case 2, 3:
		if len(s.callees) > 0 {
			return s.call(a, s.narrow(0))
		}
	}
	return fmt.Sprintf(pick(s.generator, "(%s + %s)", "(%s - %s)", "float64(%s * %s)", "%s / %s", "-(%s)%.0s", "(7 - %s)%.0s", "%s / 3%.0s",
		"math.Sqrt(%s)%.0s", "math.Abs(%s)%.0s", "max(%s, %s)", "(%s + float64(bad))%.0s", "%s%.0s"), a, b)
}

func (s *solving) narrow(depth int) string {
	if depth == 0 {
		return pick(s.generator, "f", "g", "g", "dot(w.narrow, w.narrow)")
	}
	a, b := s.narrow(depth-1), s.narrow(0)
	return pick(s.generator, "("+a+" + "+b+")", a+" / "+b, "-"+b, "0.1 / "+b, "float32("+s.wide(depth-1)+")")
}

func (s *solving) steps(n, depth int) {
	for range n {
		if depth == 0 || !s.one(4) {
			s.step()
			continue
		}
		s.line("%s {", pick(s.generator, "for range 3", "for range 2", "for i := 0; i < 2; i++", "if bad&1 == 0", "if "+s.wide(1)+" > y",
			"if y := "+s.wide(1)+"; y > 0", "for range slices.Values([]int{1, 2})", "for _, x = range w.wide[:2]"))
		s.steps(1+s.IntN(4), depth-1)
		if s.one(8) {
			s.line("if bad == 3 {\n%s\n}", s.leave())
		}
		s.line("}")
	}
}

func (s *solving) step() {
	v, u := pick(s.generator, "x", "y", "y", "r"), pick(s.generator, "x", "y", "r")
	quiet := []string{
		"V = WIDE", "V = WIDE", "V = WIDE", "V += WIDE", "V /= WIDE", "V -= 2", "V = WIDE\nV = 5\nblend(w.out, V)", "V, U = U, V", "V, U = WIDE, 1", "g = NARROW", "f -= NARROW", "_ = WIDE", "dot(w.wide, w.kept)",
		"for i := range 2 {\nvar z float64\nif i == 0 {\nz = WIDE\n}\nblend(w.out, z)\n}", "{\nx := WIDE\nblend(w.out, -x)\n}",
		"blend(w.out, WIDE)", "blend(w.out, WIDE)", "blend(w.out[1:], -V)", "blend(w.small, NARROW)", "blendRows(w.rows, WIDE, U)",
		"w.gather(SHIFT)", "w.gather(SHIFT)", "w.gather(0)", "fill(w.fresh, int32(bad))", "fill(w.count[1:], 2)", "turn(w.kept)", "turn(w.wide)",
		"renumber(w.view, int32(bad))", "renumber(w.array, 1)",
	}
	seen := []string{
		"seen++", "seen = V", "w.field = WIDE", "w.field++", "w.note(V, g)", "V += w.out[0]", "w.out[int(bounded(V))&3] = U", "w.wide[1] = 2", "w.count[0]++",
		"copy(w.fresh, w.count)", "clear(w.count)", "bad -= int(tally(w.count) & 1)", "w.view.Set(0, w.array.At(2)+1)", "_ = w.out[bad-1:][:0]",
		"w.release()\nw.kept[0] = float64(bad & 3)\nw.release = nu.Keep(w.kept)", "func() { y = x }()", "for _, v := range w.out[:2] {\nV += v\n}",
		"{\ndone := make(chan int32)\ngo func() { done <- tally(w.count) }()\nw.note(<-done)\n}", "defer blend(w.out, V)",
	}
	if s.one(4) {
		s.risk()
		quiet = seen
	}
	s.line("%s", strings.NewReplacer("WIDE", s.wide(s.IntN(3)), "NARROW", s.narrow(s.IntN(3)), "SHIFT", s.shift(), "V", v, "U", u).Replace(pick(s.generator, quiet...)))
}
