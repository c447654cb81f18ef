package interp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A Machine is what runs read and change. Several runs on one machine are the steps of a launch.
type Machine struct {
	Inputs map[*ir.Var]uint64
	// Regions has the memory of each global Mem.
	Regions map[*ir.Mem]Region
	// Tags is that of the ir.Func, for code whose pointers have not been resolved.
	Tags []*ir.Mem
	// Limit bounds the turns of all loops in one run. Zero stands for a hundred million.
	Limit int

	// Results has what each reduction holds. One that is missing starts from zeros.
	Results map[*ir.Reduction]*Result
	// Fault is the lowest that a Fault statement reported, or else the first Check that failed. A Check ends its work-item.
	Fault *plan.Fault
	// Prints has the ID and the words of each Print, in the order in which they ran.
	Prints [][]uint64

	clock
	program *Program
	regions []region // for each of the program's mems
	byTag   []int32  // indices in regions
	grid    Grid
	group   [3]int64
	left    int
}

// A Grid is the work-items of a run, dimension 0 first. A size of zero stands for one.
type Grid struct {
	Global, Local [3]int64
	// Backward runs the groups, and the work-items of each, last to first.
	Backward bool
}

// ErrEndless is the error of a run that passes its machine's Limit.
var ErrEndless = errors.New("the code does not end")

// A violation ends a run.
type violation struct{ error }

// An item is a work-item.
type item struct {
	local   [3]int64
	frame   []uint64
	next    int32
	private []*Memory // by index in the machine's regions
}

func (m *Machine) fail(it *item, s *ir.Stmt, format string, args ...any) {
	where := strings.TrimSpace(ir.Format([]*ir.Stmt{s}))
	if s.Site != nil {
		where += " (" + s.Site.Text + " at " + s.Site.Where + ")"
	}
	panic(violation{fmt.Errorf("%s, by work-item %v of group %v, in %s", fmt.Sprintf(format, args...), it.local, m.group, where)})
}

// Run runs p once for each work-item of g, and returns the first violation.
func (m *Machine) Run(p *Program, g Grid) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case violation:
			err = r.error
		default:
			panic(r)
		}
	}()
	var groups [3]int64
	for d := range groups {
		g.Global[d], g.Local[d] = max(g.Global[d], 1), max(g.Local[d], 1)
		if groups[d] = g.Global[d] / g.Local[d]; g.Global[d]%g.Local[d] != 0 {
			return fmt.Errorf("a grid of %v is not made of groups of %v", g.Global, g.Local)
		}
	}
	m.program, m.grid, m.left = p, g, cmp.Or(m.Limit, 100_000_000)
	frame := slices.Clone(p.frame)
	for _, in := range p.inputs {
		word, ok := m.Inputs[in.v]
		if !ok {
			return fmt.Errorf("nothing supplies %s", in.v.Name)
		}
		for lane := range width(in.v.Type) {
			frame[in.at+lane] = wrap(in.v.Type.Kind, word)
		}
	}
	m.bind()
	// Without barriers each work-item ends before the next starts, so one frame serves them all.
	items := []item{{frame: frame}}
	for p.barriers && int64(len(items)) < volume(g.Local) {
		items = append(items, item{frame: slices.Clone(frame)})
	}
	m.launch = m.now + 1
	for n := range volume(groups) {
		m.group = g.point(n, groups)
		m.runGroup(items)
	}
	return nil
}

func volume(box [3]int64) int64 { return box[0] * box[1] * box[2] }

// point returns the place in a box that runs nth.
func (g *Grid) point(n int64, box [3]int64) [3]int64 {
	if g.Backward {
		n = volume(box) - 1 - n
	}
	return [3]int64{n % box[0], n / box[0] % box[1], n / box[0] / box[1]}
}

func (m *Machine) runGroup(items []item) {
	m.groupStart, m.fenced, m.width = m.now+1, m.now+1, uint32(volume(m.grid.Local))
	for _, r := range m.regions {
		if r.mem.Space == ir.Local {
			r.forget()
		}
	}
	for first := true; ; first = false {
		m.phase = m.now + 1
		var agreed *instruction
		for n := range volume(m.grid.Local) {
			it := &items[min(n, int64(len(items)-1))]
			if first {
				it.local, it.next = m.grid.point(n, m.grid.Local), 0
			}
			m.now++
			if reached := m.resume(it); n == 0 {
				agreed = reached
			} else if reached != agreed {
				m.fail(it, cmp.Or(reached, agreed).stmt, "only part of a group reaches a barrier")
			}
		}
		if agreed == nil {
			return
		}
		if agreed.stmt.Manner != ir.LocalFence {
			m.fenced = m.now + 1
		}
	}
}

