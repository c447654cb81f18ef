package difftest

import (
	"fmt"
	"strings"
)

// applier returns one of the harness's types that have the method apply(t) t.
func (g *generator) applier(t, tag string) string {
	return fmt.Sprintf(pick(g, "Offset[%[1]s]", "kept[%[1]s]", "scale[%[1]s]", "mirror[%[1]s]", "tagged[%[2]s, %[1]s]", "*tagged[%[2]s, %[1]s]", "*scale[%[1]s]"), t, tag)
}

func (g *generator) tag() string { return pick(g, "int8", "float64", "[3]int", "bool", "cell") }

// applied calls a method of a generic type: directly, through a type parameter, or as a method value.
func (g *generator) applied() {
	t, f := pick(g, reals...), g.fresh("op")
	g.before("%s := value[%s](t)", f, g.applier(t.name, g.tag()))
	call := pick(g, f+".apply(%s)", "through("+f+", %s)")
	if g.one(3) {
		g.line("%sBound := %[1]s.apply", f)
		call = f + "Bound(%s)"
	}
	g.local(newExpr(t, call, g.expr(t, 1)))
}

// generic writes a marked loop in a generic function, and calls that with several type arguments, some made from the caller's own.
func (g *generator) generic() {
	family := pick(g, []scalar{tInt8, tInt32, tInt}, []scalar{tUint8, {"code", unsigned, 16}, tUint64}, []scalar{tFloat32, {"celsius", float, 32}, tFloat64})
	t := scalar{"T", family[0].kind, family[0].bits}
	g.palette = []scalar{t, t, pick(g, reals...)}
	v := pick(g, t, family[0]) // what f applies to
	loop := g.aside(func() {
		if v == t {
			g.line(refusable)
		}
		g.marked(1, func() {
			g.callable = append(g.callable, function{"f.apply", []scalar{v}, v})
			g.local(g.call(g.callable[0], 1))
			for range g.IntN(3) {
				pick(g, g.assign, g.store, g.reduce, g.guard)()
			}
			g.results()
		})
		g.depth = len(g.nest)
	})
	constraint := fmt.Sprintf("%s | %s | %s", family[0], family[1], family[2])
	g.functions = append(g.functions,
		fmt.Sprintf("func %sOver[T %s, F applier[%s]](t *trial, f F, n, m, p, k int) {\n%s%s}\n", g.name, constraint, v, g.declarations(), loop),
		fmt.Sprintf("func %sWith[U any, T %s](t *trial, n, m, p, k int) {\n%[1]sOver[T](t, value[%[3]s](t), n, m, p, k)\n}\n", g.name, constraint, g.applier(v.name, "U")))
	for range 2 {
		t := pick(g, family...)
		for range 2 { // two operations of one kind are what a launch may confuse
			if g.one(2) {
				g.line("%sWith[%s, %s](t, n, m, p, k)", g.name, g.tag(), t)
			} else {
				g.line("%sOver[%s](t, value[%s](t), n, m, p, k)", g.name, t, g.applier(strings.Replace(v.name, "T", t.name, 1), g.tag()))
			}
		}
	}
}
