package lift

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// An interface or a function value is in one of three states. It is static if what it holds is known, and then
// leaves no trace. It is captured if it is a variable of the host that nothing has looked into yet: the first look
// makes an instance of the loop for each thing that it may hold, in which it is static. Otherwise it is dynamic:
// the number of a target, with a pointer to the value or the closure, and a use is a branch for each target.

// known is what an instance takes a captured value to hold.
type known struct {
	at     place
	target *target // or nil
}

// anything is a target about which nothing is known, for a run that looks only for errors.
var anything = &target{name: "anything"}

func (v value) id() *ir.Expr { return v.parts[2] }

func (v value) isStatic() bool { return v.dyn != nil || v.fn != nil }

func linkKind(t types.Type) plan.LinkKind {
	if isFunc(t) {
		return plan.ToFunc
	} else if t.Underlying().(*types.Interface).Empty() {
		return plan.ToAny
	}
	return plan.ToInterface
}

func (l *lifter) knownAt(p place) *known {
	if i := slices.IndexFunc(l.known, func(k known) bool { return k.at.host.key() == p.host.key() }); i >= 0 {
		return &l.known[i]
	}
	return nil
}

// guards records what the run takes captured values to hold.
func (l *lifter) guards() {
	for _, k := range l.known {
		g := plan.Guard{Name: k.at.host.name, Path: k.at.host.Path, Kind: linkKind(k.at.t)}
		if l.idle = l.idle || k.target == nil; k.target != nil {
			g.Is = k.target.dynamic
		}
		l.Values.Guards = append(l.Values.Guards, g)
	}
	if l.when = l.describeKnown(l.known); l.when != "" {
		l.Notes = append(l.Notes, "if "+l.when+":")
	}
}

func (l *lifter) describeKnown(list []known) string {
	var parts []string
	for _, k := range list {
		if k.target == nil {
			parts = append(parts, k.at.host.name+" is nil")
		} else {
			parts = append(parts, k.at.host.name+" holds "+k.target.name)
		}
	}
	return strings.Join(parts, " and ")
}

// settle looks into a captured value, and returns it as a static or a dynamic one.
func (l *lifter) settle(v value) value {
	if v.at == nil {
		return v
	}
	if l.knownAt(*v.at) == nil {
		l.askAbout(*v.at)
	}
	return l.uncaptured(v)
}

// askAbout stops the run to ask what a captured value holds, unless that would make too many instances.
func (l *lifter) askAbout(p place) {
	// An interface in what another of its type holds is part of a tree.
	if l.isKernel || l.anyType || slices.Contains(l.mixed, p.host.key()) || !isFunc(p.t) && slices.ContainsFunc(l.known, func(k known) bool {
		outer := k.at.host
		return sameType(k.at.t, p.t) && outer.Root == p.host.Root && slices.Equal(outer.Steps, p.host.Steps[:min(len(outer.Steps), len(p.host.Steps))])
	}) {
		return
	}
	h := l.hints[p.host.key()]
	if outer := l.hints[(&hostRef{Path: plan.Path{Root: p.host.Root}}).key()]; h == nil && outer != nil && outer.deep {
		h = outer
	}
	targets, sure := l.foreseen(p.t, nil, h)
	if !sure {
		targets = append(targets, nil)
	}
	if len(l.known) < maxGuards && (len(targets) == 1 || l.ways*len(targets) <= maxWays) {
		panic(unknownContent{p, targets})
	}
}

// uncaptured is settle, without asking.
func (l *lifter) uncaptured(v value) value {
	p := *v.at
	switch k := l.knownAt(p); {
	case k == nil:
		return l.as(l.load(l.addressable(p)), v.t)
	case k.target == nil:
		return l.zero(v.t)
	case k.target == anything:
		return l.unknown(v.t)
	case k.target.why != nil:
		l.errs = append(l.errs, k.target.why...)
		panic(bailout{})
	case isFunc(p.t):
		return value{t: v.t, fn: l.closureAt(k.target, place{t: k.target.env, host: p.host.step(plan.ClosureStep, ""), site: p.site})}
	default:
		step := map[plan.LinkKind]string{plan.ToAny: plan.AnyStep, plan.ToInterface: plan.InterfaceStep}[linkKind(p.t)]
		return value{t: v.t, dyn: new(l.load(place{t: k.target.t, host: p.host.step(step, ""), site: p.site}))}
	}
}

