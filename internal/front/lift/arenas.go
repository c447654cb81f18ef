package lift

import (
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// Memory whose size, or number of copies, is known only at run time comes from an arena: private memory
// of a fixed size for each place in the source, and a variable that says how much of it is in use. It is given
// back whenever no pointer to it can be left. A check that is marked Retry fails if it runs out, and the
// launch is repeated by a second instance with all the room that there is, and after that by the original loop.

const (
	allRoom    = 224 << 10 // for the arenas and stacks of an iteration, with its other arrays
	littleRoom = 2 << 10   // for each arena, at first
	littleDeep = 64        // calls in progress, at first
)

// An arena is a Mem, with the bytes that are in use and an input that stands for its size.
type arena struct {
	mem       *ir.Mem
	top, room *ir.Var
	least     int64
}

// retry adds a check that hands the launch back if it fails. why is for the user, unless Go is about to panic.
func (l *lifter) retry(cond *ir.Expr, site *ir.Site, why string) {
	if l.isKernel && !cond.Is(1) {
		l.failAt(site, "a kernel cannot be run again, as this may need: it has no recursion, append, make of a run-time size or unchecked assertion",
			"use arrays of a constant size, loops, and v, ok := x.(T)")
	}
	l.check(cond, site, plan.Check{Text: why, Explicit: why != "", Retry: true}, ir.Long(0), ir.Long(0))
}

// reserve returns room for n values of type t, not yet initialised.
func (l *lifter) reserve(name string, t types.Type, n *ir.Expr) place {
	a := &arena{mem: &ir.Mem{Name: name}, top: ir.NewMutable(name+"Used", ir.Scalar(ir.I64)), room: ir.NewInput("room", ir.I64), least: littleRoom}
	if count, ok := n.Int(); ok && count >= 0 && count < allRoom {
		a.least = max(min(littleDeep*count*sizeOf(t), 4*littleRoom), count*sizeOf(t))
	} else {
		l.unbounded = true
	}
	site, size := l.site(l.current, name), ir.Long(sizeOf(t))
	*l.allocs = append(*l.allocs, &ir.Stmt{Do: ir.Alloc, Mem: a.mem, Site: site})
	l.arenaOf[a.mem], l.cramped = a, true
	p := l.newMem(a.mem, t)
	p.offset, n = l.Let("at", a.top.Ref()), l.Let("n", n)
	most := ir.Binary(ir.Div, ir.Minus(a.room.Ref(), p.offset), ir.Long(max(sizeOf(t), 1)))
	l.retry(ir.Both(ir.Binary(ir.Le, ir.Long(0), n), ir.Binary(ir.Le, n, most)), site, "an iteration needs more memory than it can be given")
	l.Assign(a.top, ir.Plus(p.offset, ir.Times(n, size)))
	return p
}

// placeArenas declares each arena where it is empty again, and gives back what calls of a recursion have taken.
func (l *lifter) placeArenas(lives []*life) {
	declare, release := map[*ir.LoopInfo][]*ir.Stmt{}, map[*ir.LoopInfo][]*arena{}
	var outermost []*ir.Stmt
	for _, f := range lives {
		a := l.arenaOf[f.decl.Mem]
		if a == nil {
			continue
		}
		decls := []*ir.Stmt{f.decl, {Do: ir.Decl, Var: a.top, Args: one(ir.Long(0))}}
		level := min(f.needed, l.firstRecursion(f.loops))
		for level > 0 && f.loops[level-1].Info == nil { // such a loop cannot be found again
			level--
		}
		if level == 0 {
			outermost = append(outermost, decls...)
		} else {
			declare[f.loops[level-1].Info] = append(declare[f.loops[level-1].Info], decls...)
		}
		for _, loop := range f.loops[level:f.needed] {
			if loop.Info != nil {
				release[loop.Info] = append(release[loop.Info], a)
			}
		}
	}
	l.Func.Body = append(outermost, ir.Rewrite(l.Func.Body, func(b *ir.Builder, s *ir.Stmt) {
		switch {
		case s.Do == ir.Alloc && l.arenaOf[s.Mem] != nil:
		case s.IsLoop() && s.Info != nil:
			b.Add(l.releasing(b, s.WithBody(slices.Concat(declare[s.Info], s.Body)), release[s.Info]))
		default:
			b.Add(s)
		}
	})...)
}

// releasing returns a loop whose every iteration, or call, leaves some arenas as it found them.
func (l *lifter) releasing(before *ir.Builder, loop *ir.Stmt, arenas []*arena) *ir.Stmt {
	for _, a := range arenas {
		var first, last ir.Builder
		n := len(loop.Body)
		if l.recursionOf[loop.Info] == nil {
			first.Assign(a.top, before.Let("mark", a.top.Ref()))
		} else {
			n--
			last.Assign(a.top, first.Let("mark", a.top.Ref()))
		}
		loop = loop.WithBody(slices.Concat(first.List, loop.Body[:n], last.List, loop.Body[n:]))
	}
	return loop
}

// shareRoom gives the arenas and stacks their sizes.
func (l *lifter) shareRoom() {
	if !l.cramped {
		return
	}
	// What holds pointers has a shadow for their tags.
	weight := func(m *ir.Mem) int64 {
		if t := l.memTypes[m]; t != nil && source.HasPointers(t) || l.stacks[m] == ir.Tag {
			return 2
		}
		return 1
	}
	left, shares, frame := int64(allRoom), int64(0), int64(0)
	_, mems := ir.Declared(l.Func.Body)
	for m := range mems {
		if k, isStack := l.stacks[m]; isStack {
			frame += k.Size() * weight(m)
		} else if l.arenaOf[m] != nil {
			shares += weight(m)
		} else {
			left -= m.Size * weight(m)
		}
	}
	depth, sizes := int64(littleDeep), map[*ir.Var]*ir.Expr{}
	if left = max(left, littleRoom); frame > 0 {
		most := max(left/(1+min(shares, 1))/frame, 1)
		if depth, left = min(depth, most), left-most*frame; l.roomy {
			depth = most
		}
	}
	for m := range mems {
		if k, isStack := l.stacks[m]; isStack {
			m.Size = depth * k.Size()
		} else if a := l.arenaOf[m]; a != nil {
			if m.Size = max(left/shares&^7, 8); !l.roomy {
				m.Size = min(m.Size, max(roundUp(a.least, 8), 8))
			}
			sizes[a.room] = ir.Long(m.Size)
		}
	}
	sizes[l.depthLimit] = ir.Long(depth)
	l.Func.Body = ir.Rewrite(l.Func.Body, func(b *ir.Builder, s *ir.Stmt) { b.Add(s.Map(func(e *ir.Expr) *ir.Expr { return e.Replace(sizes) })) })
	if l.roomiest = l.roomy; l.roomy {
		l.Notes = append(l.Notes, "once an iteration has run out of memory or stack:")
	}
}