// resume runs a work-item up to a barrier, which it returns, or to its end.
func (m *Machine) resume(it *item) *instruction {
	code, frame := m.program.code, it.frame
	for at := it.next; int(at) < len(code); {
		in := &code[at]
		at++
		switch in.action {
		case doMove:
			for lane := range in.lanes {
				frame[in.to+lane] = frame[in.a+lane]
			}
		case doBinary:
			for lane := range in.lanes {
				frame[in.to+lane] = binary(in.op, in.from, frame[in.a+lane], frame[in.b+lane])
			}
		case doOther:
			m.evaluate(it, in)
		case doUnless:
			if frame[in.a] == 0 {
				at = in.target
			}
		case doBelow:
			if int64(frame[in.a]) >= int64(frame[in.b]) {
				at = in.target
			}
		case doNext:
			frame[in.a] += frame[in.b]
			fallthrough
		case doJump:
			if in.target < at {
				if m.left--; m.left < 0 {
					panic(violation{ErrEndless})
				}
			}
			at = in.target
		case doClaim:
			m.now++
		case doStmt:
			if !m.perform(it, in) {
				return nil
			}
		case doBarrier:
			it.next = at
			return in
		}
	}
	return nil
}

func (m *Machine) evaluate(it *item, in *instruction) {
	frame := it.frame
	to := frame[in.to:]
	switch d := in.target; in.op {
	case ir.Select:
		for lane := range in.lanes {
			if frame[in.a+lane] != 0 {
				to[lane] = frame[in.b+lane]
			} else {
				to[lane] = frame[in.c+lane]
			}
		}
	case ir.Call:
		for lane := range in.lanes {
			to[lane] = in.call(frame, lane)
		}
	case ir.Splat:
		for lane := range in.lanes {
			to[lane] = frame[in.a]
		}
	case ir.Ramp:
		for lane := range in.lanes {
			to[lane] = wrap(in.kind, frame[in.a]+uint64(lane)*frame[in.b])
		}
	case ir.AnyLane:
		to[0] = truth(slices.Contains(frame[in.a:in.a+in.lanes], 1))
	case ir.AllLanes:
		to[0] = truth(!slices.Contains(frame[in.a:in.a+in.lanes], 0))
	case ir.GlobalID:
		to[0] = uint64(m.group[d]*m.grid.Local[d] + it.local[d])
	case ir.LocalID:
		to[0] = uint64(it.local[d])
	case ir.GroupID:
		to[0] = uint64(m.group[d])
	case ir.GlobalSize:
		to[0] = uint64(m.grid.Global[d])
	case ir.LocalSize:
		to[0] = uint64(m.grid.Local[d])
	default:
		for lane := range in.lanes {
			to[lane] = unary(in.op, in.kind, in.from, frame[in.a+lane])
		}
	}
}

// perform runs a statement, and reports whether the work-item goes on.
func (m *Machine) perform(it *item, in *instruction) bool {
	word := func(arg int) int64 { return int64(it.frame[in.args[arg]]) }
	switch s := in.stmt; s.Do {
	case ir.Load, ir.Store, ir.Update, ir.Atomic:
		m.access(it, in)
	case ir.Alloc:
		m.allocate(it, in.target)
	case ir.Reduce:
		m.reduce(it, in)
	case ir.Check:
		if word(0) == 0 && m.Fault == nil {
			m.Fault = &plan.Fault{Check: s.ID, X: word(1), Y: word(2)}
		}
		return word(0) != 0
	case ir.Fault:
		if m.Fault == nil || word(0) < m.Fault.Iteration {
			m.Fault = &plan.Fault{Iteration: word(0), Check: s.ID, X: word(1), Y: word(2)}
		}
	case ir.Print:
		entry := []uint64{uint64(s.ID)}
		for _, r := range in.args {
			entry = append(entry, it.frame[r])
		}
		m.Prints = append(m.Prints, entry)
	default:
		m.fail(it, s, "the interpreter does not know this statement")
	}
	return true
}
