package engine

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

func isEmpty(g *cl.Range) bool { return slices.Contains(g.Global[:g.Dims], 0) }

func groupTooLarge(g cl.Range, d *device.Device, k *device.Kernel) error {
	return fmt.Errorf("a group of %v is too large: %s allows this kernel %d threads, and at most %v by dimension",
		slices.Clone(g.Local[:g.Dims]), d.Name, k.MaxGroup, d.MaxItems)
}

// shapeGrid sets the work-items of p's ith step.
func (r *run) shapeGrid(p *piece, i int) {
	g, step, k := &p.grids[i], &p.variant.Steps[i], p.kernels[i]
	if r.grid != nil {
		if *g = *r.grid; g.Local[0] == 0 && k.NeedsGroup {
			g.Local = [...]int64{max(min(k.MaxGroup, p.device.MaxItems[0]), 1), 1, 1}
			for g.Global[0]%g.Local[0] != 0 {
				g.Local[0]--
			}
		}
		return
	}
	*g = cl.Range{Dims: len(step.Global)}
	for d, n := range step.Global {
		g.Global[d] = p.number(n)
	}
	if len(step.Local) == 0 {
		return
	}
	g.Local = [...]int64{1, 1, 1}
	for d, n := range step.Local {
		g.Local[d] = max(p.number(n), 1)
	}
	// A reduction has a record for each group, so it keeps their number. Its work-items stride over the grid.
	reduces, groups := r.Record > 0 && !step.Fixed && !p.variant.Claims, g.Global
	for d, n := range g.Local[:g.Dims] {
		groups[d] = (groups[d] + n - 1) / n
	}
	if p.variant.groups != nil && !reduces {
		copy(g.Local[:], p.variant.groups[i])
	}
	for d := 0; d < g.Dims && !step.Fixed; d++ {
		g.Local[d] = min(g.Local[d], p.device.MaxItems[d])
	}
	// Dimension 0 is cut last, because neighbours in it touch neighbouring memory.
	for d := g.Dims - 1; d >= 0 && !step.Fixed; d-- {
		for g.Local[d] > 1 && !k.Allows(g) {
			g.Local[d] /= 2
		}
	}
	for d, n := range g.Local[:g.Dims] {
		if reduces {
			g.Global[d] = groups[d] * n
		} else if n > 1 {
			g.Global[d] = (g.Global[d] + n - 1) / n * n
		}
	}
}

// tooLong returns an error if each of a grid's work-items has so much to do that a driver which cuts loops short is likely to.
func (r *run) tooLong(p *piece, g *cl.Range) error {
	const turns, operationsEach = 65535, 4
	work := float64(longCost(r.Cost, &plan.Inputs{Params: r.values, First: r.first + p.first, Count: p.count, Units: 1}))
	items, iterations := 1.0, float64(p.count)
	for _, n := range g.Global[:g.Dims] {
		items *= float64(max(n, 1))
	}
	for _, n := range p.innerTrips() {
		iterations *= float64(max(p.number(n), 1))
	}
	// The work-items that only fill up a group take no share.
	if work/min(items, iterations) < turns*operationsEach {
		return nil
	}
	return fmt.Errorf("%s would cut its loops short; update the driver", p.device.Name)
}
