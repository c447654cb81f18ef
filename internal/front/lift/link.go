package lift

import (
	"go/types"
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// An iteration's own memory keeps tags beside its pointers, and numbers in its interfaces. Go's memory has neither.
// So a load of such a word means something else in a class, and is replaced once it is known where it may read.

// A role is what an access moves.
type role uint8

const (
	datum      role = iota // a scalar of the user's
	word                   // the same in every memory
	pointerTag             // from here on, they differ
	sliceTag
	sliceCap
	interfaceID
	interfaceTag
	funcWord // the number of the target, above idShift bits of offset
	funcTag
	mapWord // the same, but it needs a link
)

const (
	idShift    = 48
	someTarget = 1<<15 - 1 // stands for any where it does not matter which
)

// A use says more about an access. Until the graph is described, a statement's ID is the index of its use.
type use struct {
	role   role
	via    string
	t      types.Type // of the place
	kind   ir.Kind
	writes bool
	arm    *target // in whose branch it stands, if any
}

// foreignWord returns what a load at an offset in a class gives.
func (l *lifter) foreignWord(c *class, u use, offset *ir.Expr) *ir.Expr {
	load := func(c *class, offset *ir.Expr) *ir.Expr {
		return l.read(place{t: u.t, tag: l.classTag(c), offset: offset}, 0, ir.I64, word)
	}
	at := func(distance int64) *ir.Expr { return load(c, ir.Plus(offset, ir.Long(distance))) }
	unless := func(w, none, some *ir.Expr) *ir.Expr { return ir.Choose(ir.Binary(ir.Eq, w, ir.Long(0)), none, some) }
	switch u.role {
	case sliceCap:
		return unless(at(-16), ir.Long(-1), at(0))
	case mapWord:
		if l.directories[typeKey(u.t.Underlying())] != nil {
			l.linkFrom(c, u.via, u.t)
		}
		return at(0)
	}
	k := l.linkFrom(c, u.via, u.t)
	if k == nil { // the pointer cannot lead here
		return ir.Int(u.kind, 0)
	}
	pick := func(first *ir.Expr, otherwise *ir.Expr, of func(arm) *ir.Expr) *ir.Expr {
		for _, a := range k.arms {
			otherwise = l.Let("case", ir.Choose(ir.Binary(ir.Eq, first, a.word.Var.Ref()), of(a), otherwise))
		}
		return otherwise
	}
	id := func(a arm) *ir.Expr { n, _ := l.enrol(a.target); return ir.Long(n) }
	tag := func(a arm) *ir.Expr { return l.classTag(a.to) }
	code := func(closure *ir.Expr) *ir.Expr {
		first := l.Decl("code", ir.Long(0))
		l.If(ir.Both(ir.Truth(k.to != nil), ir.Binary(ir.Ne, closure, ir.Long(0))), func() { l.Assign(first, load(k.to, closure)) })
		return l.Let("code", first.Ref())
	}
	switch u.role {
	case pointerTag:
		return unless(at(0), noTag(), l.classTag(k.to))
	case sliceTag:
		return l.classTag(k.to)
	case interfaceID:
		first := at(0)
		return pick(first, unless(first, first, ir.Long(someTarget)), id)
	case interfaceTag:
		return unless(at(0), noTag(), pick(at(-8), noTag(), tag))
	case funcWord:
		closure := at(0)
		return ir.Binary(ir.Or, closure, ir.Binary(ir.Shl, pick(code(closure), unless(closure, closure, ir.Long(someTarget)), id), ir.Long(idShift)))
	}
	return pick(code(at(0)), noTag(), tag)
}

// A narrowing says that a tag leads to a t, or to the iteration's own memory if t is nil.
type narrowing struct {
	t types.Type
	// If the tag is a dynamic value's, target is the key of what that holds, and isNil how the graph would show a nil pointer.
	target string
	isNil  *ir.Expr
}

// narrowed returns a tag that is as a narrowing says, or none if it is not.
func (l *lifter) narrowed(tag *ir.Expr, n narrowing) *ir.Expr {
	if m := l.memOf(tag); m != nil && !l.admits(m, n.t) {
		return noTag()
	} else if tag.Op == ir.Const {
		return tag
	}
	v := ir.NewVar("tag", tag.Type)
	l.Add(&ir.Stmt{Do: ir.Let, Var: v, Args: one(tag)})
	l.narrowings[v] = n
	return v.Ref()
}

func (l *lifter) admits(m *ir.Mem, t types.Type) bool {
	return t == nil && m.Space == ir.Private || t != nil && l.mayHold(m, t)
}

// A linker replaces loads and narrowings, with more of what they may touch in each round.
type linker struct {
	*lifter
	pointers *analysis.Pointers
	reads    map[*ir.Var]int
	seen     map[*ir.Var][]*ir.Mem // what the tag of a load, or of a narrowing, has been seen to name
	changed  bool
}

// link resolves the loads from the graph, and returns where the pointers then lead.
func (l *lifter) link() *analysis.Pointers {
	base := l.Func.Body
	k := &linker{lifter: l, pointers: analysis.FindPointers(l.Func, base), reads: ir.Reads(base), seen: map[*ir.Var][]*ir.Mem{}}
	for _, q := range l.questions { // with no answers yet, nothing else reads it
		q.id.Visit(func(e *ir.Expr) { k.reads[e.Var]++ })
	}
	for k.changed = len(l.classes)+len(l.narrowings) > 0; k.changed; k.pointers = analysis.FindPointers(l.Func, l.Func.Body) {
		k.changed = false
		ir.Walk(l.Func.Body, k.unify)
		l.Func.Body = ir.RewriteExprs(ir.Rewrite(base, k.resolve), l.renamed)
	}
	return k.pointers
}

// renamed replaces the tag of a class that has been merged.
func (l *lifter) renamed(e *ir.Expr) *ir.Expr {
	if e.Type.Kind == ir.Tag {
		if c := l.classOf[l.memOf(e)]; c != nil && c.merged != nil {
			return l.classTag(c)
		}
	}
	return e
}

// unify merges the classes of one type that an access may touch.
func (k *linker) unify(s *ir.Stmt) {
	if !s.IsAccess() {
		return
	}
	var met []*class
	for _, m := range k.pointers.Targets(s) {
		c := k.classOf[m].find()
		if c == nil || !k.touches(m, k.uses[s.ID]) {
			continue
		}
		i := slices.IndexFunc(met, func(o *class) bool {
			return o.text == c.text && sameType(o.content.Underlying(), c.content.Underlying())
		})
		if i < 0 {
			met = append(met, c)
		} else if met[i].find() != c {
			merge(met[i], c)
			k.changed = true
		}
	}
}

// touches reports whether the types allow a use to be of m.
func (l *lifter) touches(m *ir.Mem, u use) bool { return u.t == nil || l.mayHold(m, u.t) }

// observe returns all that a tag has been seen to name.
func (k *linker) observe(v *ir.Var, tag *ir.Expr) (mems []*ir.Mem) {
	for _, m := range k.pointers.Mems(k.pointers.Tags(tag)) {
		if !slices.Contains(k.seen[v], m) {
			k.seen[v], k.changed = append(k.seen[v], m), true
		}
	}
	for _, m := range k.seen[v] {
		if c := k.classOf[m]; c != nil {
			m = c.find().mem
		}
		if !slices.Contains(mems, m) {
			mems = append(mems, m)
		}
	}
	return mems
}

// among returns a tag if it names one of the mems that suit a narrowing, and otherwise none.
func (k *linker) among(tag *ir.Expr, mems []*ir.Mem, n narrowing) *ir.Expr {
	// A target that the loop does not make comes from the graph, and so lies in a class of its own.
	if slices.ContainsFunc(k.targets, func(t *target) bool { return t.key == n.target && !t.made }) {
		mems = slices.DeleteFunc(mems, func(m *ir.Mem) bool { return k.classOf[m] == nil || !slices.Contains(k.classOf[m].targets, n.target) })
		if len(mems) == 1 {
			return ir.Choose(n.isNil, noTag(), k.tagOf(mems[0]))
		}
	}
	kept := noTag()
	for _, m := range mems {
		if k.admits(m, n.t) {
			kept = k.Let("tag", ir.Choose(ir.Binary(ir.Eq, tag, k.tagOf(m)), k.tagOf(m), kept))
		}
	}
	return kept
}

func (k *linker) resolve(b *ir.Builder, s *ir.Stmt) {
	var e *ir.Expr
	list := k.Nested(func() {
		if n, ok := k.narrowings[s.Var]; ok {
			e = k.among(s.Args[0], k.observe(s.Var, s.Args[0]), n)
		} else if s.Do == ir.Load && k.uses[s.ID].role > word && k.reads[s.Var] > 0 && len(k.classes) > 0 {
			e = k.reload(s, k.uses[s.ID])
		}
	})
	if e == nil {
		b.Add(s)
		return
	}
	b.Add(append(list, &ir.Stmt{Do: ir.Let, Var: s.Var, Args: one(e)})...)
}

// reload returns the value of a load that may be from a class, or nil if it cannot be.
func (k *linker) reload(s *ir.Stmt, u use) *ir.Expr {
	var classes []*class
	own := false
	for _, m := range k.observe(s.Var, s.Tag) {
		if c := k.classOf[m]; c == nil {
			own = own || k.touches(m, u)
		} else if len(wordsOf(c.content, u.via, u.t)) > 0 {
			classes = append(classes, c)
		}
	}
	if len(classes) == 0 {
		return nil
	} else if len(classes) == 1 && !own {
		return k.foreignWord(classes[0], u, s.Args[0])
	}
	r := k.Decl(s.Var.Name, ir.Int(u.kind, 0))
	k.chain(len(classes), func(i int) *ir.Expr { return ir.Binary(ir.Eq, s.Tag, k.classTag(classes[i])) }, func(i int) {
		k.Assign(r, k.foreignWord(classes[i], u, s.Args[0]))
	}, func() {
		if own {
			again := s.Copy()
			again.Var = s.Var.Like(s.Var.Type)
			k.Add(again)
			k.Assign(r, again.Var.Ref())
		}
	})
	return r.Ref()
}

// describeGraph tells the plan about the classes, and about what must not overlap.
func (l *lifter) describeGraph(pointers *analysis.Pointers) {
	uses := l.collectUses(pointers)
	l.Func.Body = ir.Rewrite(l.Func.Body, func(b *ir.Builder, s *ir.Stmt) {
		if s.IsAccess() {
			s = s.Copy()
			s.ID = 0
		}
		b.Add(s)
	})
	l.Func.Operands = slices.DeleteFunc(l.Func.Operands, func(m *ir.Mem) bool { return l.classOf[m] != nil && l.classOf[m].merged != nil })
	l.classes = slices.DeleteFunc(l.classes, func(c *class) bool { return c.merged != nil })
	for i, c := range l.classes {
		c.number, c.uses = i+1, uses[c.mem]
		c.mem.Immutable = !slices.ContainsFunc(c.uses, func(u use) bool { return u.writes })
		c.mem.Operand.Class, c.mem.Operand.Cap = c.number, (c.mem.Operand.Cap || l.anyCapacity) && !c.text
	}
	for _, d := range l.directories {
		l.Values.Directories[d.index] = d.class.find().number
	}
	for i, c := range l.entries {
		l.Values.Entries[i].To = c.find().number
	}
	for _, c := range l.classes {
		l.Values.Classes = append(l.Values.Classes,
			plan.Class{Name: c.mem.Name, Size: c.mem.Stride, Links: l.describeLinks(c), Compared: c.compared, Written: !c.mem.Immutable,
				Updated: meet(c.uses, slices.DeleteFunc(slices.Clone(c.uses), func(u use) bool { return u.writes }))})
		if !c.mem.Immutable {
			l.adoptParents(c)
		}
		for _, m := range l.Func.Operands {
			if meet(c.uses, uses[m]) {
				m.Operand.Meets = append(m.Operand.Meets, c.number)
			}
		}
		for _, p := range l.Func.Params {
			if p.Type != "" && meet(c.uses, []use{{via: lastWay(p.Path), kind: p.Var.Type.Kind, writes: l.reduced[p] != nil}}) {
				p.Meets = append(p.Meets, c.number)
			}
		}
	}
}

// collectUses returns the uses of scalars in captured memory, and refuses stores of anything else.
func (l *lifter) collectUses(pointers *analysis.Pointers) map[*ir.Mem][]use {
	uses, reads := map[*ir.Mem][]use{}, ir.Reads(l.Func.Body)
	ir.Walk(l.Func.Body, func(s *ir.Stmt) {
		if !s.IsAccess() || len(l.classes) == 0 || s.Do == ir.Load && reads[s.Var] == 0 {
			return
		}
		u := l.uses[s.ID]
		for _, m := range pointers.Targets(s) {
			c := l.classOf[m]
			switch {
			case m.Space != ir.Global || m.Immutable || !l.touches(m, u):
			case u.role == datum:
				if !slices.ContainsFunc(uses[m], func(o use) bool { return o.via == u.via && o.kind == u.kind && o.writes == u.writes }) {
					uses[m] = append(uses[m], u)
				}
			case c != nil && u.writes && len(wordsOf(c.content, u.via, u.t)) > 0:
				e := l.pointerStore(s.Site, u.t, m)
				if !l.exclude(u.arm, diag.List{e}) {
					l.errs = append(l.errs, e)
				}
			}
		}
	})
	return uses
}

func (l *lifter) pointerStore(site *ir.Site, t types.Type, m *ir.Mem) diag.Error {
	return site.Error("this stores a value of type "+l.typeName(t)+" in "+m.Name+", and only Go can change what captured memory points to",
		"store an index or a number, and set the pointer in a second loop without //nu:work")
}

// meet reports whether one of two sets of uses may write what the other touches.
func meet(a, b []use) bool {
	return slices.ContainsFunc(a, func(x use) bool {
		return slices.ContainsFunc(b, func(y use) bool { return (x.writes || y.writes) && x.kind == y.kind && mayCoincide(x.via, y.via) })
	})
}

// lastWay returns how a path reaches its variable.
func lastWay(p plan.Path) string {
	if len(p.Steps) == 0 {
		return "a variable"
	}
	switch last := p.Steps[len(p.Steps)-1]; {
	case last[0] >= '0' && last[0] <= '9':
		return asElement
	case last[0] == '*' || last[0] == '+' || last[0] == '(':
		return anyWay
	default:
		return last
	}
}

func (l *lifter) describeLinks(c *class) (list []plan.Link) {
	numberOf := func(c *class) int {
		if c == nil {
			return 0
		}
		return c.find().number
	}
	for _, k := range c.links {
		kind := map[shape]plan.LinkKind{pointerShape: plan.ToObject, sliceShape: plan.ToSlice, stringShape: plan.ToString, opaqueShape: plan.ToMap}[shapeOf(k.t)]
		if kind == "" && !l.matters(k.t) {
			continue
		} else if kind == "" {
			kind = linkKind(k.t)
		}
		var arms []plan.Arm
		for _, a := range k.arms {
			arms = append(arms, plan.Arm{Case: caseNumber(a.word), To: numberOf(a.to)})
		}
		for _, at := range wordsOf(c.content, k.via, k.t) {
			at.Kind, at.To, at.Arms = kind, numberOf(k.to), arms
			if !slices.ContainsFunc(list, func(o plan.Link) bool { return o.Offset == at.Offset && o.To == at.To && slices.Equal(o.Arms, arms) }) {
				list = append(list, at)
			}
		}
	}
	return list
}

// adoptParents makes a written class the rows of the one class that leads to it, and so on. A launch makes sure
// that different words lead to different objects, as it does for the rows of a table.
func (l *lifter) adoptParents(c *class) {
	for c.mem.Table == nil {
		parents := map[*class]bool{}
		for _, p := range l.classes {
			for _, k := range p.links {
				if k.to.find() == c || slices.ContainsFunc(k.arms, func(a arm) bool { return a.to.find() == c }) {
					parents[p] = true
				}
			}
		}
		if len(parents) != 1 {
			return
		}
		parent := slices.Collect(maps.Keys(parents))[0]
		for m := parent.mem; m != nil; m = m.Table {
			if m == c.mem {
				return
			}
		}
		c.mem.Table, c = parent.mem, parent
	}
}
