package lift

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
)

// A result is how the call in progress returns.
type result struct {
	sig   *types.Signature
	label *ir.Label
	depth int // of the function's own statements
	// The values of the only return, at the function's end; or else variables that each return assigns.
	direct []value
	slots  []slot
	decls  []*ir.Stmt
	allocs *[]*ir.Stmt
}

// inline lifts a call, in the new frame f.
func (l *lifter) inline(f *frame, name string, sig *types.Signature, body *ast.BlockStmt, args []value, pos token.Pos) value {
	// Another closure of the same literal is another function, and so is another instance of a generic one.
	// With other functions among its arguments, a function may well be in progress twice without recursion.
	const deepest = 16
	again := slices.ContainsFunc(l.calls[min(l.sinceDispatch, len(l.calls)):], func(c call) bool {
		return c.body == body && c.frame.parent == f.parent && maps.EqualFunc(c.frame.types, f.types, sameType) &&
			(len(l.calls) > deepest || slices.EqualFunc(c.args, args, sameCode))
	})
	if len(l.calls) >= maxCallDepth {
		l.fail(pos, fmt.Sprintf("calls are nested over %d deep", maxCallDepth), "flatten them")
	}
	caller, calls, current, site := l.frame, l.calls, l.current, l.site(pos, name)
	l.frame, l.calls = f, append(slices.Clip(l.calls), call{diag.Call{Pos: pos, Name: name}, body, f, args})
	var v value
	if key := (activation{body, instanceKey(f)}); !again && l.heads[key] == nil || l.isOther(key, f) {
		v = l.activate(sig, body, args)
	} else {
		v = l.recurrent(key, again, args, resultsOf(l.concrete(sig)), site, func(args []value) value {
			l.recursions[len(l.recursions)-1].frame = f
			return l.activate(sig, body, args)
		})
	}
	l.frame, l.calls, l.current = caller, calls, current
	return v
}

// An activation names a function that calls itself, in a way that lasts from run to run.
type activation struct {
	body  *ast.BlockStmt
	types string
}

func instanceKey(f *frame) (key string) {
	for _, param := range sortedParams(f.types) {
		key += typeKey(f.types[param])
	}
	return key
}

// isOther reports whether a recursion with this key is in progress for another closure than f's.
func (l *lifter) isOther(key activation, f *frame) bool {
	return slices.ContainsFunc(l.recursions, func(r *recursion) bool { return r.key == key && r.frame.parent != f.parent })
}

// activate runs a function's body in the current frame.
func (l *lifter) activate(sig *types.Signature, body *ast.BlockStmt, args []value) value {
	if sig.Recv() != nil {
		l.declare(sig.Recv(), &args[0])
		args = args[1:]
	}
	for i := range args {
		l.declare(sig.Params().At(i), &args[i])
	}
	for v := range sig.Results().Variables() {
		l.declare(v, nil)
	}
	r := &result{sig: sig, label: l.label("ret"), depth: l.depth, allocs: l.allocs}
	l.frame.result = r
	list := l.Nested(func() { l.stmts(body.List) })
	values := r.direct
	if r.slots == nil {
		l.Add(list...)
	} else {
		l.Add(r.decls...)
		l.Add(&ir.Stmt{Do: ir.Block, Label: r.label, Body: list})
		for i := range r.slots {
			values = append(values, l.content(&r.slots[i]))
		}
	}
	for i := len(values); i < sig.Results().Len(); i++ { // the function never returns
		values = append(values, l.zero(l.concrete(sig.Results().At(i).Type())))
	}
	return packed(values)
}

func (l *lifter) returning(s *ast.ReturnStmt) {
	r := l.frame.result
	if r == nil {
		l.fail(s.Pos(), "return would leave the parallel loop, whose iterations have no order",
			"set a flag such as found = true, or keep the first index with at = min(at, i)")
	}
	l.hoist(s.Results...)
	values := append([]value{}, l.values(s.Results)...)
	for i := range r.sig.Results().Len() {
		v := r.sig.Results().At(i)
		t := l.concrete(v.Type())
		if p, named := l.frame.vars[v]; named && len(s.Results) == 0 {
			values = append(values, l.load(p))
		} else if len(s.Results) == 0 {
			values = append(values, l.zero(t))
		}
		values[i] = l.as(values[i], t)
	}
	if r.slots == nil && l.depth == r.depth {
		r.direct = values
		for i, v := range values { // a pointer or a function literal that outlives the call sees a named result change
			if p, named := l.frame.vars[r.sig.Results().At(i)]; named && (p.held == nil || !source.HasPointers(v.t)) {
				l.store(p, v)
			}
		}
		return
	}
	if r.slots == nil {
		inner := l.allocs
		r.slots, l.allocs = []slot{}, r.allocs
		r.decls = l.Nested(func() {
			for i, v := range values {
				// An iterator that is told to stop may still change a named result.
				if p, named := l.frame.vars[r.sig.Results().At(i)]; named {
					r.slots = append(r.slots, slot{place: p})
				} else {
					r.slots = append(r.slots, l.newSlot(v.t))
				}
			}
		})
		l.allocs = inner
	}
	for i, v := range values {
		l.fill(&r.slots[i], v)
	}
	l.exit(r.label)
}
