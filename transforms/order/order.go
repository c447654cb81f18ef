// Package order turns a loop whose order matters into ordinary loops, its phases, as plan.Order describes them.
//
// What iterations hand on is a running value (running.go) or an array of them (buckets.go). If what they do to it has
// a form (form.go), a slice of the iteration (slice.go) can find each tile's total without knowing where the tile
// starts. Sweeps over the totals then give the starts (starts.go), and the tiles are independent (passes.go, phases.go).
// A value that depends on others waits for their starts (levels.go), and costly work is done only once (kept.go).
package order

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// A Loop is a marked loop, as it is to run.
type Loop struct {
	// Phases is empty if the function has become an ordinary loop, or was one. It may have a phase twice.
	Phases    []*Phase
	TileBytes int64
	KeptBytes int64
	Appended  []*ir.Mem
	Buckets   []Buckets
	// Notes name the forms that were found.
	Notes   []string
	Trusted []analysis.Trust
}

// Buckets is plan.Buckets.
type Buckets struct {
	Len   *ir.Expr
	Bytes int64
}

type splitter struct {
	Loop
	f    *ir.Func
	g    *analysis.Graph
	loop *ir.Stmt // its header
	body []*ir.Stmt
	errs diag.List

	running []*running
	buckets []*buckets
	kept    []kept
	strict  bool // fma and fastmath do not apply

	// What the phases have besides the function's own, from the plan.Progress at root.
	root              int
	params            []*ir.Param
	operands          []*ir.Mem
	from, size, tiles *ir.Expr
	totals            *ir.Mem
}

// Split looks at a normalized marked loop, and may change it. root is the number that the phases give their plan.Progress.
func Split(f *ir.Func, root int) (*Loop, diag.List) {
	s := &splitter{f: f, g: analysis.NewGraph(f), root: root}
	if len(f.Body) > 0 {
		s.loop, s.body = f.Body[0].WithBody(nil), f.Body[0].Body
	}
	s.findRunning()
	leaves, rewrites := ir.Contains(s.body, s.leaves), prove.Rewrites(s.body)
	if len(s.running) == 0 && !leaves && !rewrites {
		return &s.Loop, nil
	}
	s.from, s.size, s.tiles = s.progress("From").Var.Ref(), s.progress("Size").Var.Ref(), s.progress("Tiles").Var.Ref()
	handsOn := len(s.running) > 0
	for again := true; again; {
		i := slices.IndexFunc(s.running, func(r *running) bool { return s.asReduction(r) || s.asOffset(r) })
		if again = i >= 0; again {
			s.running = slices.Delete(s.running, i, i+1)
		}
	}
	for rewrites && s.findRecurrence() {
	}
	if rewrites {
		s.findBuckets(handsOn || leaves)
	}
	if len(s.running)+len(s.buckets) == 0 && !leaves {
		if handsOn {
			f.Body = []*ir.Stmt{s.loop.WithBody(simplify.List(substitute(s.body, s.from.Var, ir.Long(0))))}
		}
		return &s.Loop, nil
	}
	if len(s.buckets) == 0 {
		s.body = simplify.List(forward(s.analyze(s.body), s.body, nil))
	}
	s.body = inOrder(s.body)
	s.settleRunning()
	s.settleLists()
	s.settleLevels()
	ir.Walk(s.body, func(x *ir.Stmt) {
		if s.leaves(x) {
			s.note("the loop may end at %s; the host runs the first iteration that gets there", x.Site.Where)
		}
	})
	if len(s.errs) == 0 {
		s.addPhases()
	}
	if len(s.errs) > 0 && !handsOn && !leaves { // it is judged as any other loop, on the user's word
		return &Loop{}, nil
	}
	return &s.Loop, s.errs
}

func (s *splitter) leaves(x *ir.Stmt) bool { return x.Do == ir.Check && s.f.Leaves[x.ID] }

func (s *splitter) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.Notes, text) {
		s.Notes = append(s.Notes, text)
	}
}

// analyze looks at an iteration within the marked loop.
func (s *splitter) analyze(body []*ir.Stmt) *analysis.Analysis {
	return analysis.Analyze(s.g, []*ir.Stmt{s.loop.WithBody(body)})
}

// inOrder takes back the word that a directive on the marked loop has given for the loops in it.
func inOrder(list []*ir.Stmt) []*ir.Stmt {
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.Info != nil && (s.Info.Declared || s.Info.InMarkedNest) {
			s = s.Copy()
			s.Info = &ir.LoopInfo{Site: s.Info.Site}
		}
		b.Add(s)
	})
}

func (s *splitter) path(field string, index []int) plan.Path {
	p := plan.Path{Root: s.root, Steps: []string{field}}
	for _, i := range index {
		p.Steps = append(p.Steps, strconv.Itoa(i))
	}
	return p
}

// progress returns a new param for a number in the plan.Progress.
func (s *splitter) progress(field string, index ...int) *ir.Param {
	p := &ir.Param{Param: plan.Param{Name: "nu" + field, Path: s.path(field, index), Type: "int64"}, Var: ir.NewInput("nu"+field, ir.I64)}
	s.params = append(s.params, p)
	return p
}

// scratch returns a new operand for some bytes in the plan.Progress.
func (s *splitter) scratch(name, field string, index ...int) *ir.Mem {
	length := s.progress(field, index...)
	length.Part, length.Type = plan.Len, ""
	m := &ir.Mem{Name: name, Space: ir.Global, Stride: 1, Len: length.Var.Ref(), Fields: []plan.Field{{Count: 1, Type: "uint8"}}, Parted: true,
		Operand: &plan.Operand{Name: name, Kind: plan.Slice, Path: length.Path, Elem: 1}}
	s.operands = append(s.operands, m)
	return m
}
