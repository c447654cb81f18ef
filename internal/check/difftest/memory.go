package difftest

import (
	"fmt"
	"slices"
	"strings"
)

// An operand is a slice that the loop captures. It is exactly as long as its accesses need.
type operand struct {
	name     string
	elem     string
	lengths  []string
	written  bool
	private  bool // made for one access
	packable bool
}

// declareOperands returns the statements that make the operands, some of them short or overlapping.
func (g *generator) declareOperands() (lines []string) {
	for _, o := range g.operands {
		length := o.lengths[0]
		if len(o.lengths) > 1 {
			length = "max(" + strings.Join(o.lengths, ", ") + ")"
		}
		lines = append(lines, fmt.Sprintf("%s := slice[%s](t, %[1]q, %[3]s)", o.name, o.elem, length))
	}
	if len(g.operands) == 0 {
		return nil
	}
	a := pick(g, g.operands...)
	if g.faulty && g.one(2) {
		return append(lines, fmt.Sprintf("%s = short(t, %[1]s)", a.name))
	}
	for _, b := range g.operands {
		if a != b && a.elem == b.elem && (a.written || b.written) && g.one(3) {
			return append(lines, fmt.Sprintf("%s, %s = overlap(t, %[1]s, %[2]s)", a.name, b.name))
		}
	}
	return lines
}

// input returns a read-only operand with at least the given length.
func (g *generator) input(elem, length string) *operand {
	for _, o := range g.operands {
		if o.elem == elem && !o.written && !o.private && !g.one(3) {
			if !slices.Contains(o.lengths, length) {
				o.lengths = append(o.lengths, length)
			}
			return o
		}
	}
	o := &operand{name: g.fresh("in"), elem: elem, lengths: []string{length}}
	g.operands = append(g.operands, o)
	return o
}

func (g *generator) output(elem, length string) string {
	o := &operand{name: g.fresh("out"), elem: elem, lengths: []string{length}, written: true}
	g.operands = append(g.operands, o)
	return o.name
}

// flatten numbers the points of a box in row-major order.
func flatten(box []index) index {
	flat := box[0]
	for i, x := range box[1:] {
		if i > 0 {
			flat.text = "(" + flat.text + ")"
		}
		flat = index{flat.text + "*" + x.limit + "+" + x.text, flat.limit + "*" + x.limit}
	}
	return flat
}

// spread returns an index that differs for each point of box.
func (g *generator) spread(box []index) index {
	box = slices.Clone(box)
	if g.one(6) {
		slices.Reverse(box)
	}
	if last := &box[len(box)-1]; len(box) > 1 && g.one(5) {
		last.limit = "(" + last.limit + "+3)"
	}
	x := flatten(box)
	switch g.IntN(12) {
	case 0:
		return index{fmt.Sprintf("%s+%d", x.text, 1+g.IntN(3)), x.limit + "+3"}
	case 1:
		return index{fmt.Sprintf("%s-1-(%s)", x.limit, x.text), x.limit}
	case 2:
		stride := 2 + g.IntN(3)
		return index{fmt.Sprintf("%d*(%s)+%d", stride, x.text, g.IntN(stride)), fmt.Sprintf("%d*%s", stride, x.limit)}
	case 3:
		return index{x.text + "+k", x.limit + "+k"}
	}
	return x
}

// somewhere returns an index for a read: affine, clamped, wrapped or dependent on data.
func (g *generator) somewhere() index {
	var box []index
	for _, x := range g.indices {
		if !g.one(4) {
			box = append(box, x)
		}
	}
	if len(box) == 0 {
		return index{pick(g, "0", "2", "k"), "k+3"}
	}
	box = box[max(0, len(box)-max(2, len(g.nest))):]
	x, shift := box[len(box)-1], 1+g.IntN(3)
	switch g.IntN(20) {
	case 0:
		box[len(box)-1].text = pick(g, fmt.Sprintf("max(%s-%d, 0)", x.text, shift), fmt.Sprintf("min(%s+%d, %s-1)", x.text, shift, x.limit))
	case 1:
		box[len(box)-1].text = fmt.Sprintf("((%s+%d)%%%s)", x.text, shift, x.limit)
	case 2:
		box[len(box)-1].text = fmt.Sprintf(pick(g, "(%s/%d)", "(%s>>%d)", "(%s&%d)"), x.text, shift)
	case 3:
		return index{box[0].text + "+" + x.text, box[0].limit + "+" + x.limit}
	case 4:
		return index{g.lookup(flatten(box), "37", "false"), "37"}
	case 5:
		return index{g.convert(g.leaf(pick(g, g.palette...)), tUint8), "256"}
	case 6: // the sum wraps
		return index{fmt.Sprintf(pick(g, "int(uint8(%s)+250)", "int(int8(%s)+120)+128", "int(uint8(%s)*3)", "int(uint16(%s)-2)>>8"), x.text), "256"}
	}
	return g.spread(box)
}

