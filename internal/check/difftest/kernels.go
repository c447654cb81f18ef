package difftest

import (
	"fmt"
	"strings"
)

// launcherOf returns the name that nugo gives the launcher of a loop's kernel.
func launcherOf(name string) string {
	return "launch" + strings.ToUpper(name[:1]) + name[1:] + "Kernel"
}

// kernel writes an explicit kernel as phases with barriers between them. Plain Go,
// for which there is no launcher, runs each phase for every thread of a group in turn.
func (g *generator) kernel() {
	t, shape := pick(g, reals...), pick(g, [2]int{1, 1}, [2]int{8, 1}, [2]int{32, 1}, [2]int{7, 1}, [2]int{4, 4}, [2]int{3, 5})
	g.palette, g.depth = []scalar{t, t, pick(g, reals...)}, 1
	var device, plain strings.Builder
	both := func(format string, args ...any) {
		fmt.Fprintf(&device, format+"\n", args...)
		fmt.Fprintf(&plain, format+"\n", args...)
	}
	var phases []string
	phase := func(step string, body func()) {
		name := g.fresh(g.name + "p")
		phases = append(phases, g.aside(func() {
			g.line("//nu:code\nfunc %s(id, l, size, step int, v %s, tile, in, out []%[2]s, count, bins []int32) %[2]s {", name, t)
			g.scope = scope{pure: true, variables: []variable{{"v", t, true}, {"id", tInt, false}, {"l", tInt, false}}}
			body()
			g.line("return v\n}")
		}))
		fmt.Fprintf(&device, "v = %s(group*size+l, l, size, %s, v, tile, in, out, count, bins)\nt.Barrier()\n", name, step)
		fmt.Fprintf(&plain, "for l := range size {\nvs[l] = %s(group*size+l, l, size, %s, vs[l], tile, in, out, count, bins)\n}\n", name, step)
	}
	sometimes := func(step func()) { pick(g, step, step, func() { g.when(step) })() }
	with := func(value string) {
		g.local(expr{value, t})
		g.statements(g.IntN(2), 1)
		g.line("v += %s", g.expr(t, 2))
	}
	phase("0", func() { g.line("if id < len(in) {"); with("in[id]"); g.line("}") })
	for range 1 + g.IntN(2) {
		repeated := g.one(3)
		if repeated {
			both("for range k %% 3 {")
		}
		phase("0", func() {
			sometimes(func() { g.line("tile[%s] %s %s", pick(g, "l", "size-1-l"), pick(g, "=", "+="), g.expr(t, 1)) })
			sometimes(func() { g.line("atomic.AddInt32(&count[l&1], %s)", g.expr(tInt32, 1)) })
		})
		if g.one(3) {
			both("for step := 16; step > 0; step /= 2 {")
			phase("step", func() { g.line("if l < step && l+step < size {\ntile[l] += tile[l+step]\n}") })
			both("}")
		}
		phase("0", func() {
			sometimes(func() {
				with(pick(g, "tile[0]", "tile[(l+1)%size]", "tile[size-1-l]", "tile[l/2]", t.name+"(count[1])"))
			})
		})
		if repeated {
			both("}")
		}
	}
	phase("0", func() {
		sometimes(func() { g.line("atomic.AddInt32(&bins[%s%%5], %s)", g.expr(tUint8, 1), g.expr(tInt32, 0)) })
		g.line("if id < len(out) {\nout[id] = v\n}")
	})
	g.functions = append(g.functions, fmt.Sprintf(`//nu:kernel
		func %[1]sKernel(t nu.Thread, in, out []%[2]s, bins []int32, k int) {
		size, l, group := t.LocalSize(0)*t.LocalSize(1), t.Local(1)*t.LocalSize(0)+t.Local(0), t.Group(0)
		tile, count := nu.Local[%[2]s](t, %[3]d), nu.Local[int32](t, 2)
		var v %[2]s
		%[4]s}`, g.name, t, shape[0]*shape[1], &device))
	g.functions = append(g.functions, phases...)
	g.line(`in, out, bins := slice[%[1]s](t, "in", n), slice[%[1]s](t, "out", n), slice[int32](t, "bins", 5)
		const size = %[2]d * %[3]d
		groups := n/size + 1
		if offloaded {
		x, y, z := nu.Wrap(in), nu.Wrap(out), nu.Wrap(bins)
		if err := %[4]s(nu.Grid(groups*%[2]d, %[3]d).Group(%[2]d, %[3]d), x, y, z, k); err != nil {
		panic(err)
		}
		y.Read()
		z.Read()
		return
		}
		for group := range groups {
		vs, tile, count := make([]%[1]s, size), make([]%[1]s, size), make([]int32, 2)
		%[5]s}`, t, shape[0], shape[1], launcherOf(g.name), &plain)
}
