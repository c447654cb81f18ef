package engine

import (
	"fmt"
	"math"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A Config is nu.Config. A count of sizes may be wrong; it is reported at launch.
type Config struct {
	grid, group         [3]int
	gridDims, groupDims int
	grouped             bool
	stream              device.Stream
}

// SetGrid sets the number of threads.
func (c *Config) SetGrid(sizes []int) { c.gridDims = len(sizes); copy(c.grid[:], sizes) }

// SetGroup sets the shape of a group.
func (c *Config) SetGroup(sizes []int) {
	c.grouped, c.groupDims = true, len(sizes)
	copy(c.group[:], sizes)
}

// SetStream sets the stream.
func (c *Config) SetStream(s device.Stream) { c.stream = s }

// fill checks the configuration, and gives g its threads, in whole groups.
func (c *Config) fill(g *cl.Range) error {
	switch {
	case c.gridDims < 1 || c.gridDims > 3:
		return fmt.Errorf("the grid has %d sizes; give nu.Grid 1 to 3", c.gridDims)
	case c.grouped && c.groupDims != c.gridDims:
		return fmt.Errorf("the grid has %d sizes and the group %d; give both the same number", c.gridDims, c.groupDims)
	}
	*g = cl.Range{Dims: c.gridDims}
	total := 1.0
	for d := range g.Dims {
		n, size := int64(c.grid[d]), int64(1)
		if n < 0 {
			return fmt.Errorf("the grid's size %d is negative", n)
		}
		if c.grouped {
			if size = int64(c.group[d]); size < 1 {
				return fmt.Errorf("the group's size %d is not positive", size)
			}
			g.Local[d] = size
		}
		if total *= math.Ceil(float64(n)/float64(size)) * float64(size); total > plan.MaxIterations {
			return fmt.Errorf("the grid has over %d threads", int64(plan.MaxIterations))
		}
		g.Global[d] = (n + size - 1) / size * size
	}
	return nil
}
