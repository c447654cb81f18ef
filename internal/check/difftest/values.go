package difftest

import "fmt"

// values writes a loop that uses interfaces, function values, graphs of objects, or memory whose size only the run knows.
func (g *generator) values() {
	g.draw(reals, 1)
	forms := []func(){g.dispatch, g.dispatch, g.functionValue, g.objects, g.objects, g.tree, g.mapRead, g.scratch, g.scratch}
	g.marked(1, func() {
		if pick(g, forms...)(); g.one(2) {
			pick(g, append(forms, g.reduce)...)()
		}
		g.results()
	})
}

// choice declares a variable or a slice whose values the trial picks from some, and returns the one for this iteration. Risky trials have a nil.
func (g *generator) choice(typ string, from ...string) string {
	name, list := g.fresh("choice"), ""
	for _, value := range from {
		list += value + ", "
	}
	g.before("%s := several(t, n+1, []%s{%s})", name, typ, list)
	if g.one(2) {
		g.before("%sFirst := %[1]s[0]", name)
		return name + "First"
	}
	return fmt.Sprintf("%s[%s]", name, g.nest[0].text)
}

func (g *generator) dispatch() {
	t, types, values := g.palette[0], []string{}, []string{}
	for range 1 + g.IntN(3) {
		types = append(types, g.applier(t.name, g.tag()))
		values = append(values, fmt.Sprintf("value[%s](t)", types[len(types)-1]))
	}
	op, v := g.choice("applier["+t.name+"]", values...), g.local(g.expr(t, 1))
	switch g.IntN(5) {
	case 0:
		g.line("switch x := %s.(type) {\ncase nil:\n%s++\ncase %s:\n%[2]s = x.K\ndefault:\n%[2]s = x.apply(%[2]s)\n}", op, v, types[0])
	case 1:
		g.line("if x, ok := %s.(%s); ok {\n%s += x.K\n}", op, types[0], v)
	case 2:
		local := g.fresh("op")
		g.line("%s := %s", local, op)
		g.when(func() { g.line("%s = scale[%s]{Offset[%[2]s]{%s}}", local, t, v) })
		g.line("%s = %s.apply(%[1]s)", v, local)
	default:
		pick(g, func(step func()) { step() }, g.when)(func() { g.line("%s = %s.apply(%[1]s)", v, op) })
	}
}

func (g *generator) functionValue() {
	t := g.palette[0]
	all := []string{fmt.Sprintf("value[%s](t).apply", g.applier(t.name, g.tag())), fmt.Sprintf("adder(value[%s](t))", t),
		fmt.Sprintf("adder(value[%s](t))", t), fmt.Sprintf("func(x %s) %[1]s { return x * %[1]s(k) }", t), fmt.Sprintf("double[%s]", t)}
	g.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	g.local(newExpr(t, "%s(%s)", g.choice(fmt.Sprintf("func(%s) %[1]s", t), all[:1+g.IntN(3)]...), g.local(g.expr(t, 1))))
}

// objects reads and writes through a slice of pointers. In some trials two lead to one object, or two objects share their elements.
func (g *generator) objects() {
	t, name, p := g.palette[0], g.fresh("nodes"), g.fresh("p")
	g.before("%s := nodes[%s](t, %[1]q, n)", name, t)
	g.line("%s := %s[%s]", p, name, g.nest[0].text)
	v := g.local(expr{p + ".V", t})
	if g.one(2) {
		g.line("for _, x := range %s.Items {\n%s += x\n}", p, v)
	}
	if g.one(3) {
		g.line("if %s.Left != nil {\n%s -= %[1]s.Left.V\n}", p, v)
	}
	g.line(pick(g, "%[1]s.V = %[2]s * 3", "%[1]s.V += %[2]s", "for c := range %[1]s.Items {\n%[1]s.Items[c] += %[2]s\n}", "_, _ = %[1]s, %[2]s"), p, v)
}

func (g *generator) tree() {
	t, name := g.palette[0], g.fresh("nodes")
	g.before("%s := nodes[%s](t, %[1]q, n)", name, t)
	if g.one(3) {
		g.local(newExpr(tInt, "depth(int(%s))", g.lookup(g.nest[0], pick(g, "9", "250"), "false")))
		return
	}
	g.local(newExpr(t, "%s[%s].%s", name, g.nest[0].text, pick(g, "total(3)", "leftmost().V")))
}

func (g *generator) mapRead() {
	t, key, name := g.palette[0], pick(g, "int", "uint8", "[2]int16", "string"), g.fresh("table")
	g.before("%s, %[1]sKeys := mapping[%s, %s](t, n)", name, key, t)
	if v := g.local(newExpr(t, "%s[%[1]sKeys[%s]] + %s(len(%[1]s))", name, g.nest[0].text, t)); g.one(2) {
		g.line("if _, ok := %s[%[1]sKeys[0]]; !ok {\n%s++\n}", name, v)
	}
}

// scratch fills memory whose size comes from data, and sums it.
func (g *generator) scratch() {
	t, buffer, size := g.palette[0], g.fresh("buffer"), g.fresh("size")
	// A spoilt size must be negative, and never billions.
	g.line("%s := %s", size, pick(g, "k", "int(int16("+g.lookup(g.nest[0], pick(g, "6", "200"), "t.Risky()")+"))"))
	fill := fmt.Sprintf("for c := range %s {\n%[1]s[c] = %s + %s(c)\n}", buffer, g.local(g.expr(t, 1)), t)
	switch g.IntN(4) {
	case 0:
		g.line("%s := make([]%s, %s)\n%s", buffer, t, size, pick(g, fill, fill, ""))
	case 1:
		g.line("var %s []%s\nfor c := range %s {\n%[1]s = append(%[1]s, %[2]s(c))\n}", buffer, t, size)
	case 2:
		g.before("%s := slice[%s](t, %[1]q, k)", buffer, t)
		g.line("%s\n%s", refusable, fill)
	default:
		g.line(refusable) // unless the size is plain, and every iteration makes its row
		g.before("%sRows := make([][]%s, n)\nt.Show(%[1]q, &%[1]sRows)", buffer, t)
		g.line("%sRows[%s] = make([]%s, %s)\n%[1]s := %[1]sRows[%[2]s]\n%[5]s", buffer, g.nest[0].text, t, size, fill)
	}
	g.line("for c := range %s {\n%s += %[1]s[len(%[1]s)-1-c] * %[3]s(c)\n}", buffer, g.local(newExpr(t, "%s(len(%s))", t, buffer)), t)
}
