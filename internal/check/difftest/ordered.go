package difftest

import "fmt"

// ordered writes a loop whose results depend on the order of its iterations, in ways that nugo knows.
func (g *generator) ordered() {
	g.draw(integers, 1+g.IntN(2)) // floats would be summed in another order
	g.faulty = g.one(4)
	forms := []func(){g.scan, g.scan, g.filter, g.filter, g.leave, g.leave, g.buckets, g.offset, g.latest, g.chain, g.runs, g.best, g.firstOfEach, g.latch}
	loop := g.aside(func() {
		g.counted("i", "n")
		g.nest = g.indices
		g.statements(g.IntN(2), 1)
		pick(g, forms...)()
		if g.faulty {
			g.fault()
		}
		if g.one(2) {
			g.line(refusable) // not every two forms go together
			pick(g, append(forms, g.reduce, g.histogram)...)()
		}
		if g.one(2) {
			g.results()
		}
		g.line("}")
	})
	g.line("//nu:work%s\n%sdone:\nreturn", pick(g, "", "", " split=3"), loop)
}

// perhaps writes a statement as it is, under a condition, or in an inner loop of at most three turns.
func (g *generator) perhaps(step func()) {
	pick(g, step, func() { g.when(step) }, func() { g.when(step) }, func() {
		g.line("for range %s %% 4 {", g.expr(tUint8, 1))
		g.scoped(step)
		g.line("}")
	})()
}

func (g *generator) scan() {
	t := pick(g, g.palette...)
	if g.one(4) {
		g.line("%s[%s+1] = %[1]s[%[2]s] + %[3]s %s", g.output(t.name, "n+1"), g.nest[0].text, g.expr(t, 1), refusable)
		return
	}
	sum, form := g.shared(t, fmt.Sprintf("value[%s](t)", t)), pick(g, "%s += %s", "%s += %s", "%s -= %s", "%s ^= %s", "%s = max(%[1]s, %s)")
	read := func() { g.line("%s = %s", g.owned(t.name), pick(g, sum, sum+" / 3")) }
	before := g.one(2)
	if before {
		read()
	}
	g.perhaps(func() { g.line(form, sum, g.term(t)) })
	if !before || g.one(2) {
		read()
	}
	if g.one(2) { // for the next form to depend on
		g.line("_ = %s", g.local(expr{text: sum, typ: t}))
	}
}

// term returns an expression that is sometimes costly enough to be kept between passes.
func (g *generator) term(t scalar) string {
	if !g.one(3) {
		return g.expr(t, 1).text
	}
	x := g.fresh("mixed")
	g.line("%s := %s(%s)\nfor range %s {\n%[1]s = (%[1]s ^ %[1]s>>3) * 37\n}", x, t, g.expr(t, 1), pick(g, "6", "k%7"))
	return x
}

// chain has one running value feed another, which may end the loop.
func (g *generator) chain() {
	t := pick(g, g.palette...)
	first, second := g.shared(t, "t.IntN(5)"), g.shared(t, fmt.Sprintf("value[%s](t)", t))
	g.perhaps(func() { g.line("%s += %s", first, g.term(t)) })
	g.perhaps(func() {
		g.line(pick(g, "%s += %s", "%s ^= %s", "%s = max(%[1]s, %s)", "if %[2]s&1 == 0 {\n%[1]s++\n}"), second, first)
	})
	if g.line("%s = %s", g.owned(t.name), second); g.one(2) {
		g.line("if %s%%61 == 7 {\nbreak\n}", pick(g, first, second))
	}
}

// latch sets a value to one invariant, under a condition that reads it.
func (g *generator) latch() {
	v := g.shared(tInt, "t.IntN(9)")
	g.perhaps(func() {
		g.line("if %s %s %s {\n%[1]s = %[4]s\n}", v, pick(g, "<", ">", "%3 =="), g.local(g.expr(tInt, 1)), pick(g, "4", "k", "k + 1"))
	})
	if g.line("%s = %s", g.owned("int"), v); g.one(2) { // for the next form to depend on
		g.line("_ = %s", g.local(expr{text: v, typ: tInt}))
	}
}

// runs encodes the lengths of runs.
func (g *generator) runs() {
	key, list, previous, count := g.fresh("key"), g.fresh("runs"), g.shared(tInt, "t.IntN(2)"), g.shared(tInt, "0")
	g.before("var %s []int\nt.Show(%[1]q, &%[1]s)", list)
	g.line("%s := int(%s)", key, g.lookup(g.nest[0], "2", "false"))
	g.line("if %s != %s {\n%s = append(%[3]s, %[2]s, %[4]s)\n%[2]s, %[4]s = %[1]s, 0\n}\n%[4]s++", key, previous, list, count)
}

// key declares a variable that chooses among some buckets, and returns how many there are.
func (g *generator) key() (name, keys string) {
	name, keys = g.fresh("key"), pick(g, "1", "7", "200")
	g.line("%s := %s", name, g.lookup(g.nest[0], keys, fmt.Sprint(g.faulty, " && t.Risky()")))
	return name, keys
}

