package difftest

import (
	"fmt"
	"slices"
	"strings"
)

// Each shape writes a whole marked loop.

func (g *generator) draw(from []scalar, n int) {
	for range n {
		g.palette = append(g.palette, pick(g, from...))
	}
}

// elementwise writes a short loop with no checks: the kind that is vectorised and jammed.
func (g *generator) elementwise() {
	g.draw(reals, 1+g.IntN(2))
	g.marked(pick(g, 1, 1, 2, 2, 3), func() {
		switch g.IntN(10) {
		case 0, 1:
			g.rowLoop(1)
		case 2:
			g.fields()
		case 3:
			g.sumInMemory()
		default:
			g.statements(g.IntN(4), 2)
			g.results()
		}
	})
}

// general writes a loop with any statement, and sometimes with faults.
func (g *generator) general() {
	g.rich, g.faulty = true, g.one(3)
	g.draw(scalars, 2)
	g.draw(reals, 1)
	g.marked(pick(g, 1, 1, 1, 2, 2, 3), func() {
		g.statements(1+g.IntN(3), 2)
		if g.faulty {
			g.fault()
		}
		g.statements(g.IntN(3), 2)
		g.results()
	})
}

// reducing writes a loop with reductions and histograms.
func (g *generator) reducing() {
	g.draw(reals, 1+g.IntN(2))
	g.marked(pick(g, 1, 1, 1, 2, 2, 3), func() {
		if g.lazy = g.one(4); g.lazy {
			for range 1 + g.IntN(3) {
				pick(g, g.reduce, func() { g.when(g.reduce) })()
			}
			return
		}
		g.statements(g.IntN(2), 1)
		for range 1 + g.IntN(3) {
			pick(g, g.reduce, g.reduce, g.histogram, func() { g.innerLoop(g.reduce) }, func() { g.when(g.reduce) })()
		}
		if g.one(3) {
			g.results()
		}
	})
}

// stencil writes a filter over an image's interior, or over all of it with a rule for the border, perhaps for several steps.
func (g *generator) stencil() {
	t, radius := pick(g, tFloat32, tFloat32, tFloat64, tUint8, tInt16, tInt32), 1+g.IntN(2)
	sum := pick(g, t, t, tFloat32)
	if t.integer() {
		sum = pick(g, t, tInt, tInt32)
	}
	g.palette, g.nest = []scalar{t}, []index{{"i", "n"}, {"j", "m"}}
	g.before("src, dst, weights := slice[%s](t, `src`, n*m), slice[%[1]s](t, `dst`, n*m), slice[%s](t, `weights`, 25)", t, sum)
	border := pick(g, "interior", "interior", "clamp", "wrap", "guard")
	tap := func(dy, dx, weight string) {
		y, x := "i+"+dy, "j+"+dx
		switch border {
		case "clamp":
			y, x = "min(max("+y+", 0), n-1)", "max(min("+x+", m-1), 0)"
		case "wrap":
			y, x = "("+y+"+2*n)%n", "("+x+"+2*m)%m"
		case "guard":
			g.line("if %s >= 0 && %[1]s < n && %s >= 0 && %[2]s < m {", y, x)
			defer g.line("}")
		}
		g.line("s += %s * %s(src[(%s)*m+%s])", weight, sum, y, x)
	}
	steps := g.one(3)
	if steps {
		g.line("for range 3 {")
	}
	g.directives([]string{"i", "j"}, true, "", []string{"src"})
	if border == "interior" {
		g.line("for i := %d; i < n-%[1]d; i++ {\nfor j := %[1]d; j < m-%[1]d; j++ {", radius)
	} else {
		g.line("for i := range n {\nfor j := range m {")
	}
	g.line("var s %s", sum)
	if g.one(2) {
		for _, d := range []string{"dy", "dx"} {
			g.line("%sfor %s := -%d; %[2]s <= %[3]d; %[2]s++ {", pick(g, "", "", "//nu:inline\n", "//nu:unroll 2\n"), d, radius)
		}
		tap("dy", "dx", "weights[(dy+2)*5+dx+2]")
		g.line("}\n}")
	} else {
		for i := range 2 + g.IntN(4) {
			offset := func() string { return fmt.Sprintf("(%d)", g.IntN(2*radius+1)-radius) }
			tap(offset(), offset(), pick(g, "2", fmt.Sprintf("weights[%d]", i)))
		}
	}
	g.line("dst[i*m+j] = %s(%s)\n}\n}", t, pick(g, "s", "s/4", "min(max(s, 0), 100)"))
	if steps {
		g.line("src, dst = dst, src\n}")
	}
}

