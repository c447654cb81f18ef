package difftest

import (
	"fmt"
	"slices"
	"strings"
)

// sequence writes marked loops with host code between them, over slices that have second names. It is there for
// residency and fusion. Each kernel costs a build, so the sequence runs several times, with other steps left out and other overlaps.
func (g *generator) sequence() {
	t := pick(g, tInt32, tInt32, tInt, tUint8, tUint64)
	g.palette = []scalar{t}
	s := sequence{g, t, []string{"a", "b", "c"}}
	body := g.aside(func() {
		g.line("a, b, c := slice[%s](t, `a`, n*m+2), slice[%[1]s](t, `b`, n*m+2), slice[%[1]s](t, `c`, n*m+2)", t)
		g.line("if t.IntN(3) == 0 {\nb, c = overlap(t, b, c)\n}")
		g.line("on, at, s := t.Uint64()|t.Uint64(), t.IntN(2), value[%s](t)", t)
		g.line("seen := new(%s)\nt.Show(`seen`, seen)", t)
		g.line("part := %s[t.IntN(2):][:n*m/2+1]", s.slice())
		g.line("rows := slices.Collect(slices.Chunk(%s, m+1))", s.slice())
		g.line("first := &%s[at]", s.slice())
		g.line("box := &grid[%s]{%s, %s}", t, s.slice(), s.slice())
		g.line("var visit visitor[%s] = pickOne[visitor[%[1]s]](t, reader[%[1]s]{}, &writer[%[1]s]{%s})", t, s.slice())
		g.line("*global[%s]() = grid[%[1]s]{%s, %s}", t, s.slice(), s.slice())
		g.line("peek := func() %s { return %s[1] }", t, s.slice())
		s.names = append(s.names, "a", "b", "part", "box.s")
		if g.one(4) {
			g.line("defer func() { *seen += 3 * %s[0] }()", s.slice())
		}
		steps := g.one(2)
		if steps {
			g.line("for range %s {", pick(g, "2", "3", "k % 12"))
		}
		for i := range 2 + g.IntN(3) {
			s.sometimes(2*i, func() { pick(g, s.mapping, s.mapping, s.smoothing, s.rows, s.total, s.callee)() })
			for range g.IntN(3) {
				s.sometimes(2*i+1, s.host)
			}
		}
		if steps {
			g.line("%s}", pick(g, "", "a, b = b, a\n", "a, b, c = b, c, a\n"))
		}
		g.line("*seen += s")
	})
	g.functions = append(g.functions, fmt.Sprintf("func %sSteps(t *trial, n, m, k int) {\n%s}\n", g.name, body))
	g.depth = 2
	g.line("for range 6 {\n%sSteps(t, n, m, k)\n}", g.name)
}

type sequence struct {
	*generator
	typ   scalar
	names []string
}

func (s sequence) slice() string { return pick(s.generator, s.names...) }

// two returns slices with different names.
func (s sequence) two() (to, from string) {
	to = s.slice()
	return to, pick(s.generator, slices.DeleteFunc(slices.Clone(s.names), func(name string) bool { return name == to })...)
}

func (s sequence) sometimes(bit int, step func()) {
	if !s.one(3) {
		step()
		return
	}
	s.line("if on>>%d&1 != 0 {", bit)
	step()
	s.line("}")
}

func (s sequence) work() {
	s.line("//nu:work%s", pick(s.generator, "", "", "", "", " split=2", " split=3"))
}

// of returns an expression of some values.
func (s sequence) of(values ...string) (text string) {
	s.scoped(func() {
		s.scope = scope{pure: true}
		for _, v := range values {
			s.variables = append(s.variables, variable{v, s.typ, false})
		}
		text = fmt.Sprintf("%s*3 + %s", values[0], s.expr(s.typ, 1))
	})
	return text
}

func (s sequence) mapping() {
	to, from := s.two()
	s.work()
	s.line("for i := %s; i < min(len(%s), len(%s)); i%s {", pick(s.generator, "0", "0", "0", "at", "n"), to, from, pick(s.generator, "++", "++", "++", " += 2"))
	read := fmt.Sprintf(pick(s.generator, "%s[i]", "%s[i]", "%s[i]", "%s[len(%[1]s)-1-i]", "%s[i/2]"), from)
	assign := fmt.Sprintf("%s[i] %s %s", to, pick(s.generator, "=", "=", "+="), s.of(read, "s", s.typ.name+"(i)"))
	s.line(pick(s.generator, "%[1]s\n}", "%[1]s\n}", "%[1]s\n}", "if %[2]s&1 == 0 {\n%[1]s\n}\n}"), assign, read)
}

func (s sequence) smoothing() {
	to, from := "b", "a"
	if s.one(3) {
		to, from = pick(s.generator, "a", "c"), "b"
	}
	s.work()
	if s.one(2) {
		s.line("for i := 1; i < len(%s)-1; i++ {\n%[1]s[i] = %s[i-1] + %s\n}", to, from, s.of(from+"[i+1]", from+"[i]"))
		return
	}
	s.line("for i := 1; i < n-1; i++ {\nfor j := 1; j < m-1; j++ {")
	s.line("%s[i*m+j] = %s[(i-1)*m+j] - %[2]s[i*m+j+1] + %s\n}\n}", to, from, s.of(from+"[(i+1)*m+j]", from+"[i*m+j-1]"))
}

