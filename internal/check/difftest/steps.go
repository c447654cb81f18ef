package difftest

import (
	"fmt"
	"strings"
)

// steps writes time steps of several loops over grids, for the chains that run them tile by tile. Steps
// are many, and are all run three times, because a chain is cut in another way once it has come before.
func (g *generator) steps() {
	t := pick(g, tInt32, tInt32, tInt, tUint8)
	g.palette = []scalar{t}
	s := stepper{sequence{g, t, []string{"a", "b", "c"}}}
	body := g.aside(func() {
		// What the loops have left must be there for a deferred function, also after a panic.
		g.line("defer func() {\nif recover() != nil {\n*seen += 5\n}\nfor _, x := range [][]%s{a, b, c} {\nfor _, v := range x {\n*seen = *seen*3 + v\n}\n}\n}()", t)
		g.line("for step := range 9 + k%%24 {")
		for range 1 + g.IntN(3) {
			pick(g, s.plane, s.plane, s.plane, s.row, s.row, s.helper)()
			if g.one(3) {
				pick(g, s.border, s.border, s.converge, s.lookUp, s.between, s.between)()
			}
		}
		g.line("%s}\n*seen += s", pick(g, "", "a, b = b, a\n", "a, b = b, a\n", "a, b, c = b, c, a\n"))
	})
	g.functions = append(g.functions, fmt.Sprintf("func %sSteps(a, b, c []%s, s %[2]s, seen *%[2]s, w, h, k, at int) {\n%s}\n", g.name, t, body))
	g.depth = 2
	g.line("w, h := m%%40+3, 200+4*n")
	g.line("a, b, c := slice[%s](t, `a`, w*h), slice[%[1]s](t, `b`, w*h), slice[%[1]s](t, `c`, w*h)", t)
	g.line("if t.IntN(4) == 0 {\nb, c = overlap(t, b, c)\n}")
	g.line("seen := new(%s)\nt.Show(`seen`, seen)", t)
	g.line("for at := range 4 {\n%sSteps(a, b, c, value[%s](t), seen, w, h, k, at/3)\n}", g.name, t)
}

type stepper struct{ sequence }

// near returns an index near i that is below n, if i is two away from the ends or anywhere is set.
func (s stepper) near(i, n string, anywhere bool) string {
	forms := []string{"I", "max(I-1, 0)", "min(I+2, N-1)", "min(I+at, N-1)"}
	if !anywhere {
		forms = []string{"I", "(I-1)", "(I+1)", "(I-2)", "(I+2)", "(I+2*at)", "(I-step%2)"}
	}
	if s.one(12) {
		forms = []string{"(I+1)%N", "(N-1-I)", "(I/2)"}
	}
	return strings.NewReplacer("I", i, "N", n).Replace(pick(s.generator, forms...))
}

// assign writes the statement of a stencil, whose reads index gives.
func (s stepper) assign(place string, index func() string) {
	to, from := s.two()
	read := func() string { return fmt.Sprintf("%s[%s]", from, index()) }
	assign := fmt.Sprintf("%s[%s] %s %s - %s", to, place, pick(s.generator, "=", "=", "+="), s.of(read(), "s", s.typ.name+"(step)"), read())
	s.line(pick(s.generator, "%[1]s%.0[2]s", "%[1]s%.0[2]s", "%[1]s%.0[2]s", "if %[2]s&1 == 0 {\n%[1]s\n}"), assign, read())
}

func (s stepper) plane() {
	whole := s.one(3)
	s.line("//nu:work\n%s {\nfor x := 1; x < w-1; x++ {", map[bool]string{true: "for y := range h", false: "for y := 2; y < h-2; y++"}[whole])
	s.assign("y*w+x", func() string { return s.near("y", "h", whole) + "*w+x" + pick(s.generator, "", "", "-1", "+1") })
	s.line("}\n}")
}

func (s stepper) row() {
	s.line("//nu:work\nfor i := 2; i < %s-2; i%s {", pick(s.generator, "w*h", "w*h", "w*h", "w*h/2"), pick(s.generator, "++", "++", "++", " += 2"))
	s.assign("i", func() string { return s.near("i", "(w*h)", false) })
	s.line("}")
}

// helper has a loop run in a function of its own.
func (s stepper) helper() {
	name := s.fresh(s.name + "f")
	s.functions = append(s.functions, s.aside(func() {
		s.line("func %s(a, b, c []%s, s %[2]s, w, h, at, step int) {", name, s.typ)
		pick(s.generator, s.plane, s.row)()
		s.line("}")
	}))
	s.line("%s(%s, s, w, h, at, step)", name, pick(s.generator, "a, b, c", "b, c, a", "c, a, b"))
}

// border sets the edges of a grid.
func (s stepper) border() {
	s.line("//nu:work\n%s", strings.ReplaceAll(pick(s.generator, "for y := range h {\nTO[y*w] = TO[y*w+1] + s\n}",
		"for x := range w {\nTO[x] = s\n}", "for x := range w {\nTO[(h-1)*w+x] += TO[w+x]\n}"), "TO", s.slice()))
}

// converge ends the steps by a sum.
func (s stepper) converge() {
	s.line("if step%%%d == 0 {\n//nu:work\nfor i := range w * h {\ns += %s[i]\n}\nif s&15 == 0 {\nbreak\n}\n}", pick(s.generator, 1, 4, 7), s.slice())
}

// lookUp has a loop panic in some step, by its data or by its sizes. It writes only memory that nothing reads.
func (s stepper) lookUp() {
	s.line("{\nout := make([]%s, w*h)\n//nu:work\nfor i := range out {\nout[i] = %s[%s]\n}\n}", s.typ, s.slice(),
		pick(s.generator, "i+step/8*at", "i+int("+s.slice()+"[i]&1)*(step/8)"))
}

// between writes a statement for the host.
func (s stepper) between() {
	to, from := s.two()
	s.line("%s", strings.NewReplacer("TO", to, "FROM", from).Replace(pick(s.generator, "s = s*5 + 1", "s += FROM[w*h/2]", "TO[0] = s",
		"if step%5 == 4 {\nTO[w*h/3]++\n}", "if step%7 == 6 {\ncopy(TO, FROM[w:2*w])\n}", "if step == 8 {\ns /= "+s.typ.name+"(1-at)\n}",
		"if step%6 == 5 {\nfunc(f func()) { f() }(func() { s += last(FROM) })\n}",
		"if step == 7 {\ndone := make(chan bool)\ngo func(x []"+s.typ.name+") { x[w] += 2; done <- true }(TO)\n<-done\n}")))
}
