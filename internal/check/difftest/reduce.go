package difftest

import "fmt"

// reduce updates a reduction: a new one, or again one that the loop already has.
func (g *generator) reduce() {
	if len(g.reductions) == 0 || !g.one(4) {
		g.reductions = append(g.reductions, g.newReduction())
	}
	g.reductions[len(g.reductions)-1]()
}

// shared declares a variable or a field, outside the loop.
func (g *generator) shared(t scalar, initial string) string {
	name := g.fresh("r")
	if g.one(4) {
		g.before("%s := value[*struct{ Other int8; V %s }](t)\n%[1]s.V = %[3]s\nt.Show(%[1]q, %[1]s)", name, t, initial)
		return name + ".V"
	}
	g.before("%s := %s(%s)\nt.Show(%[1]q, &%[1]s)", name, t, initial)
	return name
}

// addend returns a value that sums exactly in any order.
func (g *generator) addend(t scalar) string {
	if t.integer() {
		return g.expr(t, 2).text
	}
	return g.convert(newExpr(tInt32, "(%s&3 - 1)", g.expr(tInt32, 1)), t)
}

// newReduction declares a reduction's variable, and returns the function that writes an update.
func (g *generator) newReduction() func() {
	t := pick(g, g.palette...)
	if !t.ordered() {
		t = tInt
	}
	random := fmt.Sprintf("value[%s](t)", t)
	switch g.IntN(10) {
	case 0:
		if t.integer() {
			r, op := g.shared(t, random), pick(g, "&=", "|=", "^=")
			return func() { g.line("%s %s %s", r, op, g.expr(t, 2)) }
		}
		r := g.shared(tFloat64, "value[float64](t)")
		form := pick(g, "%s = math.Max(%[1]s, %s)", "%s = math.Min(%s, %[1]s)")
		return func() { g.line(form, r, g.expr(tFloat64, 1)) }
	case 1:
		r := g.shared(t, "3")
		if t.integer() {
			return func() { g.line("%s *= %s | 1", r, g.expr(t, 1)) }
		}
		return func() { g.line("%s *= choose[%s](%s, -1, 1)", r, t, g.condition(0)) }
	case 2:
		r, form := g.shared(t, random), pick(g, "%s = max(%[1]s, %s)", "%s = min(%[1]s, %s)", "%[1]s = max(%[2]s, %[1]s)")
		return func() { g.line(form, r, g.expr(t, 2)) }
	case 3, 4, 5:
		r, at := g.shared(t, random), g.shared(tInt, "-1")
		form := fmt.Sprintf(pick(g, "if %%[1]s %s %%[2]s {\n", "if %%[2]s %s %%[1]s {\n"), pick(g, ">", ">=", "<", "<=")) +
			pick(g, "%[2]s = %[1]s\n}", "%[2]s, %[3]s = %[1]s, %[4]s\n}", "%[2]s, %[3]s = %[1]s, %[4]s\n}")
		return func() { g.line(form, g.local(g.expr(t, 1)), r, at, flatten(g.nest).text) }
	case 6:
		form := pick(g, "if %[2]s {\n%[1]s = true\n}", "%s = %[1]s || %s", "%s = %[1]s && %s")
		r := g.shared(tBool, "value[bool](t)")
		return func() {
			e := g.condition(1)
			if g.lazy {
				g.line(form, r, e)
			} else {
				g.line(form, r, g.local(e))
			}
		}
	}
	r := g.shared(t, pick(g, "0", "5"))
	return func() {
		g.line(pick(g, "%s += %s", "%s += %s", "%s -= %s", "%s = %[1]s + %s", "%[1]s = %[2]s + %[1]s", "%s = %[1]s - %s", "%[1]s++"), r, g.addend(t))
	}
}

// histogram updates an element that other iterations update too.
func (g *generator) histogram() {
	t, name := pick(g, reals...), g.fresh("h")
	var at index
	switch g.IntN(5) {
	case 0:
		at = pick(g, g.indices...)
		at.text += "/2"
	case 1:
		at = index{g.expr(tUint8, 1).text, "256"}
	case 2:
		at = index{g.lookup(flatten(g.nest), "k+1", "false"), "k+1"}
	default:
		bins := pick(g, "1", "7", "100", "9001")
		at = index{fmt.Sprintf("%s %% %s", g.expr(tUint32, 1), bins), bins}
	}
	elem, path := t.name, ""
	if f := pick(g, cellFields...); f.typ.ordered() && g.one(5) {
		t, elem, path = f.typ, "cell", f.path
	}
	g.before("%s := counts[%s](t, %[1]q, %[3]s)", name, elem, at.limit)
	bin := fmt.Sprintf("%s[%s]%s", name, at.text, path)
	switch {
	case t.integer() && g.one(4): // of floats, either zero may be kept
		if e := g.local(g.expr(t, 1)); g.one(3) {
			g.line("%s = %s(%[1]s, %[3]s)", bin, pick(g, "min", "max"), e)
		} else {
			g.line("if %[5]s%[1]s %[2]s %[3]s%[4]s {\n%[3]s = %[1]s\n}", e, pick(g, "<", "<=", ">", ">="), bin,
				pick(g, "", "", " && "+g.condition(0).text), pick(g, "", "", g.condition(0).text+" && "))
		}
	case g.one(3):
		g.line("%s%s", bin, pick(g, "++", "++", "--"))
	case t.integer() && g.one(3):
		g.line("%s %s %s", bin, pick(g, "|=", "&=", "^=", "*="), g.expr(t, 1))
	default:
		g.line("%s %s %s", bin, pick(g, "+=", "+=", "-="), g.addend(t))
	}
}
