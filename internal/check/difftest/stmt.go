package difftest

import (
	"fmt"
	"slices"
	"strings"
)

// keep marks the lines without which a loop might not end. The shrinker leaves them.
const keep = "// ends the loop"

func (g *generator) statements(n, depth int) {
	for range n {
		g.statement(depth)
	}
}

func (g *generator) statement(depth int) {
	block := func() { g.scoped(func() { g.statements(g.IntN(2), depth-1); g.assign() }) }
	choices := []func(){g.declare, g.declare, g.assign, g.assign}
	if !g.pure {
		choices = append(choices, g.store)
	}
	if len(g.labels) > 0 || !g.pure && g.one(3) {
		choices = append(choices, g.jump)
	}
	if depth > 0 {
		conditional, loop := func() { g.branch(block) }, func() { g.innerLoop(block) }
		choices = append(choices, conditional, conditional, loop, loop)
	}
	if depth > 1 && !g.pure && len(g.indices) == len(g.nest) {
		choices = append(choices, func() { g.rowLoop(depth) }, g.helper)
	}
	if g.rich && depth > 0 {
		choices = append(choices, func() { g.switchStmt(block) }, func() { g.skip(block) }, g.array, g.pointer, g.tuple)
		if !g.pure {
			choices = append(choices, g.structure, g.closure, g.slicing, g.reduce, g.histogram, g.applied, g.guard, g.wrapping)
		}
	}
	if g.faulty && !g.pure {
		choices = append(choices, g.fault)
	}
	if len(g.mutable()) == 0 {
		g.declare()
	}
	pick(g, choices...)()
}

func (g *generator) mutable() []variable {
	return slices.DeleteFunc(slices.Clone(g.variables), func(v variable) bool { return !v.mutable })
}

// local declares a variable with the value e.
func (g *generator) local(e expr) string {
	name := g.fresh("v")
	g.line("%s := %s", name, e)
	g.variables = append(g.variables, variable{name, e.typ, true})
	return name
}

func (g *generator) declare() {
	t := pick(g, g.palette...)
	if g.one(5) {
		name := g.fresh("v")
		g.line("var %s %s", name, t)
		g.variables = append(g.variables, variable{name, t, true})
		return
	}
	g.local(g.expr(t, 2))
}

func (g *generator) assign() {
	if len(g.mutable()) == 0 {
		g.declare()
	}
	g.assignTo(pick(g, g.mutable()...))
}

func (g *generator) assignTo(v variable) {
	switch t := v.typ; {
	case t.kind == boolean || g.one(3):
		g.line("%s = %s", v.text, g.operand(t, 2))
	case g.one(10):
		g.line("%s%s", v.text, pick(g, "++", "--"))
	case t.integer() && g.one(3):
		g.line("%s %s", v.text, pick(g, "^= "+g.literal(t), "|= 1", "&^= 4", ">>= 1", "<<= 3", "/= "+g.literal(t), "%= "+g.literal(t)))
	default:
		g.line("%s %s %s", v.text, pick(g, "+=", "+=", "-=", "*="), g.expr(t, 2))
	}
}

func (g *generator) tuple() {
	a, b := pick(g, g.mutable()...), pick(g, g.mutable()...)
	g.line("%s, %s = %s, %s", a.text, b.text, g.convert(expr{b.text, b.typ}, a.typ), g.expr(b.typ, 1))
}

func (g *generator) when(body func()) {
	g.line("if %s {", g.condition(1))
	g.scoped(body)
	g.line("}")
}

func (g *generator) branch(block func()) {
	g.line("if %s {", g.condition(1))
	block()
	if g.one(5) {
		g.line("} else if %s {", g.condition(0))
		block()
	}
	if g.one(2) {
		g.line("} else {")
		block()
	}
	g.line("}")
}

func (g *generator) jump() {
	jumps := []string{"continue"}
	for _, label := range g.labels {
		jumps = append(jumps, "break", "break "+label, "continue "+label)
	}
	g.when(func() { g.line("%s", pick(g, jumps...)) })
}

func (g *generator) skip(block func()) {
	label := g.fresh("skip")
	g.when(func() { g.line("goto %s", label) })
	g.line("{")
	block()
	g.line("}\n%s:", label)
	g.assign()
}