// closureAt returns a target's function, with its closure at env.
func (l *lifter) closureAt(k *target, env place) *closure {
	c := *k.fn
	switch {
	case k.env == nil:
	case c.lit == nil:
		c.receiver = new(l.load(env.field(1)))
	default:
		c.frame = newFrame(c.frame.pkg, nil, c.frame.types)
		for i, v := range k.vars {
			p := env.field(i + 1)
			if p.host != nil {
				p.host.name, l.hints[p.host.key()] = v.Var.Name(), hintFor(c.frame.pkg, v.Var)
			}
			if v.ByRef && p.host != nil {
				p = place{t: elemOf(p.t), host: p.host.step("*", "")}
			} else if v.ByRef {
				p = l.dynamic(l.load(p)).memory(elemOf(p.t), p.site)
			}
			c.frame.vars[v.Var] = p
		}
	}
	return &c
}

func hintFor(pkg *source.Package, v *types.Var) *hint {
	if init := pkg.Facts().Init[v]; init != nil && pkg.Facts().Fixed(v) {
		return &hint{pkg, init, isGlobal(v)}
	}
	return nil
}

// boxed returns an interface or a function value as a dynamic one.
func (l *lifter) boxed(v value) value {
	if v.at != nil {
		v = l.uncaptured(v)
	}
	var k *target
	var content *value
	switch {
	case v.parts != nil:
		return v
	case v.fn != nil && v.fn.isNil:
		return value{t: v.t, parts: []*ir.Expr{noTag(), ir.Long(0), ir.Long(0)}, cases: []*target{}}
	case v.dyn != nil:
		k, content = l.typeTarget(v.dyn.t), v.dyn
	default:
		k, content = l.closureTarget(v)
	}
	pointer := l.zero(types.NewPointer(intType))
	if content != nil && shapeOf(content.t) == pointerShape {
		pointer = l.dynamic(*content)
	} else if content != nil && sizeOf(content.t) > 0 {
		pointer = l.addressOf(l.variable("box", content.t, content, true, true))
	}
	k.made = true
	id, k := l.enrol(k)
	return value{t: v.t, parts: []*ir.Expr{pointer.tag(), pointer.offset(), ir.Long(id)}, cases: []*target{k}}
}

// closureTarget returns the target for a static function, and its closure if it needs one.
func (l *lifter) closureTarget(v value) (*target, *value) {
	lost := &target{key: "lost " + typeKey(v.t.Underlying()), t: v.t, lost: true}
	if v.fn == nil || v.fn.native != nil || v.fn.through != nil {
		return lost, nil
	}
	c := *v.fn
	k, held := &target{t: v.t, fn: &c}, []value{l.zero(types.Typ[types.Uintptr])}
	if c.lit == nil {
		k.key = fmt.Sprint(c.fn.FullName(), c.unbound, typeKey(v.t.Underlying()))
		for _, t := range c.typeArgs {
			k.key += typeKey(t)
		}
		if c.receiver != nil {
			held, k.env = append(held, *c.receiver), closureType(c.receiver.t)
			k.key, c.receiver = k.key+typeKey(k.env), nil
		}
	} else if held = l.captureAll(k, held); held == nil {
		return lost, nil
	}
	if k.env == nil {
		return k, nil
	}
	return k, &value{t: k.env, fields: held}
}

