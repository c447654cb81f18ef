package petri_test

import (
	"fmt"
	"time"

	"github.com/nugo-gpu/nugo/runtime/petri"
)

// Is staged concurrent copy worth it? Model both before writing either.
func Example() {
	const bytes = 100_000_000
	for _, pieces := range []int64{1, 4} {
		n := petri.New()
		gpu := petri.NewGPU(n, petri.Hardware{Bandwidth: 10e9, Engines: 3})

		whole := []petri.Use{{Array: 1, Bytes: bytes}}
		actions := []petri.Action{{Op: petri.Declare, Name: "x", Uses: whole}, {Op: petri.Allocate, Uses: whole}}
		for i := range pieces {
			s := petri.Stream{ID: int32(1 + i)}
			part := []petri.Use{{Array: 1, Offset: i * bytes / pieces, Bytes: bytes / pieces, Reads: true, Writes: true}}
			actions = append(actions,
				petri.Action{Op: petri.Upload, Stream: s, Uses: part},
				petri.Action{Op: petri.Launch, Stream: s, Uses: part, Time: 20 * time.Millisecond / time.Duration(pieces)},
				petri.Action{Op: petri.Download, Stream: s, Uses: part})
		}
		gpu.Thread(actions...)

		end, _ := n.Start().Simulate(1000)
		fmt.Printf("split=%d: %v\n", pieces, end)
	}
	// Output:
	// split=1: 40ms
	// split=4: 25ms
}

// Two threads take two locks in opposite orders.
func ExampleMarking_Search() {
	n := petri.New()
	for thread, order := range [][2]string{{"a", "b"}, {"b", "a"}} {
		page := n.Subnet(fmt.Sprint("thread ", thread))
		first, second := petri.Fusion(page, order[0], nil, petri.Dot{}), petri.Fusion(page, order[1], nil, petri.Dot{})
		idle, holding := petri.NewPlace(page, "idle", nil, petri.Dot{}), petri.NewPlace[petri.Dot](page, "holding", nil)
		page.Add("lock "+order[0], nil, idle.In(), first.In(), holding.Out())
		page.Add("use both", nil, holding.In(), second.InOut(), first.Out(), idle.Out())
	}
	r := n.Start().Search(petri.Query{})
	fmt.Printf("%d markings; deadlock after %q; at most %d token on a\n", r.States, r.Deadlock, r.Bounds["a"])
	// Output: 4 markings; deadlock after ["thread 0/lock a" "thread 1/lock b"]; at most 1 token on a
}
