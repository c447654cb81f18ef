// An explicit kernel with local memory, barriers and atomics. Small enough for Oclgrind.
package main

import (
	"fmt"
	"sync/atomic"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

//nu:kernel
func total(t nu.Thread, sum []float32, groups []int32, n int) {
	part := nu.Local[float32](t, 16)
	if t.Global(0) < n {
		part[t.Local(0)] = float32(t.Global(0))
	}
	for half := 8; half > 0; half /= 2 {
		t.Barrier()
		if t.Local(0) < half {
			part[t.Local(0)] += part[t.Local(0)+half]
		}
	}
	if t.Local(0) == 0 {
		nu.AtomicAdd(&sum[0], part[0])
		atomic.AddInt32(&groups[0], 1)
	}
}

func main() {
	sum, groups := nu.New[float32](1), nu.New[int32](1)
	fmt.Println(launchTotal(nu.Grid(100).Group(16), sum, groups, 100), sum.At(0), groups.At(0))
}
