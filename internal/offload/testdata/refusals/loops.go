// Package refusals has code that cannot run on a device, with the reasons that must be given.
package refusals

import (
	"fmt"
	"math/rand"
	"strings"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

func lookup(m map[int]int, k int) int {
	m[k]++ // want "changes a map" "in the call of lookup\n\t: in the call of twice"
	return m[k]
}

func twice(m map[int]int, k int) int { return 2 * lookup(m, k) }

func half(v int) (int, error) {
	if v%2 != 0 {
		return 0, fmt.Errorf("%d is odd", v) // want "fmt.Errorf formats or prints"
	}
	return v / 2, nil
}

// Loops has one mistake in each statement.
func Loops(a []int, m map[int]int, f func(int) int, names []string, nodes []*int) (sum, last int) {
	//nu:work
	for i := range a {
		a[i] = twice(m, i)
		a[i] = f(i)
		fmt.Println(i)                          // want "fmt.Println formats or prints"
		a[i] = rand.Intn(3)                     // want "one generator for the whole program" "rand.NewPCG"
		a[i] = len(strings.Repeat(names[i], i)) // want "in the call of strings.Repeat"
		a[i] = len(names[i] + "!")              // want "joining strings allocates"
		nodes[i] = &a[i]                        // want "stores a value of type *int in nodes"
	}
	//nu:work
	for i := 1; i < len(a); i++ {
		a[i] = a[i-1] / 2 // want "a[i] needs a[i - 1], which an earlier iteration writes; remove //nu:work"
	}
	//nu:work
	for i := range a {
		sum += i // want "iterations share sum"
		sum *= 2 // want "this reads sum"
	}
	//nu:work
	for i := range a {
		if _, err := half(a[i]); err != nil {
			last++
		}
	}
	//nu:work
	for i := 0; i < rand.Intn(3); i++ { // want "at every iteration"
		a[i] = 0
	}
	//nu:work
	for i := range a {
		var big [1 << 16]int // want "over 256 KiB"
		big[a[i]] = i
		a[i] = big[i]
	}
	return sum, last
}

//nu:kernel
func early(t nu.Thread, a []int32) {
	if t.Global(0) >= len(a) {
		return
	}
	t.Barrier() // want "only part of a group"
}

//nu:kernel
func ragged(t nu.Thread, a []int32) {
	for range a[t.Global(0)] {
		t.Barrier() // want "only part of a group"
	}
}

//nu:kernel
func fine(t nu.Thread, a []int32) {
	for range a[t.Group(0)] {
		t.Barrier()
	}
	if t.Global(0) >= len(a) {
		return
	}
	a[t.Global(0)]++
}

// Apply is fine for any function that is known where it is called.
//
//nu:code
func Apply[T ~int | ~float32](f func(T) T, p *T, a *nu.Array[T]) { *p = f(*p) + a.At(0) }

func generators(a []float64, rng *rand.Rand) {
	//nu:work
	for i := range a {
		a[i] = rng.Float64() // want "iterations share the generator rng" "rand.NewPCG"
	}
}

func channel(a []int, jobs chan int) {
	//nu:work
	for i := range jobs {
		if a[i] < 0 {
			break // want "already received later values"
		}
		a[i]++
	}
}

func oldRows(rows [][]int) {
	//nu:work
	for i, old := range rows { // want "a row of rows that the loop then replaces" "a second slice"
		row := make([]int, 2)
		row[0] = len(old)
		rows[i] = row
	}
}

func pointers(all []*int) (found []*int) {
	//nu:work
	for _, p := range all {
		found = append(found, p) // want "only Go can change what it points to"
	}
	return found
}
