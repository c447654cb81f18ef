package draft

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/schedule"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// A Staged load is one that every iteration makes in each turn of an inner
// loop, at an offset that depends on that loop and on one loop of the grid. A
// copy can hold its values in the order in which blocks of iterations read them.
type Staged struct {
	Load, Loop *ir.Stmt
	Axis       int
	Offset     *ir.Expr // in terms of inputs and the two counters
	Lo, Hi     *ir.Expr // of Loop, in terms of inputs
	Turns      *analysis.Node
	AlongLoop  bool // neighbouring turns of Loop read neighbouring elements
	Copy       *ir.Mem
}

// At returns the load's offset for values of the two counters.
func (s *Staged) At(d Draft, v, k *ir.Expr) *ir.Expr {
	return s.Offset.Replace(map[*ir.Var]*ir.Expr{d.Grid[s.Axis].Var: v, s.Loop.Var: k})
}

// Staging says what staging takes, for notes and errors.
const Staging = "that takes an iteration without checks, and a read in every turn of one inner loop whose index depends on that loop and one parallel loop"

// Operands returns the names of the operands that some loads read.
func Operands(all []Staged) (names []string) {
	for _, s := range all {
		if name := schedule.Word(s.Load.Mem.Name); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Packed returns the names in //nu:pack, or nil.
func (d Draft) Packed() (names []string) {
	for _, m := range d.Grid[0].Info.Pack {
		names = append(names, schedule.Word(m.Name))
	}
	return names
}

// ToStage returns the loads that the schedule's Pack names, or an error if one of its operands has none.
func (d Draft) ToStage() ([]Staged, error) {
	all := d.Stageable(d.Schedule.Pack)
	a, _ := d.Analyze()
	for _, name := range d.Schedule.Pack {
		if !slices.Contains(Operands(all), name) || !Repeatable(a, d.Body) {
			return nil, fmt.Errorf("%s cannot be packed: %s", name, Staging)
		}
	}
	return all, nil
}

// Stageable returns the loads that can be staged: those of the named operands or, with no names, all that other iterations read too.
func (d Draft) Stageable(named []string) (found []Staged) {
	if !d.Test || named == nil && len(d.Grid) < 2 {
		return nil
	}
	a, loops := d.Analyze()
	written := ir.Written(d.Body)
	for _, x := range a.Accesses {
		if x.Do != ir.Load || x.Mem.Operand == nil || written[x.Mem] || named != nil && !slices.Contains(named, schedule.Word(x.Mem.Name)) ||
			!x.Certain || len(x.Loops) != len(loops)+1 || !a.FromIndices(x.Args[0]) {
			continue
		}
		s := Staged{Load: x.Stmt, Loop: x.Loops[len(loops)], Offset: a.Expand(x.Args[0])}
		along := slices.DeleteFunc(slices.Clone(loops), func(l *ir.Stmt) bool { return !a.VariesWith(x.Args[0], l) })
		if len(along) != 1 || !a.VariesWith(x.Args[0], s.Loop) || !a.Rectangular(s.Loop) || !a.Trips(s.Loop).Tame() ||
			!slices.Contains(d.Body, s.Loop) || s.Loop.Info == nil || s.Loop.Info.Dmine > 1 {
			continue
		}
		stride, _ := a.Stride(x.Args[0], s.Loop)
		s.Axis, s.Turns, s.AlongLoop = slices.Index(loops, along[0]), a.Trips(s.Loop), stride != 0 && max(stride, -stride) <= 64
		if s.Lo, s.Hi = a.Expand(s.Loop.Args[0]), a.Expand(s.Loop.Args[1]); s.Offset != nil && s.Lo != nil && s.Hi != nil {
			found = append(found, s)
		}
	}
	const most = 8
	return found[:min(len(found), most)]
}

// Redirect makes each staged load read from its copy.
func (d Draft) Redirect(all []Staged, offset func(s *Staged) *ir.Expr) Draft {
	d.Staged = all
	d.Distinct = d.Distinct || len(all) > 0
	d.Body = simplify.Dead(ir.Descend(d.Body, func(b *ir.Builder, x *ir.Stmt) bool {
		i := slices.IndexFunc(all, func(s Staged) bool { return s.Load == x })
		if i >= 0 {
			b.Add(&ir.Stmt{Do: ir.Load, Var: x.Var, Mem: all[i].Copy, Args: []*ir.Expr{ir.Times(offset(&all[i]), ir.Long(x.Moved().Size()))}})
		}
		return i >= 0
	}))
	return d
}