// captureAll appends what the closure of a literal in the loop holds. It returns nil if a variable that changes is not in memory.
func (l *lifter) captureAll(k *target, held []value) []value {
	f, caller := k.fn.frame, l.frame
	l.frame = f
	defer func() { l.frame = caller }()
	for _, v := range f.pkg.FreeVars(k.fn.lit) {
		p, ok := f.find(v)
		switch {
		case !ok: // the loop captures it
			continue
		case p.broken || p.held != nil && (!f.pkg.Facts().Fixed(v) || v.Kind() == types.ResultVar):
			return nil
		case p.held != nil || f.pkg.Facts().Fixed(v) && v.Kind() != types.ResultVar:
			k.vars, held = append(k.vars, source.Capture{Var: v}), append(held, l.load(p))
		default:
			k.vars, held = append(k.vars, source.Capture{Var: v, ByRef: true}), append(held, l.addressOf(p))
		}
	}
	k.key, k.fn.frame = fmt.Sprint("made ", k.fn.lit.Pos()), newFrame(f.pkg, nil, f.types)
	k.key += instanceKey(f)
	if k.env = l.environment(k.vars); k.env != nil {
		k.key += typeKey(k.env)
	}
	return held
}

// unboxed returns what a dynamic value holds, given that it is k.
func (l *lifter) unboxed(v value, k *target, site *ir.Site) value {
	at := func(t types.Type) place {
		isNil := ir.Both(ir.Truth(shapeOf(k.t) == pointerShape), ir.Binary(ir.Eq, v.offset(), ir.Long(0)))
		return place{t: t, tag: l.narrowed(v.tag(), narrowing{t, k.key, isNil}), offset: v.offset(), site: site}
	}
	switch {
	case k.lost:
		l.failAt(site, "this may call a function literal whose variables change, or a loop's body, through a variable that changes",
			"keep it in a variable that is assigned once")
	case k.fn != nil && k.env == nil:
		return value{t: v.t, fn: k.fn}
	case k.fn != nil:
		return value{t: v.t, fn: l.closureAt(k, at(k.env))}
	case shapeOf(k.t) == pointerShape:
		return value{t: k.t, parts: []*ir.Expr{at(elemOf(k.t)).tag, v.offset()}}
	}
	return l.load(at(k.t))
}

func (l *lifter) holds(v value, k *target) *ir.Expr {
	id, _ := l.enrol(k)
	return ir.Binary(ir.Eq, v.id(), ir.Long(id))
}

// isNilValue returns whether an interface, a function value or a map is nil.
func (l *lifter) isNilValue(v value, site *ir.Site) *ir.Expr {
	switch {
	case v.at != nil && l.knownAt(*v.at) != nil:
		return ir.Truth(l.knownAt(*v.at).target == nil)
	case v.at != nil:
		return l.param(v.at.host, plan.IsNil, ir.Bool).Var.Ref()
	case v.isStatic():
		return ir.Truth(v.fn != nil && v.fn.isNil)
	case len(v.parts) == 0:
		l.refuseType(site.Pos, v.t)
	case isMap(v.t):
		return ir.Binary(ir.Eq, v.num(), ir.Long(0))
	case len(v.parts) > 3: // the word itself, which can be read without knowing the targets
		return ir.Binary(ir.Eq, v.parts[3], ir.Long(0))
	}
	return ir.Binary(ir.Eq, v.id(), ir.Long(0))
}

const nilDereference = "invalid memory address or nil pointer dereference"

// callee returns the function to call for a function value.
func (l *lifter) callee(v value, site *ir.Site) *closure {
	if v = l.pin("f", l.settle(v)); v.fn != nil && !v.fn.isNil {
		return v.fn
	}
	l.require(ir.Negate(l.isNilValue(v, site)), site, nilDereference)
	return &closure{through: &v}
}

// resultsOf returns the types of a signature's results.
func resultsOf(sig types.Type) (list []types.Type) {
	for v := range sig.Underlying().(*types.Signature).Results().Variables() {
		list = append(list, v.Type())
	}
	return list
}

func (l *lifter) zeros(results []types.Type) value {
	var values []value
	for _, t := range results {
		values = append(values, l.zero(t))
	}
	return packed(values)
}

