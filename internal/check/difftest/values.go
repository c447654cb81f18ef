package difftest

import (
	"fmt"
	"slices"
)

// values writes a loop that uses interfaces, function values, graphs of objects, or memory whose size only the run knows.
func (g *generator) values() {
	g.draw(reals, 1)
	forms := []func(){g.dispatch, g.dispatch, g.functionValue, g.objects, g.objects, g.tree, g.mapRead, g.scratch, g.scratch,
		g.ring, g.recursive, g.borrowed, g.structReduction}
	body := func() {
		if pick(g, forms...)(); g.one(2) {
			pick(g, append(forms, g.reduce, g.inPlace, g.inPlace)...)()
		}
		g.results()
	}
	g.line("%s", pick(g, "{", "for range 2 {")) // a second launch may find its graph on the device, or an instance with more room
	if g.one(2) {
		g.marked(1, body)
	} else {
		g.scoped(func() { g.headed(body) })
	}
	g.line("}")
}

// headed writes a marked loop over some of the numbers below n, with one of the less usual headers.
func (g *generator) headed(body func()) {
	last, after := g.shared(tInt, "0"), ""
	switch g.IntN(6) {
	case 0:
		g.line("//nu:work\nfor i, j := 0, k; i < n; i, j = i+%s, j%s {", pick(g, "1", "2"), pick(g, "+3", "-k"))
		g.variables = append(g.variables, variable{"j", tInt, false})
	case 1:
		g.line("//nu:work\nfor i := 0; i+%s < n; i += %s {", pick(g, "1", "k"), pick(g, "1", "2"))
	case 2:
		g.line("i := k %% 3\n//nu:work\nfor ; i < n; i += %s {", pick(g, "1", "3"))
		after = last + " = i"
	case 3:
		g.line("i, j := -5, k\n//nu:work\nfor i = n - 1; i >= 0; i, j = i-1, j+2 {")
		g.variables, after = append(g.variables, variable{"j", tInt, false}), last+" = i*1000 + j"
	case 4:
		g.line("i := -5\n//nu:work\nfor i = range n {")
		after = last + " = i"
	default:
		g.line("jobs := make(chan int, n)\nfor _, i := range t.Perm(n) {\njobs <- i\n}\nclose(jobs)\n//nu:work\nfor i := range jobs {")
	}
	g.indices = append(g.indices, index{"i", "n"})
	g.nest = slices.Clone(g.indices)
	body()
	g.line("}\n%s", after)
}

// inPlace updates some of a slice, which a second try must find as it was.
func (g *generator) inPlace() {
	t, stride := g.palette[0], 1+g.IntN(2)
	g.line("%s[%d*%s] += %s", g.output(t.name, fmt.Sprint(stride, "*n")), stride, g.nest[0].text, g.expr(t, 1))
}

// ring walks a graph with cycles, and may write a field that the walk does not read.
func (g *generator) ring() {
	t, name, p := g.palette[0], g.fresh("ring"), g.fresh("p")
	g.before("%s := ring[%s](t, %[1]q, n)", name, t)
	own, v := name+"["+g.nest[0].text+"]", g.local(g.expr(t, 1))
	g.line("for %s, c := %s, 0; c < 4; %[1]s, c = %[1]s.%[3]s, c+1 {\n%s += %[1]s.V", p, own, pick(g, "Next", "Peers[c%2]"), v)
	if g.one(2) {
		g.line("if %s.Next == %s {\nbreak\n}", p, pick(g, own, name+"[0]"))
	}
	g.line("}")
	g.line(pick(g, "%s.W = %s", "%s.W += %s", "_, _ = %s, %s"), own, v)
}

// recursive writes a function that calls itself, with values that must outlast the calls.
func (g *generator) recursive() {
	t, name := g.palette[0], g.name+g.fresh("Deep")
	call := func(x string) string { return fmt.Sprintf("%s(%s, d-%s)", name, x, pick(g, "1", "1", "2")) }
	limit, body := "7", ""
	switch g.IntN(5) {
	case 0:
		limit, body = pick(g, "9", "250"), "return x - "+call("x+1")
	case 1:
		body = fmt.Sprintf("a := %s\nif a < x {\nreturn a\n}\nreturn a - %s", call("x+1"), call("a"))
	case 2:
		body = fmt.Sprintf("for c := range 2 {\nif x += %s; x > 9 {\nbreak\n}\n}\nreturn x", call(t.name+"(c)"))
	case 3:
		body = fmt.Sprintf("own := make([]%s, d)\nown[d-1] = x\nown[0] += %s\nreturn own[0] - own[d-1]", t, call("x+2"))
	default:
		body = fmt.Sprintf("own := [2]%s{x, 3}\np := &own[d%%2]\n*p += %s\nreturn own[0] - own[1]", t, call("*p"))
	}
	g.functions = append(g.functions, fmt.Sprintf("func %s(x %s, d int) %[2]s {\nif d <= 0 {\nreturn x\n}\n%s\n}\n", name, t, body))
	g.local(newExpr(t, "%s(%s, int(%s))", name, g.expr(t, 1), g.lookup(g.nest[0], limit, "false")))
}

// borrowed fills and reads a buffer that is looked at after the loop: in every iteration or some, wholly or in part.
func (g *generator) borrowed() {
	t, buffer := g.palette[0], g.fresh("buffer")
	g.before("%s := &grid[%s]{s: slice[%[2]s](t, %[1]q, k+1)}", buffer, t)
	v := g.local(g.expr(t, 1))
	if g.one(3) {
		g.line("if %s %% 5 == 3 {\ncontinue\n}", g.nest[0].text)
	}
	g.line("for c := range %s.s%s {\n%[1]s.s[c] = %[3]s + %s(c)\n}\n%[3]s -= %[1]s.s[0] + last(%[1]s.s)", buffer, pick(g, "", "", "[:k/2+1]"), v, t)
}

// structReduction keeps the best of some structs, or joins them.
func (g *generator) structReduction() {
	t, name := pick(g, integers...), g.fresh("best")
	g.before("%s := value[extent[%s]](t)\nt.Show(%[1]q, &%[1]s)", name, t)
	x := g.local(g.expr(t, 1))
	if g.one(2) {
		g.line("%s = %[1]s.with(%s)", name, x)
		return
	}
	key := g.shared(t, "0")
	g.line("if %s %s %s {\n%[3]s, %s = %[1]s, extent[%[5]s]{%[1]s, 1, %[6]s}\n}", x, pick(g, "<", ">="), key, name, t, g.nest[0].text)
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
	t, key, name := g.palette[0], pick(g, "int", "uint8", "[2]int16", "string", "float64", "[2]float32"), g.fresh("table")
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
	switch g.IntN(5) {
	case 4:
		g.before("var %s []%s\nif k > 1 {\n%[1]s = make([]%[2]s, 2, 5)\n}", buffer, t)
		g.line("%s\nif k%%4 != 3 {\n%s = %[2]s[:0]\nfor c := range %s {\n%[2]s = append(%[2]s, %[4]s(c))\n}\n}", refusable, buffer, size, t)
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
