package gpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// Check refuses what a schedule asks of the nest as a whole, before any pass has changed it.
func Check(d draft.Draft) draft.Draft {
	s, size := d.Schedule, groupSize(d.Axes)
	repeatable := func() bool {
		a, _ := d.Analyze()
		return d.Test && draft.Repeatable(a, d.Body)
	}
	switch reduces := len(d.Func.Reductions) > 0; {
	case len(d.Inner()) > 0:
		return d.Refuse("the loop %s does not run in parallel", d.Inner()[0].Name)
	case slices.ContainsFunc(d.Axes, func(x draft.Axis) bool { return x.Group < 1 || x.Group > 1024 }) || size > largestGroup(d, d.Axes):
		return d.Refuse("each loop needs a group, and together they may have at most %d work-items", largestGroup(d, d.Axes))
	case reduces && size&(size-1) != 0:
		return d.Refuse("a reduction needs groups whose size is a power of two")
	case s.Jam && !repeatable():
		return d.Refuse("jam needs tests at launch, and an iteration without checks, prints, atomics or loops that depend on data")
	case s.Jam && blockSize(d.Axes) > nest.MostCopies(d.Body):
		return d.Refuse("an iteration's own arrays leave room for only %d in a block", nest.MostCopies(d.Body))
	case len(s.Pack) > 0 && (!s.Jam || s.Private || reduces || len(d.Axes) < 2):
		return d.Refuse("pack needs jam, two parallel loops, and neither private copies nor reductions")
	case (len(s.Pack) > 0) != (s.Depth > 0):
		return d.Refuse("pack and depth go together")
	}
	return d
}

// largestGroup returns the most work-items that a group may have. A CPU driver keeps a group's private memory on one stack.
func largestGroup(d draft.Draft, axes []draft.Axis) int {
	return int(min(max((512<<10)/max(simplify.PrivateBytes(d.Body)*int64(blockSize(axes)), 1), 1), 1024))
}

func groupSize(axes []draft.Axis) int {
	size := 1
	for _, x := range axes {
		size *= x.Group
	}
	return size
}

func blockSize(axes []draft.Axis) int {
	size := 1
	for _, x := range axes {
		size *= x.Block
	}
	return size
}