// best keeps the extreme of each bucket, and where it was: in two slices, or in two fields.
func (g *generator) best() {
	t, name, other := pick(g, g.palette...), g.fresh("best"), g.fresh("where")
	key, keys := g.key()
	score, at := name+"["+key+"]", other+"["+key+"]"
	if g.one(2) {
		g.before("%s, %s := make([]%s, %s), make([]int32, %[4]s)\nt.Show(%[1]q, &%[1]s)\nt.Show(%[2]q, &%[2]s)", name, other, t, keys)
	} else {
		g.before("%s := make([]struct {\nAt int32\nScore %s\n}, %s)\nt.Show(%[1]q, &%[1]s)", name, t, keys)
		score, at = score+".Score", score+".At"
	}
	value := g.local(expr{text: g.term(t), typ: t})
	stores := []string{score + " = " + value, at + " = int32(" + g.nest[0].text + ")"}
	first := g.IntN(2)
	g.line("if %s %s %s {\n%s\n%s\n}", value, pick(g, "<", "<=", ">", ">="), score, stores[first], stores[1-first])
}

// firstOfEach lists the iterations that are the first with their key.
func (g *generator) firstOfEach() {
	seen, list := g.fresh("seen"), g.fresh("firsts")
	key, keys := g.key()
	g.before("%s, %s := make([]bool, %s), []int(nil)\nt.Show(%[1]q, &%[1]s)\nt.Show(%[2]q, &%[2]s)", seen, list, keys)
	g.line("if !%s[%s] {\n%[1]s[%[2]s] = true\n%[3]s = append(%[3]s, int(%[4]s))\n}", seen, key, list, g.nest[0].text)
}

func (g *generator) filter() {
	t, kept := pick(g, g.palette...), g.fresh("kept")
	step := func() { g.line("%s = append(%[1]s, %s)", kept, g.term(t)) }
	if g.one(2) {
		g.before("%s := slice[%s](t, `under `+%[1]q, t.IntN(2*n+2)+2)[:t.IntN(3)]\nt.Show(%[1]q, &%[1]s)", kept, t)
	} else {
		out, count := g.output(t.name, pick(g, "6*n+2", "6*n+2", "n/2")), g.shared(tInt, "t.IntN(3)")
		step = func() { g.line("%s[%s] = %s\n%[2]s++", out, count, g.local(g.expr(t, 1))) }
	}
	for range 1 + g.IntN(2) {
		g.perhaps(step)
	}
}

// leave ends the loop at an iteration that the data chooses, or in some trials at none.
func (g *generator) leave() {
	at, message := g.nest[0], g.fresh("message")
	g.line("if %s == 0 {", g.lookup(at, pick(g, "5", "min(n+1, 250)"), "false"))
	switch g.IntN(4) {
	case 0:
		g.line("%s = %s", g.shared(tInt, "-1"), at.text)
	case 1:
		g.before("%s := ``\nt.Show(%[1]q, &%[1]s)", message)
		g.line("%s = fmt.Errorf(`at %%d: %%v`, %s, %s).Error()", message, at.text, g.expr(g.palette[0], 1))
	case 2:
		g.line("%s = %s", g.owned("int"), at.text)
	}
	g.line("%s\n}", pick(g, "break", "break", "return", "goto done", "panic(fmt.Sprint(`at `, "+at.text+"))"))
}

func (g *generator) buckets() {
	at, next := g.nest[0], g.fresh("next")
	key, keys := g.key()
	g.before("%s := make([]int, %s)\nt.Show(%[1]q, &%[1]s)\nfor b := range %[1]s {\n%[1]s[b] = b * n\n}", next, keys)
	sometimes := func(step func()) { pick(g, step, step, func() { g.when(step) })() }
	if g.one(3) {
		sometimes(func() { g.line("%s[%s] = %s[%s]\n%[3]s[%[4]s] = %[2]s", g.output("int", "n"), at.text, next, key) })
		return
	}
	t := pick(g, g.palette...)
	value := g.local(g.expr(t, 1))
	sometimes(func() {
		g.line("%s[%s[%s]] = %s\n%[2]s[%[3]s]++", g.output(t.name, keys+pick(g, "*n", "*n", "*n-n/2")), next, key, value)
	})
}

func (g *generator) offset() {
	t, at, step := pick(g, g.palette...), g.shared(tInt, "t.IntN(3)"), pick(g, "1", "3", "k%3 + 1")
	g.line("%s[%s] = %s\n%[2]s += %[4]s", g.output(t.name, "3*n+3"), at, g.expr(t, 1), step)
}

func (g *generator) latest() {
	t := pick(g, g.palette...)
	last := g.shared(t, fmt.Sprintf("value[%s](t)", t))
	g.perhaps(func() { g.line("%s = %s", last, g.expr(t, 1)) })
}
