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
	g.line("w := newRig(t, n+4)\ndefer func() { w.end(recover()) }()\nbad := t.IntN(24)")
	g.line("for step := range 12 {\nw.field += %s\n}", s.call("float64(step)", "2", "bad-step"))
}

type solving struct {
	*generator
	callees []string // formats for the arguments
	named   bool     // the function being written has a named result
}

// function writes one that takes the rig, two floats, and a number that makes a loop panic when it has come down to zero.
func (s *solving) function() {
	name, params := s.fresh(s.name+"f"), "x float64, f float32, bad int"
	s.named = s.one(2)
	result := map[bool]string{true: "(r float64)", false: "float64"}[s.named]
	head, call := fmt.Sprintf("func %s(w *rig, %s) %s {", name, params, result), name+"(w, %s)"
	switch s.IntN(8) {
	case 0, 1, 2:
		head = fmt.Sprintf("type %s struct{ *rig }\n\nfunc (o %[1]s) %[1]s(%s) %s {\nw := o.rig", name, params, result)
		call = fmt.Sprintf(pick(s.generator, "(%s{w}).%[1]s(%%s)", "(%s{w}).%[1]s(%%s)", "w.%[1]s(%%s)"), name)
		if strings.HasPrefix(call, "w.") {
			head = fmt.Sprintf("func (w *rig) %s(%s) %s {", name, params, result)
			call = pick(s.generator, call, "INTERFACE"+name+"(%s)")
		}
	case 3:
		call = fmt.Sprintf("choose(true, %s, nil)(w, %%s)", name)
	}
	s.functions = append(s.functions, s.aside(func() {
		s.line("%s\ny, seen := 3.0, 0.0\nvar g float32\n_, _, _ = y, g, seen", head)
		for _, callee := range s.callees {
			if method, ok := strings.CutPrefix(callee, "INTERFACE"); ok {
				method, _, _ = strings.Cut(method, "(")
				s.line("var face%s interface{ %[1]s(float64, float32, int) float64 } = w\n_ = face%[1]s", method)
			}
		}
		if !s.named {
			s.line("r := x\n_ = r")
		}
		if s.one(3) {
			s.line("defer func() { w.note(%s, seen, w.count[1], w.field) }()", pick(s.generator, "recover()", "recover()", "0"))
		}
		s.steps(3+s.IntN(6), 2)
		s.line("%s\n}", s.leave())
	}))
	s.callees = append(s.callees, call)
}

func (s *solving) leave() string {
	if s.named && s.one(2) {
		return "return"
	}
	return "return " + s.wide(1)
}

func (s *solving) call(x, f, bad string) string {
	callee := s.callees[len(s.callees)-1-s.IntN(min(len(s.callees), 2))]
	if method, ok := strings.CutPrefix(callee, "INTERFACE"); ok && strings.HasPrefix(bad, "bad-step") {
		callee = "w." + method
	} else if name, _, _ := strings.Cut(method, "("); ok {
		callee = "face" + name + "." + method
	}
	return fmt.Sprintf(callee, x+", "+f+", "+bad)
}

const shift = "int32(choose(bad == %d, len(w.index), 0))"

func (s *solving) shift() string { return fmt.Sprintf(shift, s.IntN(8)) }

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
			return s.call(a, s.narrow(0), "bad")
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
		"V = WIDE", "V = WIDE", "V = WIDE", "V += WIDE", "V /= WIDE", "V -= 2", "V = 5", "V, U = U, V", "g = NARROW", "f -= NARROW", "_ = WIDE", "dot(w.wide, w.kept)",
		"{\nvar z float64\nif bad&2 == 0 {\nz = WIDE\n}\nblend(w.out, z)\n}", "{\nx := WIDE\nblend(w.out, -x)\n}",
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
		quiet = seen
	}
	s.line("%s", strings.NewReplacer("WIDE", s.wide(s.IntN(3)), "NARROW", s.narrow(s.IntN(3)), "SHIFT", s.shift(), "V", v, "U", u).Replace(pick(s.generator, quiet...)))
}