// packed returns the value of a call with some results; unpacked undoes that.
func packed(values []value) value {
	if len(values) == 1 {
		return values[0]
	}
	return value{fields: values}
}

func unpacked(v value) []value {
	if v.t == nil {
		return v.fields
	}
	return []value{v}
}

// applyDynamic calls a dynamic function value, or a method through an interface. Neither is nil.
func (l *lifter) applyDynamic(v value, method *types.Func, args []value, at ast.Expr) value {
	site, sig, name := l.at(at), v.t, ""
	if method != nil {
		found, _, _ := types.LookupFieldOrMethod(v.t, false, method.Pkg(), method.Name())
		sig, name = found.Type(), method.Name()
	}
	call := func(content value, args []value) value {
		if method == nil {
			return l.apply(content.fn, args, at)
		}
		return l.apply(l.dynamicMethod(content, method, site), args, at)
	}
	if v.dyn != nil {
		return call(*v.dyn, args)
	} else if v.isStatic() {
		return l.zeros(resultsOf(sig))
	}
	return l.dispatching(name+typeKey(sig.Underlying()), append([]value{v}, args...), resultsOf(sig), site, func(args []value) value {
		targets := l.possible(args[0])
		return l.merged(resultsOf(sig), func(give func(value)) {
			arm := func(i int) { l.arm(targets[i], func() { give(call(l.unboxed(args[0], targets[i], site), args[1:])) }) }
			if n := len(targets) - 1; n >= 0 {
				l.chain(n, func(i int) *ir.Expr { return l.holds(args[0], targets[i]) }, arm, func() { arm(n) })
			}
		})
	})
}

// dynamicMethod binds a method to what an interface holds.
func (l *lifter) dynamicMethod(content value, method *types.Func, site *ir.Site) *closure {
	found, path, _ := types.LookupFieldOrMethod(content.t, false, method.Pkg(), method.Name())
	if shapeOf(content.t) == pointerShape && len(path) == 1 && !hasPointerReceiver(found.(*types.Func)) && !l.isKernel {
		l.retry(ir.Negate(content.isNil()), site, "") // Go has a panic of its own for this
	}
	return l.method(holding(content), method, site)
}

// arm runs f for one target. An error in it only keeps that target out of the graph.
func (l *lifter) arm(k *target, f func()) {
	outer, errs := l.inArm, len(l.errs)
	l.inArm = k
	ok := l.try(f)
	if l.inArm = outer; l.exclude(k, l.errs[errs:]) {
		l.errs = l.errs[:errs]
	} else if !ok {
		panic(bailout{})
	}
}

// merged returns the values that one of some branches gives, or zeros.
func (l *lifter) merged(results []types.Type, branches func(give func(value))) value {
	var slots []slot
	for _, t := range results {
		slots = append(slots, l.newSlot(t))
	}
	branches(func(v value) {
		for i, result := range unpacked(v) {
			l.fill(&slots[i], result)
		}
	})
	values := make([]value, len(slots))
	for i := range slots {
		values[i] = l.content(&slots[i])
	}
	return packed(values)
}

// A slot is a variable that several branches assign, and that is read after all of them.
type slot struct {
	place
	cases []*target // or nil, as in a value
}

func (l *lifter) newSlot(t types.Type) slot {
	return slot{l.variable("r", t, nil, true, false), []*target{}}
}

func (l *lifter) fill(s *slot, v value) {
	if v = l.as(v, s.t); isDynamic(s.t) {
		if v = l.boxed(v); v.cases == nil {
			s.cases = nil
		}
		for _, k := range v.cases {
			if s.cases != nil && !slices.ContainsFunc(s.cases, func(o *target) bool { return o.key == k.key }) {
				s.cases = append(s.cases, k)
			}
		}
	}
	l.store(s.place, v)
}

func (l *lifter) content(s *slot) value {
	v := l.load(s.place)
	if isDynamic(s.t) {
		v.cases = s.cases
	}
	return v
}
