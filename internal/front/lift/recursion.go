package lift

import (
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A function that calls itself, or a call through an interface that leads back to itself, is lifted once, as the
// body of a Loop. Arguments and results pass through variables around it, and a Barrier with an ID stands
// for each call, until stack.go has made that a real loop. An argument that no call changes stays what it is.

// A recursion is such a loop.
type recursion struct {
	key     any
	id      int
	frame   *frame  // of the first call, if it is of a function
	first   []value // the arguments from outside
	varying map[int]bool
	params  map[int]value // the variables for those that vary
	results []place
}

// recurrent lifts body, which may come back here with the same key. again says that it has.
func (l *lifter) recurrent(key any, again bool, args []value, results []types.Type, site *ir.Site, body func([]value) value) value {
	if slices.ContainsFunc(args, func(v value) bool { return v.broken }) && (again || l.heads[key] != nil) {
		panic(bailout{})
	}
	if i := slices.IndexFunc(l.recursions, func(r *recursion) bool { return r.key == key }); i >= 0 {
		return l.recur(l.recursions[i], args, site)
	}
	if again {
		l.Nested(func() { l.retry(ir.Truth(false), site, "") }) // which a kernel refuses
		l.heads[key], l.again = map[int]bool{}, true
		return l.zeros(results)
	} else if l.heads[key] == nil {
		return body(args)
	}
	r := &recursion{key: key, id: len(l.recursionOf) + 1, varying: cloned(l.heads[key]), params: map[int]value{}}
	for i, arg := range args {
		if r.first = append(r.first, l.pin("arg", arg)); r.varying[i] {
			r.params[i] = l.dynamic(r.first[i]).mapParts(func(e *ir.Expr) *ir.Expr {
				v := l.Decl("arg", e)
				l.passing[v] = true
				return v.Ref()
			})
		}
	}
	for _, t := range results {
		r.results = append(r.results, l.variable("result", t, nil, true, false))
	}
	info, outer := &ir.LoopInfo{Site: &ir.Site{Pos: site.Pos, Where: site.Where, Text: "calls", Calls: site.Calls}}, l.recursions
	l.recursionOf[info], l.recursions, l.cramped = r, append(slices.Clip(outer), r), true
	defer func() { l.recursions = outer }()
	l.block("returned", func(done *ir.Label) {
		l.Add(&ir.Stmt{Do: ir.Loop, Info: info, Body: append(l.scope(func() {
			args := slices.Clone(r.first)
			for i := range args {
				if r.varying[i] {
					args[i] = l.load(holding(r.params[i]))
				}
			}
			for i, v := range unpacked(body(args)) {
				l.store(r.results[i], v)
			}
		}), &ir.Stmt{Do: ir.Exit, Label: done})})
	})
	return l.resultsIn(r)
}

func (l *lifter) resultsIn(r *recursion) value {
	var values []value
	for _, p := range r.results {
		values = append(values, l.load(p))
	}
	return packed(values)
}

func (l *lifter) recur(r *recursion, args []value, site *ir.Site) value {
	for i, arg := range args {
		if r.varying[i] {
			variables := r.params[i].flat()
			for k, e := range l.dynamic(arg).flat() {
				l.Assign(variables[k].Var, e)
			}
		} else if !sameValue(arg, r.first[i]) {
			l.heads[r.key][i], l.again = true, true
		}
	}
	l.Add(&ir.Stmt{Do: ir.Barrier, ID: r.id, Site: site})
	return l.resultsIn(r)
}

func sameValue(a, b value) bool {
	switch {
	case (a.host == nil) != (b.host == nil), (a.at == nil) != (b.at == nil), (a.dyn == nil) != (b.dyn == nil):
		return false
	case a.host != nil && a.host.key() != b.host.key(), a.at != nil && a.at.host.key() != b.at.host.key():
		return false
	case a.dyn != nil && (!sameType(a.dyn.t, b.dyn.t) || !sameValue(*a.dyn, *b.dyn)):
		return false
	}
	return sameClosure(a.fn, b.fn) && slices.EqualFunc(a.parts, b.parts, ir.Same) && slices.EqualFunc(a.fields, b.fields, sameValue)
}

func sameClosure(a, b *closure) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.native != nil || b.native != nil || a.through != nil || b.through != nil || (a.receiver == nil) != (b.receiver == nil):
		return false
	}
	return a.lit == b.lit && a.frame == b.frame && a.fn == b.fn && a.isNil == b.isNil && slices.EqualFunc(a.typeArgs, b.typeArgs, sameType) &&
		(a.receiver == nil || sameValue(*a.receiver, *b.receiver))
}

// dispatching is recurrent, for a call that branches on its target.
func (l *lifter) dispatching(key string, args []value, results []types.Type, site *ir.Site, body func([]value) value) value {
	return l.recurrent(key, slices.Contains(l.dispatches, key), args, results, site, func(args []value) value {
		outer, since := l.dispatches, l.sinceDispatch
		l.dispatches, l.sinceDispatch = append(slices.Clip(outer), key), len(l.calls)
		defer func() { l.dispatches, l.sinceDispatch = outer, since }()
		return body(args)
	})
}

// firstRecursion returns the index of the first of some loops that is a recursion, or their number.
func (l *lifter) firstRecursion(loops []*ir.Stmt) int {
	if i := slices.IndexFunc(loops, func(s *ir.Stmt) bool { return l.recursionOf[s.Info] != nil }); i >= 0 {
		return i
	}
	return len(loops)
}