// lookup reads a number below limit from a new table, which has bad entries when spoil holds.
func (g *generator) lookup(at index, limit, spoil string) string {
	name := g.fresh("at")
	g.before("%s := indices[%s](t, %s, %s, %s)", name, pick(g, "int", "int32", "uint32", "uint8"), at.limit, limit, spoil)
	return fmt.Sprintf("%s[%s]", name, at.text)
}

// load reads an element of an input.
func (g *generator) load(t scalar) string {
	if len(g.indices) > 1 && g.one(15) {
		name, x, y := g.fresh("rows"), g.indices[0], g.indices[len(g.indices)-1]
		g.before("%s := jagged[%s](t, %[1]q, %[3]s, %s)", name, t, x.limit, y.limit)
		return fmt.Sprintf("%s[%s][%s]", name, x.text, y.text)
	}
	x := g.somewhere()
	if f := pick(g, cellFields...); f.typ == t && (g.rich || g.one(2)) {
		return fmt.Sprintf("%s[%s]%s", g.input("cell", x.limit).name, x.text, f.path)
	}
	o := g.input(t.name, x.limit)
	o.packable = o.packable || len(g.indices) > len(g.nest) && g.one(2)
	return fmt.Sprintf("%s[%s]", o.name, x.text)
}

// owned returns an element of a new output that no other iteration touches.
func (g *generator) owned(elem string) string {
	x := g.spread(g.nest)
	switch {
	case g.one(20):
		name := g.fresh("perm")
		g.before("%s := t.Perm(%s)", name, x.limit)
		x.text = name + "[" + x.text + "]"
	case len(g.nest) == 2 && g.one(8):
		name := g.fresh("rows")
		g.before("%s := jagged[%s](t, %[1]q, n, m)", name, elem)
		return fmt.Sprintf("%s[%s][%s]", name, g.nest[0].text, g.nest[1].text)
	}
	return fmt.Sprintf("%s[%s]", g.output(elem, x.limit), x.text)
}

// store assigns to or updates a new output.
func (g *generator) store() {
	t := pick(g, g.palette...)
	v := variable{g.owned(t.name), t, true}
	if g.one(2) {
		g.line("%s = %s", v.text, g.expr(t, 3).text)
		return
	}
	g.variables = append(g.variables, v)
	g.assignTo(v)
}

// results stores the latest variables, so that the work that made them counts.
func (g *generator) results() {
	stored := 0
	for _, v := range slices.Backward(g.variables) {
		if v.mutable && !strings.HasPrefix(v.text, "out") && stored < 3 {
			g.line("%s = %s", g.owned(v.typ.name), v.text)
			stored++
		}
	}
	if stored == 0 || g.one(2) {
		g.store()
	}
}

// fields writes the neighbouring elements that the iteration owns, in any order, and reads some of them in between.
func (g *generator) fields() {
	t, own, count := pick(g, g.palette...), flatten(g.nest), 2+g.IntN(3)
	name := g.output(t.name, fmt.Sprintf("%d*%s", count, own.limit))
	field := func(k int) variable {
		return variable{fmt.Sprintf("%s[%d*(%s)+%d]", name, count, own.text, k), t, false}
	}
	for _, k := range append(g.Perm(count), g.IntN(count))[g.IntN(2) : count+g.IntN(2)] {
		if g.one(3) {
			g.variables = append(g.variables, field(g.IntN(count)))
		}
		g.assignTo(field(k))
	}
}

// sumInMemory has an inner loop update an element that the iteration owns, in some of its steps.
func (g *generator) sumInMemory() {
	// At an index from data it would be a histogram's, whose floats may be added in any order.
	t, at := pick(g, g.palette...), g.spread(g.nest)
	sum := variable{fmt.Sprintf("%s[%s]", g.output(t.name, at.limit), at.text), t, false}
	g.innerLoop(func() {
		if g.one(3) {
			g.variables = append(g.variables, sum, sum)
		}
		g.when(func() { g.assignTo(sum) })
	})
}

// rowLoop walks a row that the iteration owns. The steps may depend on one another, which nugo must notice.
func (g *generator) rowLoop(depth int) {
	t, own := pick(g, g.palette...), flatten(g.nest)
	row := g.output(t.name, own.limit+"*(k+1)")
	g.scoped(func() {
		g.line("%s", pick(g, "", "", "", "//nu:unroll 2", "//nu:unroll 5"))
		g.counted(g.fresh("c"), "k")
		c := g.indices[len(g.indices)-1].text
		at := func(c string) variable {
			return variable{fmt.Sprintf("%s[(%s)*(k+1)+%s]", row, own.text, c), t, false}
		}
		if g.one(2) {
			other := at(pick(g, c, c+"+1", "0", "k-"+c))
			g.variables = append(g.variables, other, other, other)
		}
		g.statements(g.IntN(2), depth-1)
		g.assignTo(at(pick(g, c, c, c+"+1", "0", c+"/2")))
		g.line("}")
	})
}
