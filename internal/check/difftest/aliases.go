package difftest

import (
	"fmt"
	"slices"
	"strings"
)

// aliased writes a loop whose iterations each work on a row of their own, through several
// names that are one slice in some trials. The iterations stay independent, so the loop stays on the device.
func (g *generator) aliased() {
	g.draw(reals, 1)
	g.marked(pick(g, 1, 1, 1, 2), func() {
		t, own, width := g.palette[0], flatten(g.nest), pick(g, "1", "4", "w", "w", "w", "w", "w")
		g.before("w := k%%7 + 1")
		names := []string{g.output(t.name, own.limit+"*"+width)}
		for range pick(g, 1, 1, 1, 2) {
			names = append(names, g.fresh("twin"))
			g.last = append(g.last, fmt.Sprintf("%s := twin(t, %[1]q, %s)", names[len(names)-1], names[0]))
		}
		columns := []string{pick(g, "0", "0", width+"-1", width+"/2")}
		if t.integer() && g.one(3) { // at an index from data, floats may be added in any order
			columns[0] = g.fresh("column")
			g.line("%s := int(%s)", columns[0], g.lookup(own, width, "false"))
		}
		if g.one(5) {
			columns = append(columns, width+"-1")
		}
		r := row{g, t, names, fmt.Sprintf("(%s)*%s", own.text, width), width, columns}
		// One step alone is the sharpest test: any other may rule out the overlap, or overwrite what went wrong.
		pick(g, r.update, r.update, r.reordered, r.reordered, func() { r.walk(1) }, func() { r.steps(2+g.IntN(2), 2) }, func() { r.steps(2, 1) })()
		if g.one(4) {
			g.results()
		}
	})
}

// A row is elements that an iteration owns.
type row struct {
	*generator
	typ          scalar
	names        []string
	start, width string
	columns      []string
}

func (r row) element() variable {
	column := r.columns[len(r.columns)-1]
	if r.one(3) {
		column = pick(r.generator, r.columns...)
	}
	return variable{fmt.Sprintf("%s[%s+%s]", pick(r.generator, r.names...), r.start, column), r.typ, false}
}

// other returns the row without the name of one of its elements.
func (r row) other(e variable) row {
	if !r.one(4) {
		r.names = slices.DeleteFunc(slices.Clone(r.names), func(name string) bool { return len(r.names) > 1 && strings.HasPrefix(e.text, name+"[") })
	}
	return r
}

func (r row) steps(n, depth int) {
	for range n {
		choices := []func(){r.read, r.write, r.write, r.update, r.update}
		if depth > 0 {
			choices = append(choices, r.guard, func() { r.when(func() { r.steps(1, depth-1) }) }, func() { r.walk(depth) }, func() { r.walk(depth) })
		}
		if depth > 1 {
			choices = append(choices, r.reordered)
		}
		pick(r.generator, choices...)()
	}
	if n > 1 {
		r.write()
	}
}

func (r row) read() { r.local(expr{r.element().text, r.typ}) }

func (r row) write() { r.assignTo(r.element()) }

// update has other statements stand between an element's load and its store.
func (r row) update() {
	e, old := r.element(), r.fresh("old")
	r.line("%s := %s", old, e.text)
	set := func() { r.line("%s = %s", r.other(e).element().text, r.operand(r.typ, 1)) }
	if pick(r.generator, set, set, r.other(e).write, r.other(e).read)(); r.one(3) {
		r.guard()
	}
	r.line("%s = %s %s %s", e.text, old, pick(r.generator, "+", "+", "*", "-"), r.operand(r.typ, 1))
}

// across opens a loop over the row, and returns the row as its body sees it.
func (r row) across(name string) row {
	r.line("for %s := range %s {", name, r.width)
	r.indices = append(r.indices, index{name, r.width})
	r.columns = append(r.columns[:len(r.columns):len(r.columns)], name)
	if r.one(4) {
		r.columns = append(r.columns, pick(r.generator, fmt.Sprintf("max(%s-1, 0)", name), fmt.Sprintf("%s-1-%s", r.width, name)))
	}
	return r
}

func (r row) walk(depth int) {
	r.scoped(func() {
		if r.one(4) {
			r.line("//nu:unroll %d", 2+r.IntN(3))
		}
		inner := r.across(r.fresh("c"))
		inner.steps(r.IntN(2), depth-1)
		inner.write()
		r.line("}")
	})
}

// reordered writes two loops under a directive that may change their order, which nugo must refuse or survive.
func (r row) reordered() {
	outer, inner := r.fresh("c"), r.fresh("c")
	r.scoped(func() {
		r.line("%s\n//nu:%s", refusable, pick(r.generator, "permute "+outer+" "+inner, "permute "+outer+" "+inner, "permute "+inner+" "+outer, "tile 2 _", "tile 3 4", "dmine 2"))
		r = r.across(outer)
		e, old := r.element(), r.fresh("old")
		if r.one(3) {
			old = e.text
		} else {
			r.line("%s := %s", old, e.text)
		}
		r = r.across(inner).other(e)
		r.line("%s += %s%s\n}\n}", r.element().text, old, pick(r.generator, "", " * "+r.operand(r.typ, 0)))
	})
}
