// Buffers that a loop borrows end as in Go, and loops over channels take what is ready in batches.
// conform: launches 14
package main

import (
	"fmt"
	"math/rand/v2"
	"sync"
)

type filter struct {
	window []int
	sums   [3]int
}

func (f *filter) apply(out, in []int) {
	//nu:work
	for i := len(out) - 1; i >= 0; i -= 2 {
		if in[i] < 0 {
			continue
		}
		for k := range f.window {
			f.window[k] = in[i+k] * k
		}
		for k := range f.sums {
			f.sums[k] = f.window[k] + f.window[len(f.window)-1-k]
		}
		out[i] = f.sums[i%3]
	}
}

// sparse relies on what the iteration before has left in dense.
func sparse(out, at, dense []int) {
	//nu:work
	for i := range out {
		dense[at[i]] = i
		for k, x := range dense {
			out[i] += k * x
		}
		for k := range dense {
			dense[k] = 1
		}
	}
}

func inObject(out []int, filters []*filter) {
	//nu:work
	for i := range out {
		w := filters[0].window
		for k := range w {
			w[k] = i + k
		}
		out[i] = w[len(w)-1-i%2]
	}
}

func sometimes(out, pair, counts []int, reset bool) {
	//nu:work
	for i := range out {
		if i%3 != 1 {
			pair[0], pair[1] = i, -i
			out[i] = pair[i%2]
		}
	}
	//nu:work
	for i := range out {
		counts[i*i%3]++
		out[i] += counts[1]
		if reset {
			clear(counts)
		}
	}
}

func fill(buffer *[]int, n, from int) {
	*buffer = (*buffer)[:0]
	for k := range n {
		*buffer = append(*buffer, from+k)
	}
}

func refilled(out []int, n int) {
	buffer := make([]int, 4)
	var i, v int
	//nu:work
	for i, v = range out {
		out[i] = len(buffer)
		fill(&buffer, n, v+i)
		out[i] += buffer[n-1]
	}
}

// lingering reads, in its second turn, what the last iteration of the first has left.
func lingering(out []int) {
	buffer := make([]int, 4)
	for turn := range 2 {
		//nu:work
		for i := range out {
			if turn == 0 {
				for k := range buffer {
					buffer[k] = i + k
				}
			}
			out[i] = buffer[i%4]
		}
		fmt.Println(out)
	}
}

// optional makes, empties and uses a list only in one mode. In another it reads the list as it was made.
func optional(out []int, mode int) {
	var list []int
	if mode > 0 {
		list = make([]int, 2, 8)
	}
	//nu:work
	for i := range out {
		if mode == 1 {
			list = list[:0]
		}
		for k := range i % 5 {
			if mode == 1 {
				list = append(list, i*k)
			}
		}
		if out[i] = i; mode > 0 {
			for _, v := range list {
				out[i] += v + 1
			}
		}
	}
	fmt.Println(out)
}

func workers(out []float64) (total int) {
	rows := make(chan int, len(out)/2)
	var wg sync.WaitGroup
	var mu sync.Mutex
	for range 2 {
		wg.Go(func() {
			count, line := 0, make([]float64, 5)
			//nu:work
			for y := range rows {
				rng := rand.New(rand.NewPCG(1, uint64(y)))
				for k := range line {
					line[k] = rng.Float64()
				}
				out[y] = line[y%5]
				count += y
			}
			mu.Lock()
			total += count
			mu.Unlock()
		})
	}
	for y := range out {
		rows <- y
	}
	close(rows)
	wg.Wait()
	return total
}

func odd(words <-chan string) (lengths []int) {
next:
	//nu:work
	for w := range words {
		for _, c := range []byte(w) {
			if c == 'x' {
				continue next
			}
		}
		lengths = append(lengths, len(w))
	}
	return lengths
}

func main() {
	in, out, f := []int{3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8}, make([]int, 8), &filter{window: make([]int, 4)}
	for _, skipped := range []int{0, 3, 1} {
		in[skipped] = -1
		f.apply(out, in)
		fmt.Println(out, *f)
	}
	inObject(make([]int, 3000), []*filter{f})
	fmt.Println(*f)
	long := make([]int, 3000)
	sometimes(long, in[:2], make([]int, 3), true)
	fmt.Println(long[2990:], in)
	dense := []int{7, 8, 9}
	sparse(out, []int{0, 1, 2, 2, 1, 0, 0, 1}, dense)
	fmt.Println(out, dense)
	for _, n := range []int{4, 2} {
		refilled(out, n)
		fmt.Println(out)
	}
	lingering(out)
	for mode := range 3 {
		optional(out, mode)
	}
	noise := make([]float64, 200)
	fmt.Println(workers(noise), noise[0], noise[77], noise[199])
	words := make(chan string, 4)
	for _, w := range []string{"a", "axe", "three", ""} {
		words <- w
	}
	close(words)
	fmt.Println(odd(words))
}
