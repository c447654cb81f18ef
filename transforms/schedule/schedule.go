// Package schedule describes how a marked loop is to run, as a plain value with a text form.
package schedule

import "github.com/nugo-gpu/nugo/internal/plan"

// A Schedule says how a nest runs on one class of device. The cost model, //nu:schedule and the tuner
// all produce one, and the passes read nothing else about the device.
//
// A field with a part tag is printed and parsed under that name; on lists the targets that have it, if not all.
type Schedule struct {
	Target plan.Target
	Basis  Basis
	// Loops has the parallel loops, outermost first, so that the last varies fastest. Any inner loops follow.
	Loops []Loop

	// Pack names the operands that are read from copies: panels on a CPU, and tiles of local memory on a GPU.
	Pack []string `part:"pack" on:"cpu gpu"`
	// Private keeps the elements that several iterations update in a copy for each work-item or group.
	Private bool `part:"private"`
	// Shift moves a last, partial block back to be whole, with the effects of its repeated iterations switched off.
	Shift bool `part:"shift" on:"cpu"`
	// CheckEnds checks an innermost loop's counter for its first and last iteration only.
	CheckEnds bool `part:"checkends" on:"cpu"`
	// Items is how many tiles each compute unit gets, along the loops that have no Tile.
	Items int `part:"items" on:"cpu host"`
	// Cache is the bytes that the last parallel loop's panels may fill in one tile.
	Cache int `part:"cache" on:"cpu"`
	OnGPU

	// Instance limits the schedule to one translation, counted from 1, of a loop that has several, as a generic one may.
	Instance int `part:"instance"`
	// Why is for nugo explain: what the cost model decided against. It is no part of the schedule.
	Why []string
}

// A Loop says how one loop is cut. Zero leaves a part out.
type Loop struct {
	// Name is that of the loop's variable, followed by #2, #3 and so on if an earlier loop has the same.
	Name string
	// Block is how many iterations run as one.
	Block int `part:"block"`
	// Lanes is the width of the vectors that a block fills.
	Lanes int `part:"lanes" on:"cpu"`
	// Tail is the lanes of the narrower blocks that take what whole ones leave.
	Tail int `part:"tail" on:"cpu"`
	// Overlap lets those repeat iterations, so that none is left to run alone.
	Overlap bool `part:"overlap" on:"cpu"`
	// Align starts the blocks where the loop's first store reaches a multiple of so many elements.
	Align int `part:"align" on:"cpu"`
	// Halves has a block's two vectors work in different halves of the range.
	Halves bool `part:"halves" on:"cpu"`
	// Tile is how many iterations a core takes at a time.
	Tile int `part:"tile" on:"cpu host"`
	// Least leaves launches in which the loop has fewer iterations to the next variant.
	Least int `part:"least"`
	LoopOnGPU
}

// A Basis is how much a variant relies on tests at launch.
type Basis int

// The bases.
const (
	Tested  Basis = iota // checks, dependences and sizes are all tested on the host
	Hoisted              // only what rarely fails: checks that do not depend on data, overflow, colliding updates
	Checked              // only that iterations can be numbered: the variant that always applies
)

var bases = []string{Tested: "tested", Hoisted: "hoisted", Checked: "checked"}

func (b Basis) String() string { return bases[b] }

// A Wish steers the cost model to one variant. The zero Wish leaves everything to it.
type Wish struct {
	Name  string // of the variant
	Basis Basis
	// Private and Pack ask for those parts. The wish is not granted if there is nothing to apply them to.
	Private, Pack bool
	// Wide asks for panels of several cache lines, if there are the registers for them.
	Wide bool

	Scalar    bool // no vector lanes
	Registers int  // vector registers for each value
	Jam       int  // iterations of another loop that run as one
	Items     int  // tiles for each compute unit
	WishOnGPU
}
