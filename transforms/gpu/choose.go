package gpu

import (
	"cmp"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/machine"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// Choose returns the schedule that grants a wish, or false if there is none.
func Choose(d draft.Draft, m machine.Machine, w schedule.Wish) (s schedule.Schedule, ok bool) {
	a, loops := d.Analyze()
	canJam := d.Test && draft.Repeatable(a, d.Body)
	var staged []draft.Staged
	if canJam && len(d.Grid) > 1 && len(d.Func.Reductions) == 0 && !w.Private && w.Pack {
		staged = d.Stageable(d.Packed())
	}
	if w.Pack && len(staged) == 0 || w.Private && len(d.Privatizable()) == 0 {
		return s, false
	}
	s = schedule.Schedule{Target: plan.GPU, Basis: w.Basis, Private: w.Private, Pack: draft.Operands(staged)}
	s.Loops = chooseShape(d, w, draft.Contiguity(a, loops))
	d = d.With(s)
	const largest = 3000 // operations; a larger block spills its registers
	s.Jam = w.Pack || canJam && blockSize(d.Axes) > 1 && blockSize(d.Axes)*ir.Size(d.Body) <= largest
	if s.Jam = s.Jam && blockSize(d.Axes) <= nest.MostCopies(d.Body); w.Pack && !s.Jam {
		return s, false
	} else if w.Pack {
		for s.Depth = 16; int64(s.Depth)*rowBytes(d, staged) > int64(m.LocalBytes)*3/4; {
			if s.Depth /= 2; s.Depth < 2 {
				return s, false
			}
		}
	}
	return s, true
}

// chooseShape orders the parallel loops, and gives each its group and block.
func chooseShape(d draft.Draft, w schedule.Wish, scores []float64) []schedule.Loop {
	order := d.Permuted()
	if d.Grid[0].Info.Permute == nil {
		slices.SortStableFunc(order, func(p, q int) int { return int(min(max(scores[p]-scores[q], -1), 1) * 2) })
	}
	shape := [][]int{{256}, {32, 8}, {32, 4, 2}}[len(order)-1]
	if w.Pack {
		shape = []int{16, 16, 1}
	}
	if w.Basis == schedule.Checked { // small enough for any device
		shape = [][]int{{64}, {16, 4}, {16, 2, 2}}[len(order)-1]
	}
	var byDim []draft.Axis
	for _, depth := range slices.Backward(order) {
		x, dim := d.Axes[depth], len(byDim)
		x.Group, x.Block = shape[dim], max(x.Info.Dmine, 1)
		if asked := max(x.Info.Group, x.Info.TileSize); asked > 0 && !w.Pack && len(d.Func.Reductions) == 0 {
			x.Group = min(asked, 1024)
		}
		switch {
		case w.Basis == schedule.Checked:
			x.Block = 1
		case w.Pack && dim < 2 && x.Info.Dmine == 0:
			carried, _ := draft.Accumulators(d.Body, x.Var)
			x.Block = cmp.Or(w.Jam, max(int(32/max(draft.ElementSize(d.Body), 4))/max(carried, 1), 2))
		case x.Info.Dmine == 0 && dim == min(1, len(order)-1):
			x.Block = max(w.Jam, 1)
		}
		byDim = append(byDim, x)
	}
	for groupSize(byDim) > largestGroup(d, byDim) {
		widest := slices.MaxFunc(byDim, func(p, q draft.Axis) int { return p.Group - q.Group })
		x := &byDim[slices.IndexFunc(byDim, func(x draft.Axis) bool { return x.Depth == widest.Depth })]
		x.Group = (x.Group + 1) / 2
	}
	var loops []schedule.Loop
	for _, x := range slices.Backward(byDim) {
		loops = append(loops, x.Loop)
	}
	return loops
}
