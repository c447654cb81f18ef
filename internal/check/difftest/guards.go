package difftest

import "fmt"

// guarded writes a loop with accesses that only a condition keeps in range, and counters that may wrap.
func (g *generator) guarded() {
	g.draw(reals, 1+g.IntN(2))
	g.marked(pick(g, 1, 1, 1, 2), func() {
		for range 1 + g.IntN(2) {
			if g.one(6) {
				g.statement(1)
			}
			pick(g, g.guard, g.guard, g.guard, g.guard, g.wrapping, g.wrapping, g.guardedSum)()
		}
		if g.one(3) {
			g.results()
		}
	})
}

// guard declares a variable, and changes it by something that would fault without the condition around it.
func (g *generator) guard() {
	t, x, y := pick(g, g.palette...), flatten(g.nest), g.fresh("y")
	if g.one(3) {
		x = g.indices[len(g.indices)-1]
	}
	v := g.local(g.expr(t, 0))
	defer g.line("%s = %s", g.owned(t.name), v)
	and := func(cond string) string {
		if g.one(2) {
			return fmt.Sprintf(pick(g, "%s && %s", "%[2]s && %[1]s"), cond, g.condition(0))
		}
		return cond
	}
	under := func(cond, value string) { g.line("if %s {\n%s %s %s\n}", and(cond), v, pick(g, "=", "=", "+="), value) }
	switch g.IntN(8) {
	case 0, 1:
		under(g.masked(y, t, x), fmt.Sprintf("%s[%s]", y, x.text))
	case 2:
		g.before("%s := slice[%s](t, %[1]q, %[3]s-t.IntN(4))", y, t, x.limit)
		shift := g.IntN(3)
		under(fmt.Sprintf("%s >= %d && %[1]s-%[2]d < len(%s)", x.text, shift, y), fmt.Sprintf("%s[%s-%d]", y, x.text, shift))
	case 3:
		g.before("%s := optional(t, value[*[64]%s](t))", y, t)
		under(y+" != nil", fmt.Sprintf(pick(g, "%s[(%s)&63]", "%s[min(%s, 63)]"), y, x.text))
	case 4:
		g.before("%s := slice[%s](t, %[1]q, 9)", y, t)
		at := g.fresh("x")
		g.line("%s := int(%s)", at, g.lookup(x, "9", "true"))
		under(fmt.Sprintf(pick(g, "%s >= 0 && %[1]s < len(%s)", "uint(%s) < uint(len(%s))"), at, y), fmt.Sprintf("%s[%s]", y, at))
	case 5:
		divisor := g.fresh("x")
		g.line("%s := int(%s) - 1", divisor, g.lookup(x, "3", "false"))
		under(divisor+" != 0", g.convert(newExpr(tInt, "(%s %s %s)", g.expr(tInt, 0), pick(g, "/", "%"), divisor), t))
	case 6: // the guard is a loop that may not run
		g.before("%s := slice[%s](t, %[1]q, %[3]s*min(k%%3, 1))", y, t, x.limit)
		g.line("for range k %% 3 {\n%s += %s[%s]\n}", v, y, x.text)
	default: // nothing guards it but a slice expression, which fails in the risky trials
		at, c := g.fresh("x"), g.fresh("c")
		element := t
		if g.one(2) {
			g.before("%s := slice[%s](t, %[1]q, k+9)", y, t)
		} else {
			g.before("%s := t.Letters(k+9)", y)
			element = tUint8
		}
		g.line("%s := int(%s) * 3 / 2", at, g.lookup(x, "7", "t.Risky()"))
		g.line("%sfor %s := range k {", pick(g, "", "//nu:dmine 4\n", "//nu:dmine 8\n", "//nu:unroll 2\n"), c)
		g.line("%s += %s\n}", v, g.convert(newExpr(element, "%s[%s : %[2]s+%s+1][0]", y, at, c), t))
	}
}

// masked declares the slice y, too short for x, and returns the condition that keeps x within it.
func (g *generator) masked(y string, t scalar, x index) string {
	mask := g.fresh("mask")
	g.before("%s, %[1]sEnd := t.Mask(%s)\n%s := slice[%s](t, %[3]q, %[1]sEnd)", mask, x.limit, y, t)
	return fmt.Sprintf("%s[%s]", mask, x.text)
}

// guardedSum sums into an element that only the launch's stride shows to be the iteration's own.
func (g *generator) guardedSum() {
	t, own, stride, c, y := pick(g, g.palette...), flatten(g.nest), g.fresh("stride"), g.fresh("c"), g.fresh("y")
	g.before("%s := 1 + t.IntN(3)", stride)
	g.line("for %s := range k {\nif %s {", c, g.masked(y, t, index{c, "k"}))
	g.line("%s[(%s)*%s] += %s[%s]\n}\n}", g.output(t.name, own.limit+"*"+stride), own.text, stride, y, c)
}

// wrapping writes a loop whose counter, or a sum with it, may pass the end of its type.
func (g *generator) wrapping() {
	t, c, bound, turns := pick(g, tUint8, tUint8, tInt8, pick(g, integers...)), g.fresh("c"), g.fresh("bound"), g.fresh("turns")
	g.before("%s := edge[%s](t)", bound, t)
	sum := g.local(newExpr(tInt, "int(0)"))
	defer g.line("%s = %s", g.owned("int"), sum)
	// Some start near an end of the type, and others reach it in a few large steps.
	least, most := "0", fmt.Sprint(uint64(1)<<t.bits-1)
	if t.kind == signed {
		least, most = fmt.Sprint(int64(-1)<<(t.bits-1)), fmt.Sprint(int64(1)<<(t.bits-1)-1)
	}
	from := pick(g, t.name+"(0)", t.name+"(0)", fmt.Sprintf("%s(%s - 20)", t, most), fmt.Sprintf("%s(%s + 20)", t, least), bound+" - 9", bound+" + 5", g.expr(t, 0).text)
	step := pick(g, 1, 2, 10, 100, 100)
	g.line("%s := 0 %s", turns, keep)
	g.line(pick(g, "for %s := %s; %[1]s <= %[3]s; %[1]s += %[4]d {", "for %s := %s; %[1]s <= %[3]s; %[1]s += %[4]d {", "for %s := %s; %[1]s < %[3]s; %[1]s += %[4]d {",
		"for %s := %s; %[1]s >= %[3]s; %[1]s -= %[4]d {", "for %s := %s; %[1]s > %[3]s; %[1]s -= %[4]d {"), c, from, bound, step)
	g.scoped(func() {
		g.variables = append(g.variables, variable{c, t, false})
		near := fmt.Sprintf("%s%s", c, pick(g, "+1", "+5", "-3", "+127", "*2"))
		g.line("%s += int(%s) - int(%s)", sum, near, c)
		// Only a counter that has wrapped comes so near an end.
		g.line("%s += int(%s+%d) - int(%[2]s)", sum, c, 1+step/4)
		switch g.IntN(4) {
		case 0:
			g.line("if %s < %s {\n%s++\n}", near, pick(g, c, bound), sum)
		case 1:
			in := g.input("int", "256").name
			g.line("%s += %s[uint8(%s)] - 2*%[2]s[uint8(%[4]s)]", sum, in, near, c)
		case 2:
			g.assign()
		}
	})
	g.line("if %s++; %[1]s > %d { %s\nbreak\n}\n}", turns, pick(g, 14, 40, 60), keep)
}
