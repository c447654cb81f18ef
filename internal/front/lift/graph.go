package lift

import (
	"go/types"
	"slices"
	"strconv"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// Captured memory that holds pointers is a graph of objects with Go's layout. The objects that the loop reaches in one way
// are a class, which is a Mem. A pointer that is loaded from one class is an offset in another, which that load creates.
// Classes that meet in one access are merged, so a tree has one class however deep it is.

// A class is the objects of one Mem.
type class struct {
	mem     *ir.Mem
	content types.Type
	text    bool // the objects are the bytes of strings
	links   []*link
	merged  *class
	number  int // in the plan, from 1

	isArm    bool     // an interface or a function value leads to the objects
	targets  []string // the keys of those whose arms lead to it
	compared bool
	uses     []use
}

// A link is the words of a class's objects that one kind of load may read.
type link struct {
	via  string
	t    types.Type
	to   *class
	arms []arm
}

// An arm is one target of an interface or a function value in the graph.
type arm struct {
	target *target
	word   *ir.Param
	to     *class // or nil
}

// A graph is the classes of a run.
type graph struct {
	classes     []*class
	classOf     map[*ir.Mem]*class
	entries     []*class              // for each of the plan's
	closures    *class                // the first words of all closures
	directories map[string]*directory // by the type of their maps
	words       map[string]*ir.Param
	nestedArms  map[*ir.Param]*class // by the word of their case; see addArms
}

func (c *class) find() *class {
	for c != nil && c.merged != nil {
		c = c.merged
	}
	return c
}

func (l *lifter) newClass(name string, content types.Type, text bool) *class {
	l.limitFields(content, maxMemoryFields)
	m := &ir.Mem{Name: name, Space: ir.Global, Stride: sizeOf(content), Fields: layout(nil, content, 0), Immutable: text,
		Operand: &plan.Operand{Name: name, Kind: plan.Rows, Elem: sizeOf(content)}}
	c := &class{mem: m, content: content, text: text}
	l.newMem(m, content)
	l.classes, l.classOf[m], l.Func.Operands = append(l.classes, c), c, append(l.Func.Operands, m)
	return c
}

// classTag returns the tag of a class, or none for nil.
func (l *lifter) classTag(c *class) *ir.Expr {
	if c == nil {
		return noTag()
	}
	return l.tagOf(c.find().mem)
}

// entry returns the place in the graph of a captured variable of type t, or of what it leads to.
func (l *lifter) entry(h *hostRef, kind plan.LinkKind, t types.Type) place {
	key := h.key() + " ." + string(kind) + " entry"
	if p, ok := l.operands[key]; ok {
		return p
	}
	content, part := elemOf(t), plan.Elements
	switch kind {
	case plan.ToObject:
		content, part = t, plan.Ref
		l.share(h)
	case plan.ToMap:
		part = plan.Slots
	}
	c := l.newClass(h.name, content, kind == plan.ToString)
	l.Values.Entries, l.entries = append(l.Values.Entries, plan.Entry{Name: h.name, Path: h.Path, Kind: kind}), append(l.entries, c)
	l.operands[key] = place{t: t, tag: l.classTag(c), offset: l.param(h, part, ir.I64).Var.Ref()}
	return l.operands[key]
}

// linkFrom returns the link for a load of a t from a class, or nil if its objects have no such word.
func (l *lifter) linkFrom(c *class, via string, t types.Type) *link {
	c = c.find()
	if i := slices.IndexFunc(c.links, func(k *link) bool { return k.via == via && sameType(k.t.Underlying(), t.Underlying()) }); i >= 0 {
		return c.links[i]
	} else if len(wordsOf(c.content, via, t)) == 0 {
		return nil
	}
	k, name := &link{via: via, t: t}, c.mem.Name+"[]"
	if via != anyWay && via != asElement {
		name = c.mem.Name + "." + via
	}
	c.links = append(c.links, k)
	if isMap(t) {
		k.to = l.directories[typeKey(t.Underlying())].class
	} else if !isDynamic(t) {
		k.to = l.newClass(name, elemOf(t), shapeOf(t) == stringShape)
		k.to.isArm = c.isArm
	} else if l.matters(t) {
		l.addArms(c, k, name)
	}
	return k
}

// addArms gives a link its targets. Those within others' share their classes from the start: they are nearly
// always a tree, and to merge a class for each pair of types would take long.
func (l *lifter) addArms(from *class, k *link, name string) {
	if isFunc(k.t) {
		if l.closures == nil {
			l.closures = l.newClass("closures", types.Typ[types.Uintptr], true)
		}
		k.to = l.closures
	}
	targets, _ := l.foreseen(k.t, from.content, nil)
	var left *target
	for _, t := range targets {
		content := t.env
		if t.fn == nil {
			// A struct that is one pointer lies in the interface itself.
			if content = pointee(t.t); shapeOf(t.t) != pointerShape && sizeOf(t.t) == 8 && source.HasPointers(t.t) {
				continue
			}
		}
		if t.why != nil {
			l.excluded[t.key] = t.why
		}
		if errs := l.excluded[t.key]; errs != nil {
			l.unit.leaveOut(name+" holds "+t.name, errs, l.where)
			left = t
			continue
		}
		_, t = l.enrol(t)
		a := arm{target: t, word: l.caseWord(k.t, t)}
		if from.isArm {
			a.to = l.nestedArms[a.word]
		}
		if content != nil && a.to == nil {
			a.to = l.newClass(name+".("+t.name+")", content, false)
			if a.to.isArm, a.to.targets = true, []string{t.key}; from.isArm {
				l.nestedArms[a.word] = a.to
			}
		}
		k.arms = append(k.arms, a)
	}
	if left != nil && k.arms == nil {
		l.errs = append(l.errs, l.excluded[left.key]...)
	}
}

// caseWord returns the param for the word by which a value of type t shows that it holds k.
func (l *lifter) caseWord(t types.Type, k *target) *ir.Param {
	key := typeKey(t) + k.key // two interfaces with the same methods still have tables of their own
	if l.words[key] == nil {
		l.Values.Cases = append(l.Values.Cases, k.dynamic)
		l.words[key] = l.param(&hostRef{Path: plan.Path{Steps: []string{strconv.Itoa(len(l.Values.Cases))}}, name: k.name}, plan.CaseWord, ir.I64)
	}
	return l.words[key]
}

func caseNumber(word *ir.Param) int {
	n, _ := strconv.Atoi(word.Path.Steps[0])
	return n
}

// merge makes two classes one, and likewise what they lead to.
func merge(a, b *class) {
	if a, b = a.find(), b.find(); a == b || a == nil || b == nil {
		return
	}
	b.merged, a.mem.Operand.Cap = a, a.mem.Operand.Cap || b.mem.Operand.Cap
	a.targets = append(a.targets, b.targets...)
	for _, k := range b.links {
		a = a.find()
		i := slices.IndexFunc(a.links, func(o *link) bool { return o.via == k.via && sameType(o.t.Underlying(), k.t.Underlying()) })
		if i < 0 {
			a.links = append(a.links, k)
			continue
		}
		same := a.links[i]
		merge(same.to, k.to)
		for _, x := range k.arms {
			if j := slices.IndexFunc(same.arms, func(y arm) bool { return y.word == x.word }); j >= 0 {
				merge(same.arms[j].to, x.to)
			} else {
				same.arms = append(same.arms, x)
			}
		}
	}
}

// How a place was reached, unless as a field, whose name then says it.
const (
	anyWay    = "" // through a pointer
	asElement = "[]"
)

func mayCoincide(a, b string) bool { return a == b || a == anyWay || b == anyWay }

// wordsOf returns where in a value of type t, or in an element of a slice of them, there is a want that can be reached so.
func wordsOf(t types.Type, via string, want types.Type) []plan.Link {
	var in func(t types.Type, name string) []plan.Link
	in = func(t types.Type, name string) (list []plan.Link) {
		switch shape := shapeOf(t); {
		case sameType(t.Underlying(), want.Underlying()):
			if mayCoincide(name, via) {
				return []plan.Link{{Count: 1}}
			}
		case !source.HasPointers(t):
		case shape == structShape:
			for i := range fieldsOf(t).NumFields() {
				for _, k := range in(fieldsOf(t).Field(i).Type(), fieldsOf(t).Field(i).Name()) {
					k.Offset += offsetOf(t, i)
					list = append(list, k)
				}
			}
		case shape == arrayShape:
			for _, k := range in(elemOf(t), asElement) {
				for i := range k.Count {
					list = append(list, plan.Link{Offset: k.Offset + i*k.Stride, Count: lengthOf(t), Stride: sizeOf(elemOf(t))})
				}
			}
		}
		return list
	}
	return in(t, asElement)
}

// contains reports whether a pointer to a want may lead into a t.
func contains(t, want types.Type, seen map[*types.Struct]bool) bool {
	for shapeOf(want) == arrayShape { // it may have been converted from a slice
		want = elemOf(want)
	}
	switch {
	case sameType(t.Underlying(), want.Underlying()) || sizeOf(want) == 0:
		return true
	case shapeOf(t) == arrayShape:
		return contains(elemOf(t), want, seen)
	case shapeOf(t) != structShape || seen[fieldsOf(t)]:
		return false
	}
	seen[fieldsOf(t)] = true
	return slices.ContainsFunc(slices.Collect(fieldsOf(t).Fields()), func(f *types.Var) bool { return contains(f.Type(), want, seen) })
}

// mayHold reports whether a pointer to a t may lead into m.
func (l *lifter) mayHold(m *ir.Mem, t types.Type) bool {
	own, seen := l.memTypes[m], map[*types.Struct]bool{}
	isElements := m.Space == ir.Global && l.classOf[m] == nil && (shapeOf(own) == sliceShape || shapeOf(own) == stringShape)
	return m == l.pool || contains(own, t, seen) || isElements && contains(elemOf(own), t, seen)
}

// isSimple reports whether a t can be copied field by field, with all that it leads to.
func isSimple(t types.Type, depth int) bool {
	switch shapeOf(t) {
	case pointerShape:
		return !source.HasPointers(elemOf(t)) || arrayRank(elemOf(t)) > 0 || depth > 0 && isSimple(elemOf(t), depth-1)
	case sliceShape:
		return tableDepth(elemOf(t), 2) >= 0
	case structShape:
		return fieldCount(t) <= maxValueFields && !slices.ContainsFunc(slices.Collect(fieldsOf(t).Fields()), func(f *types.Var) bool { return !isSimple(f.Type(), depth) })
	}
	return shapeOf(t) != arrayShape && !isDynamic(t)
}
