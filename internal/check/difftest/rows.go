package difftest

import "fmt"

// rows writes an iteration of several loops over a row or a column, with statements between them: what a GPU gives to a team.
func (g *generator) rows() {
	if g.one(4) {
		g.sparse()
		return
	}
	t := pick(g, tFloat32, tFloat32, tFloat64, tInt32, tInt)
	g.palette, g.nest, g.depth = []scalar{t}, []index{{"i", "n"}}, 2
	g.before("a, b := slice[%s](t, `a`, n*m), slice[%[1]s](t, `b`, n*m)\nx, y := slice[%[1]s](t, `x`, m), slice[%[1]s](t, `y`, n)", t)
	g.before("found, total := slice[int](t, `found`, n), 0\nt.Show(`total`, &total)\n_, _, _, _ = a, b, x, found")
	gather := "x[j]"
	if g.one(3) {
		g.before("c := indices[int32](t, m, m, t.Risky())\n_ = c")
		gather = "x[c[j]]"
	}
	place := pick(g, "i*m+%s", "i*m+%s", "i*m+%s", "%s*n+i")
	at := func(name, j string) string { return name + "[" + fmt.Sprintf(place, j) + "]" }
	term := func() string {
		return pick(g, at("a", "j"), at("a", "j")+"*"+gather, gather, at("b", "j"), at("b", "(m-1-j)"), "("+at("a", "j")+" - s)", t.name+"(j)")
	}
	header := func() {
		g.line(pick(g, "for j := range m {", "for j := range m {", "for j := range m {", "for j := 1; j < m; j++ {", "for j := m - 1; j >= 0; j-- {",
			"for j := range min(i, m) {"))
	}
	g.directives([]string{"i"}, true, "", nil)
	g.line("for i := range n {\ns := y[i]")
	for range 1 + g.IntN(3) {
		outer := g.one(6)
		if outer {
			g.line("for range k %% 3 {")
		}
		v, where := g.fresh("v"), g.fresh("where")
		g.line("%s, %s := s, -1", v, where)
		header()
		if g.one(6) {
			g.line("if j == i {\ncontinue\n}")
		}
		switch g.IntN(8) {
		case 0, 1:
			g.line("%s += %s", v, term())
		case 2:
			g.line("%s = %s(%[1]s, %[3]s)", v, pick(g, "min", "max"), term())
		case 3:
			g.line("if e := %s; e %s %s%s {\n%[3]s, %[5]s = e, j\n}", term(), pick(g, "<", "<=", ">", ">="), v, pick(g, "", "", " && j != i", " && e > 0", " && "+where+" < 2"), where)
		case 4:
			g.line("if e := %s; e > 0 {\n%s += e\n%s++\n}", term(), v, where)
		case 5:
			g.line("%s = %s + s\n%s += %[1]s", at("b", "j"), at("a", "j"), v)
		case 6:
			g.line("%s *= s", at("b", pick(g, "j", "(m-1-j)")))
		default:
			g.line("total += j\n%s = %s", at("b", "j"), term())
		}
		g.line("}\ns = %s", v)
		g.line(pick(g, "found[i] += %s", "found[i] = %s", "total += %s", "_ = %s", "_ = %s"), where)
		if outer {
			g.line("}")
		}
	}
	g.line("%s\n}", pick(g, "y[i] = s", "y[i] += s", "_ = s"))
}

// sparse writes an inner loop that starts where that of the iteration before ends. Its bounds may go backwards, or out of range.
func (g *generator) sparse() {
	t, bound := pick(g, tFloat32, tFloat64, tInt32), pick(g, "int32", "int", "uint8", "uint32")
	g.palette, g.nest, g.depth = []scalar{t}, []index{{"i", "n"}}, 2
	g.before("a, x, y := slice[%s](t, `a`, m), slice[%[1]s](t, `x`, k+1), slice[%[1]s](t, `y`, n)", t)
	g.before("start, c := indices[%s](t, n+1, m+1, t.Risky()), indices[int32](t, m, k+1, t.Risky())\n_, _ = x, c", bound)
	g.directives([]string{"i"}, true, "", nil)
	g.line("for i := range n {\ns := y[i]\nfor j := %s {", pick(g, "start[i]; j < start[i+1]; j++", "int(start[i]); j < int(start[i+1]); j++"))
	g.line(pick(g, "s += a[j]", "s += a[j] * x[c[j]]", "s = max(s, a[j]) + "+t.name+"(j)", "y[i] += x[c[j]]", "if a[j] > s {\ns = x[c[j]]\n}"))
	g.line("}\n%s\n}", pick(g, "y[i] += s", "y[i] += s * x[c[i%max(m, 1)]]"))
}

// crossed writes a nest, perhaps a triangle or a band, that reads rows, columns and boxes of neighbours: what a GPU reads through local memory.
func (g *generator) crossed() {
	t := pick(g, tFloat32, tFloat64, tInt32, tUint8)
	g.palette, g.nest = []scalar{t}, []index{{"i", "n"}, {"j", "m"}}
	padded := g.one(3) // guards stand in for a margin
	size := map[bool]string{false: "(n+2)*(m+2)", true: "n*m"}[padded]
	g.before("a, c, w := slice[%s](t, `a`, %s), slice[%[1]s](t, `c`, n*m), slice[%[1]s](t, `w`, 9)\n_ = w", t, size)
	from, to := "0", "m"
	switch g.IntN(6) {
	case 0:
		to = "min(i+1, m)"
	case 1:
		from = "i"
	case 2:
		from, to = "i/2", "min(i+k, m)"
	}
	g.directives([]string{"i", "j"}, from+to == "0m", "", []string{"a"})
	g.line("for i := range n {\nfor j := %s; j < %s; j++ {", from, to)
	guard := pick(g, "true", "true", "true", "j <= i", "i > 1 && 2*j < m+i", "i != j")
	g.line("if %s {\nvar s %s", guard, t)
	read, rows, columns := pick(g, "a[(i+%d)*(m+2)+j+%d]", "a[(j+%[2]d)*(n+2)+i+%[1]d]", "a[min(i+%d, n-1)*m+max(j+%d-1, 0)]"), 1+g.IntN(3), 1+g.IntN(3)
	for _, cell := range g.Perm(rows * columns) {
		if !g.one(12) || cell == 0 {
			y, x := cell/columns, cell%columns
			if padded {
				g.line("if i+%d >= 1 && i+%[1]d <= n && j+%d >= 1 && j+%[2]d <= m {\ns = 3*s + w[%d]*a[(i+%[1]d-1)*m+j+%[2]d-1]\n}", y, x, cell)
			} else {
				g.line("s = 3*s + "+read, y, x)
			}
		}
	}
	if g.one(2) { // a window whose size only the launch knows
		g.line("for dy := range %s {\nfor dx := range min(k, 3) {", pick(g, "2", "k % 3", "min(k, 3)"))
		if padded {
			g.line("if i < dy || j+dx >= m {\n%s\n}\ns = 3*s + w[dx]*a[(i-dy)*m+j+dx]\n}\n}", pick(g, "continue", "break"))
		} else {
			g.line("s = 3*s + a[(i+%s)*(m+2)+j+%s]\n}\n}", pick(g, "dy", "2-dy", "1"), pick(g, "dx", "2-dx"))
		}
	}
	g.line("c[%s] %s s\n}\n}\n}", pick(g, "i*m+j", "i*m+j", "j*n+i"), pick(g, "=", "+="))
}
