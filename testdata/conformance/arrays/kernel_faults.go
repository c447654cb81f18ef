// A thread that faults between barriers does not strand its group, and the fault surfaces at Wait with its line.
// conform: launches 3
package main

import (
	"fmt"
	"log"
	"strings"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

type pair struct {
	sum   float32
	count int16
}

func foldGroup(t nu.Thread, cells []pair, me int) {
	for half := t.LocalSize(0) * t.LocalSize(1) / 2; half > 0; half /= 2 {
		t.Barrier()
		if me >= half {
			continue
		}
		cells[me].sum += cells[me+half].sum
		cells[me].count += cells[me+half].count
	}
}

//nu:kernel
func gather(t nu.Thread, out []pair, table []float32, at []int32, weights [2]float32) {
	cells := nu.Local[pair](t, 32)
	me := t.Local(1)*t.LocalSize(0) + t.Local(0)
	if i := t.Global(1)*t.GlobalSize(0) + t.Global(0); i < len(at) {
		cells[me] = pair{table[at[i]] * weights[i%2], 1}
	}
	foldGroup(t, cells, me)
	if me != 0 {
		return
	}
	out[t.Group(1)*2+t.Group(0)] = cells[0]
}

func main() {
	table, at, out := nu.Wrap([]float32{1, 2, 4, 8}), nu.New[int32](120), nu.New[pair](4)
	for i := range at.Len() {
		at.Set(i, int32(i%4))
	}
	for _, bad := range []int32{1, 77, 2} {
		at.Set(37, bad)
		if err := launchGather(nu.Grid(16, 8).Group(8, 4), out, table, at, [2]float32{1, 0.5}); err != nil {
			log.Fatal(err)
		}
		if err := nu.Wait(); err != nil {
			fmt.Println(strings.Contains(err.Error(), "index out of range [77] with length 4"), strings.Contains(err.Error(), ".go:34"))
		} else {
			fmt.Println(out.Read())
		}
	}
}