// product writes a relative of the matrix product, in any layout and order.
func (g *generator) product() {
	t, clause := pick(g, tFloat32, tFloat32, tFloat64, tFloat64, tInt32, tInt, tUint8, tComplex128), ""
	if t.kind == float && g.one(3) {
		clause = " fma"
		g.before("t.Whole()")
	}
	g.palette, g.nest = []scalar{t}, []index{{"i", "n"}, {"j", "m"}}
	g.before("ld := t.IntN(3)")
	matrix := func(name, row, rows, col, cols string) string {
		if g.one(3) {
			row, rows, col, cols = col, cols, row, rows
		}
		stride := pick(g, cols, cols, "("+cols+"+ld)")
		if g.one(10) {
			g.before("%s := jagged[%s](t, %[1]q, %[3]s, %s)", name, t, rows, cols)
			return fmt.Sprintf("%s[%s][%s]", name, row, col)
		}
		g.before("%s := slice[%s](t, %[1]q, %[3]s*%s)", name, t, rows, stride)
		return fmt.Sprintf("%s[%s*%s+%s]", name, row, stride, col)
	}
	a, b, c := matrix("a", "i", "n", "l", "k"), matrix("b", "l", "k", "j", "m"), matrix("c", "i", "n", "j", "m")
	var packable []string
	if !strings.Contains(a+b, "][") {
		packable = []string{"a", "b"}
	}
	term := pick(g, a+" * "+b, a+" * "+b, fmt.Sprintf("(%s - %s) * %[1]s", a, b))
	inner := pick(g, "", "", "", "//nu:unroll 3\n") + pick(g, "for l := range k {", "for l := range k {", "for l := range k {",
		"for l := k - 1; l >= 0; l-- {", "for l := 1; l < k; l += 2 {", "for l := 0; l < min(i+1, k); l++ {", "for l := j; l < k; l++ {")
	if g.one(6) {
		g.directives([]string{"i"}, true, clause, packable)
		g.line("for i := range n {\nfor l := range k {\nfor j := range m {\n%s += %s\n}\n}\n}", c, term)
		return
	}
	rectangular := !g.one(6)
	g.directives([]string{"i", "j"}, rectangular, clause, packable)
	g.line("for i := range n {\nfor j := %s; j < m; j++ {", map[bool]string{true: "0", false: "i"}[rectangular])
	switch {
	case g.one(4):
		g.line("%s\n%s += %s\n}", inner, c, term)
	case t.ordered() && g.one(6):
		g.line("s := %s\n%s\ns = min(s, %s+%s)\n}\n%[1]s = s", c, inner, a, b)
	default:
		g.line("var s %s\n%s\ns += %s\n}\n%s %s", t, inner, term, c, pick(g, "= s", "+= s", "= 2*s - "+c))
	}
	g.line("}\n}")
}

// marked writes a marked nest of independent loops, with headers of any form, around body.
func (g *generator) marked(depth int, body func()) {
	names, rectangular := []string{"i", "j", "l"}[:depth], true
	nest := g.aside(func() {
		for level, name := range names {
			limit := []string{"n", "m", "p"}[level]
			if level > 0 && g.one(10) {
				rectangular = false
				g.line("for %s := %s; %[1]s < %[3]s; %[1]s++ {", name, g.nest[level-1].text, limit)
				g.indices = append(g.indices, index{name, limit})
			} else {
				g.counted(name, limit)
			}
			g.nest = slices.Clone(g.indices)
		}
		body()
		g.line("%s", strings.Repeat("}\n", depth-1)+"}")
	})
	var packable []string
	for _, o := range g.operands {
		if o.packable && strings.Contains(nest, o.name+"[") {
			packable = append(packable, o.name)
		}
	}
	g.directives(names, rectangular, "", packable)
	g.body.WriteString(nest)
}