func (g *generator) switchStmt(block func()) {
	cases := []string{"case 0:", "case 1, 4:", "default:", "case 2:"}
	if g.one(3) {
		g.line("switch {")
		cases = []string{fmt.Sprintf("case %s:", g.condition(0)), "default:", fmt.Sprintf("case %s:", g.condition(0))}
	} else {
		g.line("switch %s %% 5 {", g.expr(pick(g, integers...), 1))
	}
	cases = cases[g.IntN(2) : len(cases)-g.IntN(2)]
	for i, c := range cases {
		g.line("%s", c)
		if g.one(5) {
			g.when(func() { g.line("break") })
		}
		block()
		if i < len(cases)-1 && g.one(3) {
			g.line("fallthrough")
		}
	}
	g.line("}")
}

func (g *generator) innerLoop(body func()) {
	name, label, trips := g.fresh("c"), g.fresh("inner"), fmt.Sprint(1+g.IntN(6))
	open := func(directives ...string) { g.line("%s\n%s:", pick(g, append(directives, "", "")...), label) }
	unroll := fmt.Sprint("//nu:unroll ", 1+g.IntN(4))
	g.scoped(func() {
		switch form := g.IntN(8); {
		case form < 3 && !g.pure && len(g.indices) <= len(g.nest):
			open(unroll)
			g.counted(name, "k")
		case form == 3:
			open(unroll)
			g.line("for %s := range int(%s %% 6) {", name, g.expr(tUint8, 1))
			g.indices = append(g.indices, index{name, "5"})
		case form == 4:
			open(unroll)
			g.line("for %s := 0; %[1]s < 7 && %s; %[1]s++ {", name, g.condition(1))
			g.indices = append(g.indices, index{name, "7"})
		case form == 5:
			g.line("%s := 0", name)
			open(unroll)
			g.line(pick(g, "for {\nif %s++; %[1]s > %s { %s\nbreak %[3]s\n}", "for %s < %s {\n%[1]s++ %[3]s"), name, trips, keep)
			g.variables = append(g.variables, variable{name, tInt, false})
		default:
			open(unroll, "//nu:inline")
			g.line(pick(g, "for %s := range %s {", "for %s := %s - 1; %[1]s >= 0; %[1]s-- {", "for %s := 0; %[1]s < %s; %[1]s += 2 {"), name, trips)
			g.indices = append(g.indices, index{name, trips})
		}
		g.labels = append(g.labels, label)
		if g.one(4) {
			g.jump()
		}
		body()
		if g.one(6) {
			g.jump()
		}
		g.line("}")
	})
}

// array declares an array, and makes its elements variables, one of them chosen at run time.
func (g *generator) array() {
	t, name, at := pick(g, g.palette...), g.fresh("arr"), g.fresh("x")
	g.line("%s := %s{%s, 2: %s, 3: %s}", name, pick(g, "[4]", "[]", "&[4]")+t.name, g.expr(t, 1), g.operand(t, 1), g.operand(t, 0))
	g.line("%s := %s & 3", at, g.expr(pick(g, integers...), 1))
	element := variable{name + "[" + at + "]", t, true}
	g.variables = append(g.variables, variable{name + "[2]", t, true}, element)
	g.assignTo(element)
	if g.one(2) {
		// Ranging over an array copies it first; ranging over a slice or a pointer does not.
		g.line("for c, e := range %s {\n%[1]s[3-c] = e\n}", name)
	}
}

func (g *generator) pointer() {
	a, name := pick(g, g.mutable()...), g.fresh("ptr")
	g.line("%s := &%s", name, a.text)
	for _, b := range g.mutable() {
		if b.typ == a.typ && b != a && g.one(2) {
			g.when(func() { g.line("%s = &%s", name, b.text) })
		}
	}
	v := variable{"(*" + name + ")", a.typ, true}
	g.variables = append(g.variables, v)
	g.assignTo(v)
}

func (g *generator) structure() {
	name, x := g.fresh("cl"), g.somewhere()
	switch g.IntN(3) {
	case 0:
		g.line("%s := cell{X: %s, N: %s}", name, g.expr(tFloat64, 1), g.expr(tInt32, 1))
	case 1:
		g.line("%s := %s[%s]", name, g.input("cell", x.limit).name, x.text)
	default:
		g.line("%s := &%s", name, g.owned("cell"))
	}
	for range 2 {
		f := pick(g, cellFields...)
		g.variables = append(g.variables, variable{name + f.path, f.typ, true})
	}
	g.assign()
	g.line("%s.bump(%s)", name, g.expr(tInt32, 1))
	if g.one(2) {
		g.line("%s = %s.scaled(%s)", g.owned("cell"), name, g.expr(tFloat32, 0))
	}
}

