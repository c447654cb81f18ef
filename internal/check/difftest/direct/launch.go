package direct

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/ir/interp"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/pass"
)

// An executable is a stage, ready to be launched in the interpreter as the runtime would launch it on a device.
type executable struct {
	*subject
	stage pass.Program
	// variant has the stage's nodes, numbered. Without Uses, a launch may touch all of each operand.
	variant plan.Variant
	kernels []*interp.Program
	words   map[*ir.Var]plan.Node
	checks  bool // some are not yet lowered
	open    bool // it cannot run until a later pass defines an input or fills some memory
}

func (s *subject) compile(p pass.Program, uses map[*ir.Mem]analysis.Footprint, trips []*analysis.Node) *executable {
	c := analysis.Compiler{Param: func(param *ir.Param) int { return slices.Index(s.Params, param) }}
	x := &executable{subject: s, stage: p, open: p.Pending, words: map[*ir.Var]plan.Node{}}
	v := &x.variant
	v.Distinct, v.Trips, v.Records = p.Distinct, c.Nodes(trips), c.Node(p.Records.Size)
	for _, r := range p.Require {
		v.Require = append(v.Require, plan.Requirement{Node: c.Node(r.Node)})
	}
	for _, m := range s.Operands {
		if u := uses[m]; uses != nil {
			v.Uses = append(v.Uses, plan.Use{Read: c.Node(u.Read), Write: c.Node(u.Write), Dense: c.Node(u.Dense), Strides: c.Nodes(u.Strides), Rest: c.Node(u.Rest)})
		}
	}
	for _, b := range p.Scratch {
		v.Scratch = append(v.Scratch, c.Node(b.Size))
	}
	for _, step := range p.Steps {
		kernel, global := interp.Compile(step.Body), c.Nodes(step.Global)
		for _, input := range kernel.Inputs() {
			if n := s.graph.Input(input); n != nil {
				x.words[input] = c.Node(n)
			} else if input != s.HeaderOnly && !slices.ContainsFunc(s.Params, func(p *ir.Param) bool { return p.Var == input }) {
				x.open = true
			}
		}
		x.kernels, v.Steps = append(x.kernels, kernel), append(v.Steps, plan.Step{Global: global})
		x.checks = x.checks || ir.Does(step.Body, ir.Check)
	}
	v.Program = c.Program
	return x
}

// A setting is what the device and the runtime decide about a launch.
type setting struct {
	Units, Pieces int64
	Halvings      int // of a group whose size is not fixed
	Backward      bool
}

func drawSetting(r *rand.Rand, s *sample) setting {
	return setting{Units: 1 + r.Int64N(3), Pieces: min(max(r.Int64N(8)-4, 1), s.trips), Halvings: max(r.IntN(10)-4, 0), Backward: r.IntN(2) == 0}
}

// evaluate returns the values of the nodes, for one of the pieces into which a loop is cut.
func (x *executable) evaluate(s *sample, how setting, piece int64) []plan.Interval {
	first, end := s.trips*piece/how.Pieces, s.trips*(piece+1)/how.Pieces
	vals := make([]plan.Interval, len(x.variant.Program)+1)
	x.variant.Program.Eval(vals, &plan.Inputs{Params: s.params, First: first, Count: end - first, Units: how.Units})
	return vals
}

// region returns the bytes of the kth operand that a launch may touch.
func (x *executable) region(s *sample, vals []plan.Interval, k int, arena *interp.Memory) interp.Region {
	m := x.Operands[k]
	r := arena.Region(s.extents[m].start, s.extents[m].size)
	if x.variant.Uses != nil && m.Table == nil {
		u := x.variant.Uses[k]
		r.Write = r.Write.Meet(vals[u.Write])
		r.Read = r.Read.Meet(vals[u.Read]).Hull(r.Write)
	}
	return r
}

// applies reports whether the runtime would let x run a sample, whole and in pieces.
func (x *executable) applies(s *sample, how setting) bool {
	whole := how
	whole.Pieces = 1
	ok := x.allows(s, x.evaluate(s, whole, 0))
	for piece := int64(0); ok && how.Pieces > 1 && piece < how.Pieces; piece++ {
		ok = x.allows(s, x.evaluate(s, how, piece))
	}
	return ok
}

func (x *executable) allows(s *sample, vals []plan.Interval) bool {
	if slices.ContainsFunc(x.variant.Require, func(r plan.Requirement) bool { return !vals[r.Node].Holds() }) {
		return false
	}
	for a, m := range x.Operands {
		for b, other := range x.Operands[:a] {
			if m.Table != nil || other.Table != nil { // the harness gives rows no second name
				continue
			}
			p, q := x.region(s, vals, a, nil), x.region(s, vals, b, nil)
			distance := q.Start - p.Start
			meet := func(u, v plan.Interval) bool {
				return !u.Meet(plan.Interval{Lo: v.Lo + distance, Hi: v.Hi + distance}).IsEmpty()
			}
			if (meet(p.Write, q.Read) || meet(p.Read, q.Write)) && (len(x.Guesses) > 0 || !x.variant.Harmless(vals, a, b, distance)) {
				return false
			}
		}
	}
	return true
}

