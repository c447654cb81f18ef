// Library code that needs recursion, interfaces or a backward goto: sorting, and the first package rand.
// conform: launches 2
package main

import (
	"fmt"
	"math/rand"
	"slices"
)

// counter is a rand.Source.
type counter struct{ state uint64 }

func (c *counter) Seed(seed int64) { c.state = uint64(seed) }

func (c *counter) Int63() int64 {
	c.state = c.state*6364136223846793005 + 1442695040888963407
	return int64(c.state >> 1)
}

func collatz(n int) (steps int) {
again:
	last := &n
	if *last > 1 {
		if steps++; n%2 == 0 {
			n /= 2
			goto again
		}
		n = 3*n + 1
		goto again
	}
	return steps
}

func main() {
	out := make([]int, 7)
	//nu:work
	for i := range out {
		r := rand.New(&counter{uint64(i)})
		out[i] = int(1000*r.Float64()) + r.Intn(10) + 10000*collatz(i)
	}
	fmt.Println(out)
	//nu:work
	for i := range out {
		row := make([]int, 3+30*i)
		for k := range row {
			row[k] = (k*k*31 + i) % 97
		}
		slices.Sort(row)
		out[i] = row[len(row)/2] + 100*row[len(row)/3]
	}
	fmt.Println(out)
}