// slicing works on six elements that the iteration owns.
func (g *generator) slicing() {
	t, name, own, x := pick(g, g.palette...), g.fresh("sl"), flatten(g.nest), g.somewhere()
	if g.one(2) {
		g.line("%s := make([]%s, 6)", name, t)
	} else {
		g.line("%s := %s[6*(%s):][:6:6]", name, g.output(t.name, "6*"+own.limit), own.text)
	}
	cut := func() string { return fmt.Sprintf("%s&3", g.expr(tInt, 1)) }
	g.line("copy(%s[%s:], %s[int(%s):])", name, cut(), g.input(t.name, x.limit).name, x.text)
	switch g.IntN(3) {
	case 0:
		g.local(newExpr(tInt, "copy(%s[%s:], %[1]s[%[3]s:5])", name, cut(), cut()))
	case 1:
		g.line("clear(%s[%s:4])", name, cut())
	default:
		g.line("%s = %[1]s[%s:]", name, cut())
		g.local(newExpr(tInt, "len(%s) + 8*cap(%[1]s[1:2])", name))
	}
	g.variables = append(g.variables, variable{name + "[2]", t, true})
}

// signature starts a function without effects, and returns its text from the parameters on.
func (g *generator) signature(name string, visible []variable) (function, string) {
	f := function{name: name, result: pick(g, g.palette...)}
	text := g.aside(func() {
		g.scope = scope{pure: true, variables: visible}
		var params []string
		for range 1 + g.IntN(2) {
			v := variable{g.fresh("a"), pick(g, g.palette...), true}
			f.params, params, g.variables = append(f.params, v.typ), append(params, v.text+" "+v.typ.name), append(g.variables, v)
		}
		g.line("(%s) %s {", strings.Join(params, ", "), f.result)
		g.when(func() { g.line("return %s", g.operand(f.result, 1)) })
		g.statements(g.IntN(2), 1)
		if g.one(3) {
			g.innerLoop(func() { g.assign(); g.when(func() { g.line("return %s", g.expr(f.result, 1)) }) })
		}
		g.line("return %s\n}", g.expr(f.result, 2))
	})
	return f, text
}

func (g *generator) helper() {
	f, text := g.signature(g.fresh(g.name+"f"), nil)
	g.functions = append(g.functions, pick(g, "", "", "//nu:inline\n", "//nu:code\n")+"func "+f.name+text)
	g.callable = append(g.callable, f)
	g.local(g.call(f, 1))
}

// closure declares a function literal. One that assigns is called only as a statement, where the order is certain.
func (g *generator) closure() {
	name := g.fresh("fn")
	if g.one(2) {
		g.line("%s := func() {", name)
		g.assign()
		g.line("}\n%s()", name)
		g.when(func() { g.line("%s()", name) })
		return
	}
	visible := slices.Clone(g.variables)
	for i := range visible {
		visible[i].mutable = false
	}
	f, text := g.signature(name, visible)
	g.body.WriteString(name + " := func" + text)
	g.callable = append(g.callable, f)
	g.local(g.call(f, 1))
}

// fault writes a statement that panics in the risky trials. It has one cause, as Go leaves the order of two open.
func (g *generator) fault() {
	t := pick(g, g.palette...)
	bad := g.fresh("bad") // from 0 to 8, unless spoilt
	g.line("%s := %s", bad, g.lookup(flatten(g.nest), "9", "t.Risky()"))
	switch g.IntN(7) {
	case 0:
		g.local(newExpr(tInt, "1000 %s (int(%s) - 10)", pick(g, "/", "%"), bad))
	case 1:
		g.local(newExpr(tInt, "int(1) << (8 - int(%s))", bad))
	case 2:
		g.line("if %s > 8 {\npanic(%q)\n}", bad, bad)
	case 3:
		g.local(newExpr(tInt, "len(%s[%s])", g.input(t.name, "9").name, pick(g, bad+":8", ":"+bad, "0:"+bad+":9", bad+":")))
	case 4:
		ptr := g.fresh("ptr")
		g.line("%s := new(%s)\nif %s > 8 {\n%[1]s = nil\n}", ptr, t, bad)
		g.local(expr{"*" + ptr, t})
	case 5:
		g.local(newExpr(tInt, "[9]int{1, 2, 8: 3}[%s]", bad))
	default:
		g.local(newExpr(t, "%s[%s]", g.input(t.name, "9").name, bad))
	}
}