func size(vals []plan.Interval, n plan.Node) int64 {
	if vals[n].IsEmpty() {
		return 0
	}
	return max(vals[n].Hi, 0)
}

// launch runs a sample. Its outcome's arena is valid until the subject's next launch.
func (x *executable) launch(s *sample, how setting) (outcome, error) {
	x.arena.Reset(s.arena)
	state := append(s.initial(), make([]uint64, lower.RecordWords(x.Func))...)[:lower.RecordWords(x.Func)]
	m := &interp.Machine{Inputs: map[*ir.Var]uint64{x.HeaderOnly: 0}, Regions: map[*ir.Mem]interp.Region{}, Tags: x.Tags, Results: map[*ir.Reduction]*interp.Result{}}
	for i, p := range x.Params {
		m.Inputs[p.Var] = s.params[i]
	}
	at := 0
	for _, r := range x.Reductions {
		m.Results[r] = &interp.Result{Words: state[at:][:len(r.Targets)]}
		at += len(r.Targets)
	}
	for piece := int64(0); piece < how.Pieces && m.Fault == nil; piece++ {
		// Until checks are lowered, one that fails ends a whole work-item, and what follows means nothing.
		if err := x.launchPiece(m, s, how, x.evaluate(s, how, piece), state); err != nil && (!x.checks || m.Fault == nil) {
			return outcome{}, err
		}
	}
	if f := m.Fault; f != nil {
		return outcome{panic: x.Checks[f.Check].Message(f.X, f.Y)}, nil
	}
	return outcome{arena: x.arena.Bytes, results: state[:at]}, nil
}

func (x *executable) launchPiece(m *interp.Machine, s *sample, how setting, vals []plan.Interval, state []uint64) error {
	for v, n := range x.words {
		if !vals[n].IsPoint() && !vals[n].IsEmpty() {
			return fmt.Errorf("the word %s is not one number, but %v", v.Name, vals[n])
		}
		m.Inputs[v] = uint64(vals[n].Lo)
	}
	for k, mem := range x.Operands {
		m.Regions[mem] = x.region(s, vals, k, &x.arena)
	}
	undefined := func(size int64) interp.Region {
		return (&interp.Memory{Bytes: make([]byte, size), Undefined: true}).Region(0, size)
	}
	for i, b := range x.stage.Scratch {
		m.Regions[b.Mem] = undefined(size(vals, x.variant.Scratch[i]))
	}
	records := undefined(8 * int64(len(state)) * size(vals, x.variant.Records))
	m.Regions[x.stage.Records.Mem] = records
	for i, kernel := range x.kernels {
		if grid, ok := x.grid(i, how, vals); ok {
			if err := m.Run(kernel, grid); err != nil {
				return err
			}
		}
	}
	if m.Fault != nil {
		return nil
	}
	for k, u := range x.variant.Uses {
		r := m.Regions[x.Operands[k]]
		for at := r.Write.Lo; u.Dense != 0 && vals[u.Dense].Holds() && x.Operands[k].Table == nil && at <= r.Write.Hi; at++ {
			if !r.Written(r.Start + at) {
				return fmt.Errorf("byte %d of %s would be lost: it is neither uploaded nor written", at, x.Operands[k].Name)
			}
		}
	}
	for at := range int64(len(records.Bytes)) {
		if !records.Written(at) {
			return fmt.Errorf("byte %d of the records is not written", at)
		}
	}
	for record := range slices.Chunk(records.Bytes, max(8*len(state), 1)) {
		x.merge(state, record)
	}
	return nil
}

// grid returns the work-items of a step, or false if it has none.
func (x *executable) grid(i int, how setting, vals []plan.Interval) (interp.Grid, bool) {
	g, step := interp.Grid{Backward: how.Backward}, x.stage.Steps[i]
	for d, n := range x.variant.Steps[i].Global {
		local := int64(1)
		if d < len(step.Local) {
			local = int64(step.Local[d])
		}
		items, planned := size(vals, n), local
		if !step.Fixed {
			local = max(local>>how.Halvings, 1)
		}
		if x.stage.Records.Mem != nil { // each group writes a record, so their number stays
			items = items / planned * local
		}
		if g.Global[d], g.Local[d] = (items+local-1)/local*local, local; g.Global[d] == 0 {
			return g, false
		}
	}
	return g, true
}

// merge folds a record into a state.
func (s *subject) merge(state []uint64, record []byte) {
	m := interp.Machine{Regions: map[*ir.Mem]interp.Region{}}
	for i, bytes := range [][]byte{bytesOf(reflect.ValueOf(state)), record} {
		m.Regions[s.merging.Buffers[i]] = (&interp.Memory{Bytes: bytes}).Region(0, int64(len(bytes)))
	}
	if err := m.Run(s.merger, interp.Grid{}); err != nil {
		panic(err)
	}
}
