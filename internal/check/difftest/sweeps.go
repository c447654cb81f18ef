package difftest

// ragged writes loops over a row whose length comes from data.
func (g *generator) ragged() {
	t := pick(g, tFloat32, tFloat32, tFloat64, tInt32)
	g.palette, g.nest, g.depth = []scalar{t}, []index{{"i", "n"}}, 2
	g.before("a, b, x, y := slice[%s](t, `a`, m), jagged[%[1]s](t, `b`, n, m), slice[%[1]s](t, `x`, m), slice[%[1]s](t, `y`, n)", t)
	g.before("from, to, found := indices[%s](t, n, m+1, t.Risky()), indices[%[1]s](t, n, m+1, t.Risky()), slice[int](t, `found`, n)", pick(g, "int", "int32", "uint8", "int64"))
	g.before("_, _, _, _, _, _ = a, b, x, from, to, found")
	g.directives([]string{"i"}, true, "", nil)
	g.line("for i := range n {\ns, where := y[i], -1")
	for range 1 + g.IntN(2) {
		g.line(pick(g, "for j, e := range b[i] {", "for j, e := range a[min(from[i], to[i]):to[i]] {", "for j := int(from[i]); j < int(to[i]); j++ {\ne := a[j]"))
		g.line("_, _ = j, e")
		g.line(pick(g, "s += e", "s += e * x[j]", "s = max(s, e)", "if e > s {\ns, where = e, j\n}", "if e <= s {\ns, where = e, j\n}", "b[i][j] = 2 * e", "where += j"))
		g.line("}")
	}
	g.line("y[i] %s s\nfound[i] = where\n}", pick(g, "=", "+="))
}

// sweeps writes an iteration that goes over a row several times, or in a way that ties its turns together.
func (g *generator) sweeps() {
	t := pick(g, tFloat32, tFloat32, tFloat64, tInt32, tInt)
	g.palette, g.nest, g.depth = []scalar{t}, []index{{"i", "n"}}, 2
	g.before("a, b, c := slice[%s](t, `a`, n*m), slice[%[1]s](t, `b`, k*m), slice[%[1]s](t, `c`, n*m)", t)
	g.before("found, keys := slice[int](t, `found`, n), indices[int32](t, m, m, t.Risky())\n_, _, _, _, _ = a, b, c, found, keys")
	g.directives([]string{"i"}, true, "", nil)
	g.line("for i := range n {\nrow := a[i*m : (i+1)*m]\n_ = row")
	switch g.IntN(5) {
	case 0: // a search that remembers only where
		element := pick(g, "row[%s]", "a[i*m+%s]", "a[%s*n+i]")
		g.line("best := %s\nfor j := %s; j < m; j++ {", pick(g, "0", "0", "m - 1", "k"), pick(g, "0", "1"))
		g.line("if "+element+" %s "+element+" {\nbest = %s\n}", "j", pick(g, "<", "<=", ">"), "best", pick(g, "j", "j", "j", "j + 1", "j / 2"))
		g.line("%s\n}\nfound[i] = best", pick(g, "", "", "c[i*m+j] = row[best]", "if j < best {\nfound[i]++\n}"))
	case 1: // a histogram for each row
		g.before("h := slice[%s](t, `h`, 4*n)", t)
		g.line("for j := range m {\nh[4*i+int(keys[j]&3)] %s\n}", pick(g, "++", "+= row[j]", "+= row[keys[j]]", "= row[j]"))
		g.line(pick(g, "", "if h[4*i] > 1 {\nfound[i] = 1\n}", "for j := range m {\nc[i*m+j] = h[4*i+j%%4]\n}"))
	case 2: // the nearest of some other rows
		g.line("var least %s\nfor l := range k {\nvar s %[1]s\nfor j := %s; j < m; j++ {", t, pick(g, "0", "0", "1"))
		g.line("s += %s * b[l*m+j]\n}\nif s < least {\nleast, found[i] = s, l\n}\n}", pick(g, "row[j]", "row[j]", "row[m-1-j]", "a[min(i+1, n-1)*m+j]"))
	default:
		for range 2 + g.IntN(2) {
			switch header := pick(g, "for j := range m {", "for j := range m {", "for j := range m {", "for j := range m {", "for j := 1; j < m; j++ {"); g.IntN(6) {
			case 0:
				g.line("clear(c[i*m : (i+1)*m])")
			case 1, 2:
				g.line("for l := range k {\nw := %s\n%s\nc[i*m+j] += w * b[l*m+j]\n}\n}", pick(g, "row[l%max(m, 1)]", t.name+"(l)", "c[i*m]"), header)
			default:
				g.line("%s\nc[i*m+j] = 2*c[i*m+%s] + row[j]\n}", header, pick(g, "j", "j", "j", "m-1-j", "0"))
			}
		}
	}
	g.line("}")
}