// counted opens a loop over some of the numbers below limit.
func (g *generator) counted(name, limit string) {
	text := name
	switch g.IntN(16) {
	case 0:
		g.line("for %s := %s - 1; %[1]s >= 0; %[3]s {", name, limit, pick(g, name+"--", name+" -= 3"))
	case 1:
		g.line("for %s := %d; %[1]s < %[3]s; %[1]s += %[4]s {", name, g.IntN(3), limit, pick(g, "2", "3", "k%3 + 1"))
	case 2:
		g.line("for %s := 1; %[1]s <= %s; %[1]s++ {", name, limit)
		text = "(" + name + "-1)"
	case 3:
		g.line("for %s := range %s(min(%s, 127)) {", name, pick(g, integers...), limit)
		text = "int(" + name + ")"
	case 4:
		g.line("for %s := %s(%s); %[1]s > 0; %[1]s-- {", name, pick(g, "uint", "uint32", "int32", "uint16"), limit)
		text = "(int(" + name + ")-1)"
	case 5:
		g.line("for %s := int32(0); %[1]s < int32(%s); %[1]s++ {", name, limit)
		text = "int(" + name + ")"
	case 6, 7:
		if !g.pure {
			t, v, over := pick(g, g.palette...), g.fresh("e"), g.fresh("over")
			g.operands = append(g.operands, &operand{name: over, elem: t.name, lengths: []string{limit}, private: true})
			g.line("for %s, %s := range %s {", name, v, over)
			g.variables = append(g.variables, variable{v, t, false})
			break
		}
		fallthrough
	case 8, 9:
		g.line("for %s := 0; %[1]s < %s; %[1]s++ {", name, limit)
	default:
		g.line("for %s := range %s {", name, limit)
	}
	g.indices = append(g.indices, index{text, limit})
}

// directives marks a nest of independent loops with the given variables.
func (g *generator) directives(names []string, rectangular bool, clause string, packable []string) {
	if !rectangular {
		names = names[:1]
	}
	numbers := func(from ...string) (s string) {
		for range 1 + g.IntN(len(names)) {
			s += " " + pick(g, from...)
		}
		return s
	}
	if g.one(3) {
		g.line("//nu:work%s", clause)
		return
	}
	sizes := ""
	if g.one(3) {
		sizes = numbers("1", "2", "3", "4", "8", "16", "64", "_")
	}
	if g.one(8) {
		clause += fmt.Sprint(" split=", 2+g.IntN(4))
	}
	transformation := g.IntN(8)
	if transformation == 6 && len(names) > 2 { // inner loops may swap only on the user's word, where their indices come from data
		sizes = " _ _ _"
	}
	g.line("//nu:work%s%s", sizes, clause)
	switch transformation {
	case 0, 1, 2, 3:
		if len(names) == 1 && !g.rich {
			g.line("//nu:dmine%s", numbers("2", "3", "4", "8", "12", "16", "32"))
		} else {
			g.line("//nu:dmine%s", numbers([]string{"1", "2", "3", "4", "8"}[:7-max(len(names), 2)]...))
		}
	case 4:
		g.line("//nu:unroll %d", 1+g.IntN(4))
	case 5:
		g.line("//nu:tile%s", numbers("2", "4", "5", "16", "32"))
	case 6:
		if len(names) > 1 {
			order := slices.Clone(names)
			g.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			g.line("//nu:permute %s", strings.Join(order, " "))
		}
	}
	if len(packable) > 0 && g.one(3) {
		g.line("//nu:pack %s", strings.Join(packable[g.IntN(len(packable)):], " "))
	}
}
