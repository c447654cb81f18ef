package order_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/build/driver"
	"github.com/nugo-gpu/nugo/internal/front/lift"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/interp"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/normalize"
	"github.com/nugo-gpu/nugo/transforms/order"
	"github.com/nugo-gpu/nugo/transforms/order/testdata/loops"
)

// progressRoot is the root that the phases give their plan.Progress.
const progressRoot = 99

// The phases give plain Go's results for any tiles and any radix, with their iterations backwards, and read the input so often.
func TestPhases(t *testing.T) {
	cases := map[string]struct {
		plain func(*loops.Data) bool
		reads int
	}{
		"Scan": {loops.Scan, 2}, "Filter": {loops.Filter, 2}, "Search": {loops.Search, 1}, "Ranks": {loops.Ranks, 2}, "ScanAndLeave": {loops.ScanAndLeave, 2},
		"LeaveByRank": {loops.LeaveByRank, 3}, "Runs": {loops.Runs, 3}, "Best": {loops.Best, 3}, "Costly": {loops.Costly, 1},
	}
	prog, pkgs, err := driver.Load(".", "./testdata/loops")
	require.NoError(t, err)
	require.Len(t, pkgs[0].Directives.Loops, len(cases))
	for _, marked := range pkgs[0].Directives.Loops {
		unit, errs := lift.InOrder(prog, pkgs[0], marked, map[string]bool{"d.S": true, "d.U": true})
		require.Empty(t, errs)
		f := unit.Instances[0].Func
		require.Empty(t, normalize.Func(f, nil))
		loop, errs := order.Split(f, progressRoot)
		require.Empty(t, errs, f.Name)
		c := cases[f.Name[len("loops."):]]

		reads := 0
		for _, p := range loop.Phases {
			ir.Walk(p.Func.Body, func(s *ir.Stmt) {
				if s.Do == ir.Load && s.Mem.Name == "d.A" {
					reads++
				}
			})
		}
		assert.Equal(t, c.reads, reads, f.Name)

		random := rand.New(rand.NewPCG(1, 2))
		for range 30 {
			r := launch{t: t, Progress: plan.Progress{Size: 1 + random.Int64N(5), Tiles: 1 + random.Int64N(30), Radix: 2 + random.Int64N(4), Width: 4}}
			n, seed := r.Size*r.Tiles, random.Uint64()
			r.Data = data(seed, n)
			r.run(loop)
			want, done := data(seed, n), r.Size*r.Tiles
			all := want.A
			want.A = all[:done]
			assert.False(t, c.plain(&want), "%s has run an iteration that leaves", f.Name)
			want.A = all[done:min(done+r.Size, n)]
			require.Equal(t, []any{want.Out, want.H, want.At, want.S, want.U}, []any{r.Out, r.H, r.At, r.S, r.U}, f.Name)
			assert.Equal(t, done < n, c.plain(&want), "%s has stopped before the tile that leaves", f.Name)
		}
	}
}

func data(seed uint64, n int64) loops.Data {
	random := rand.New(rand.NewPCG(seed, 0))
	d := loops.Data{A: make([]int, n), Out: make([]int, n+1), H: []int{3, 0, 9, 1}, At: make([]int, 4), S: 1, U: 1}
	for i := range d.A {
		d.A[i] = random.IntN(64)
	}
	return d
}

// A launch does for one piece what the runtime does.
type launch struct {
	t *testing.T
	plan.Progress
	loops.Data
}

func (r *launch) run(loop *order.Loop) {
	scratch := func(bytes int64) []byte { return slices.Repeat([]byte{0x55}, int(bytes)) }
	r.Span = r.Size * r.Tiles
	r.Totals, r.Kept = scratch(3*r.Tiles*loop.TileBytes), scratch(r.Span*loop.KeptBytes)
	for k, b := range loop.Buckets {
		r.Pitch[k] = (r.Width*b.Bytes + 7) &^ 7
		r.Rows[k] = scratch(3 * r.Tiles * r.Pitch[k])
	}
	for _, p := range loop.Phases {
		if r.Leaving = r.Tiles; p.Role == plan.Starts {
			r.sweep(p, 0, r.Tiles)
		} else {
			r.phase(p)
		}
		if r.Tiles = r.Leaving; r.Tiles == 0 {
			return
		}
	}
}

func (r *launch) sweep(p *order.Phase, first, end int64) {
	groups := (end - first + r.Radix - 1) / r.Radix
	for down := range int64(2) {
		if r.First, r.End, r.Groups, r.Cells, r.Down = first, end, groups, groups*r.Width, down; down == 1 {
			r.phase(p)
		} else if groups > 1 {
			r.phase(p)
			r.sweep(p, end, end+groups)
		}
	}
}

func (r *launch) find(p plan.Path) reflect.Value {
	if p.Root != progressRoot && len(p.Steps) == 0 { // what the loop ranges over, or d itself
		return reflect.ValueOf(r.A)
	}
	v := reflect.ValueOf(r).Elem()
	for _, step := range p.Steps {
		if i, err := strconv.Atoi(step); err == nil {
			v = v.Index(i)
		} else if step != "*" {
			v = v.FieldByName(step)
		}
	}
	return v
}

func (r *launch) phase(p *order.Phase) {
	f, program := p.Func, interp.Compile(p.Func.Body)
	m := &interp.Machine{Inputs: map[*ir.Var]uint64{f.Count: 1}, Regions: map[*ir.Mem]interp.Region{}, Results: map[*ir.Reduction]*interp.Result{}}
	for _, param := range f.Params {
		switch v := r.find(param.Path); {
		case param.Part == plan.Len:
			m.Inputs[param.Var] = uint64(v.Len())
		case v.CanInt():
			m.Inputs[param.Var] = uint64(v.Int())
		default:
			m.Inputs[param.Var] = 0
		}
	}
	for _, mem := range f.Operands {
		v := r.find(mem.Operand.Path)
		bytes := unsafe.Slice((*byte)(v.UnsafePointer()), int64(v.Len())*mem.Stride)
		m.Regions[mem] = (&interp.Memory{Bytes: bytes}).Region(0, int64(len(bytes)))
	}
	for _, reduction := range f.Reductions {
		m.Results[reduction] = new(interp.Result)
		for _, target := range reduction.Targets {
			m.Results[reduction].Words = append(m.Results[reduction].Words, uint64(r.find(target.Path).Int()))
		}
	}
	for i := m.Inputs[f.Params[p.Header.High.Param].Var]; i > 0; i-- {
		m.Inputs[f.First] = i - 1
		require.NoError(r.t, m.Run(program, interp.Grid{}), f.Name)
	}
	require.Nil(r.t, m.Fault, f.Name)
	for reduction, result := range m.Results {
		for i, target := range reduction.Targets {
			r.find(target.Path).SetInt(int64(result.Words[i]))
		}
	}
}