func (s sequence) rows() {
	other := pick(s.generator, "a", "b", "c")
	s.work()
	s.line("for r, row := range rows {\nfor j := range row {")
	s.line(pick(s.generator, "%[1]s += %[2]s\n}\n}", "row[j] = %[2]s + %[1]s\n}\n}"), other+"[r]", s.of("row[j]", "s"))
}

// total reduces into a variable, or into an element of a slice that other loops use.
func (s sequence) total() {
	to, from := s.two()
	s.work()
	s.line("for i := %s; i < len(%s); i++ {", pick(s.generator, "0", "2"), from)
	s.line("%s %s %s\n}", pick(s.generator, "s", "s", "*first", "*first", to+"[0]", to+"[i%2*(len("+to+")-1)]"), pick(s.generator, "+=", "+=", "^="), s.of(from+"[i]"))
}

// callee has a loop run in a function or method of its own, which may also touch the data on the host.
func (s sequence) callee() {
	name, inner, x, y := s.fresh(s.name+"f"), sequence{s.generator, s.typ, []string{"x", "y"}}, s.slice(), s.slice()
	head, call := fmt.Sprintf("func %s(x, y []%s, s %[2]s, at, n int) %[2]s {", name, s.typ), fmt.Sprintf("%s(%s, %s, s, at, n)", name, x, y)
	switch s.IntN(5) {
	case 0, 1:
		inner.names = []string{"g.s", "g.other"}
		head = fmt.Sprintf("type %s grid[%s]\n\nfunc (g *%[1]s) step(s %[2]s, at, n int) %[2]s {", name, s.typ)
		call = fmt.Sprintf(pick(s.generator, "(*%s)(box)", "interface{ step(%[2]s, int, int) %[2]s }((*%[1]s)(box))")+".step(s, at, n)%.0[2]s", name, s.typ)
	case 2:
		call = fmt.Sprintf("pickOne(t, %s, %[1]s)(%s, %s, s, at, n)", name, x, y)
	}
	s.functions = append(s.functions, s.aside(func() {
		host := func() {
			if to, from := inner.two(); s.one(3) {
				s.line("%s", strings.NewReplacer("TO", to, "FROM", from).Replace(pick(s.generator,
					"TO[0]++", "s += FROM[0]", "TO[0] -= last(FROM)", "TO, FROM = FROM, TO", "defer setLast(TO, s)", "if s&1 == 0 {\nreturn s\n}")))
			}
		}
		s.line("%s", head)
		host()
		inner.mapping()
		host()
		s.line("return s\n}")
	}))
	s.line("s = %s", call)
}

// host writes a statement that runs on the host, and may touch a slice under any of its names.
func (s sequence) host() {
	to, from := s.two()
	s.line("%s", strings.NewReplacer("TO", to, "FROM", from).Replace(pick(s.generator,
		"s += FROM[0]", "s ^= FROM[len(FROM)-1]", "TO[0] = s", "TO[len(TO)/2]++", "s = s*5 + 1", "at ^= 1",
		"*first += 7", "s += *first", "first = &TO[0]", "s += peek()", "rows[0][0] -= s", "s += rows[len(rows)-1][0]",
		"a, b = b, a", "box.s = FROM", "part = FROM[:len(FROM)/2+1]", "copy(TO, FROM[len(FROM)/2:])", "clear(TO[len(TO)/2:])",
		"_ = append(TO[:0], s)", "slices.Reverse(TO)", "s += slices.Max(FROM)", "for _, v := range FROM {\ns = s*3 + v\n}",
		"s += last(FROM)", "setLast(TO, s)", "s += box.sum()", "box.swap()", "box.s, box.other = box.other, box.s", "s += visit.visit(FROM)",
		"s += global["+s.typ.name+"]().sum()", "func() {\ndefer func() { _ = recover() }()\nTO[len(TO)-1+at] += s\n}()",
		"if FROM[0]&3 == 0 {\nreturn\n}", "func() { TO[0] += FROM[0] }()",
		"{\ndone := make(chan bool)\ngo func(x []"+s.typ.name+") { x[0] += 2; done <- true }(TO)\n<-done\n}")))
}

// wrapped writes loops over nu arrays, which take turns with one another and with the host.
func (g *generator) wrapped() {
	t := pick(g, tInt32, tInt, tUint8)
	g.palette, g.depth = []scalar{t}, 1
	s := sequence{generator: g, typ: t}
	g.line("data := slice[%s](t, `data`, n+2)", t)
	g.line("arrays := []*nu.Array[%s]{nu.Wrap(data), nu.Wrap(data[t.IntN(2):][:n/2+1]), nu.Wrap(slice[%[1]s](t, `other`, n+1))}", t)
	g.line("arrays = append(arrays, arrays[0].View(n/3, n+1), arrays[2].View(t.IntN(2), n+1))")
	g.line("seen := new(%s)\nt.Show(`seen`, seen)", t)
	g.line("for range 12 {\nx, y, s := arrays[t.IntN(5)], arrays[t.IntN(5)], value[%s](t)", t)
	for range 1 + g.IntN(2) {
		s.work()
		g.line("for i := range min(x.Len(), y.Len()) {\nx.Set(i, %s)\n}", s.of("y.At(i)", "x.At(i)", "s"))
		g.line("%s", pick(g, "", "s += x.At(0)", "y.Set(0, s)", "y.Write()[0]++", "x, y = y, x"))
	}
	// An array's slice is up to date only once it has been read.
	g.line("*seen = *seen*3 + s\n}\narrays[0].Read()\narrays[2].Read()")
}
