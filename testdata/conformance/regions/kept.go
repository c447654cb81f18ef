// Kept memory goes up once, whoever launches, and is plain memory again when a marked loop writes it, or after release.
// The weights are 0.8 MB and the rows 0.4 MB; the weights go up again after each change.
// conform: launches 40
// conform: megabytes 3
package main

import (
	"fmt"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

type model struct {
	weights []int64
	rows    [][]int32
}

func (m *model) score(k int64) (s int64) {
	//nu:work
	for _, w := range m.weights {
		s += w * k
	}
	return s
}

func (m *model) corners() (s int32) {
	//nu:work
	for _, row := range m.rows {
		s += row[0] + row[len(row)-1]
	}
	return s
}

func (m *model) train() {
	//nu:work
	for i := range m.weights[:10] {
		m.weights[i]++
	}
}

// accumulate needs its iterations in order.
func accumulate(x []int64) {
	//nu:work
	for i := 1; i < len(x); i++ {
		x[i] += x[i-1]
	}
}

func main() {
	m := &model{weights: make([]int64, 100_000), rows: make([][]int32, 100)}
	for i := range m.rows {
		m.rows[i] = make([]int32, 1000)
		m.weights[i], m.rows[i][0] = int64(i), int32(i)
	}
	release := nu.Keep(map[string]any{"model": m})
	answers := make(chan int64)
	for k := range int64(20) {
		go func() { answers <- m.score(k) + int64(m.corners()) }()
		fmt.Println(<-answers)
	}
	m.train()
	fmt.Println(m.score(1))
	release()
	release()
	m.weights[5] = 1000
	defer nu.Keep(m.weights)()
	fmt.Println(m.score(1), m.score(2))

	small := &model{weights: []int64{1, 2, 3, 4, 5, 6, 7, 8}}
	defer nu.Keep(small)()
	fmt.Println(small.score(1))
	accumulate(small.weights)
	fmt.Println(small.score(1))
}
