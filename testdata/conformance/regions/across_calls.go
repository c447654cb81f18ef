// Slices that stay on the device from call to call are seen with Go's values: through interfaces, overriding methods,
// closures, generic functions, aliases, recovered panics, named results, and goroutines that run the same functions.
// conform: launches 100
package main

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"sync"
)

func bump[T int | int32](x []T, by T) {
	//nu:work
	for i := range x {
		x[i] = x[i]*3 + by
	}
}

func total(x []int) (s int) {
	//nu:work
	for _, v := range x {
		s += v & 255
	}
	return s
}

func ramp(n int) []int {
	x := make([]int, n)
	for i := range x {
		x[i] = i
	}
	return x
}

func hash(v ...any) uint32 { return crc32.ChecksumIEEE(fmt.Append(nil, v...)) }

type layer interface{ apply(x []int) }

type marked struct{ by int }

func (m *marked) apply(x []int) { bump(x, m.by) }

// overrides embeds a method that keeps slices on the device, and hides it with one that knows nothing of that.
type overrides struct{ *marked }

func (o overrides) apply(x []int) { x[5] += x[6] }

type promotes struct{ *marked }

type byValue struct{ by int }

func (v byValue) apply(x []int) { bump(x, v.by) }

func interfaces() {
	x, m := ramp(100), &marked{1}
	layers := []layer{m, overrides{m}, m, promotes{m}, byValue{2}, &byValue{3}, m}
	for i, l := range layers {
		l.apply(x)
		layers[i].apply(x)
	}
	fmt.Println(hash(x))
}

// source is a generator that looks at a slice.
type source struct{ x []int }

func (s source) Uint64() uint64 { return uint64(s.x[3]) }

func libraries() {
	x := ramp(100)
	rng := rand.New(source{x})
	for range 3 {
		bump(x, 1)
		v := rng.Uint64()
		bump(x, int(v))
		fmt.Println(x[:2])
	}
}

// listener has another goroutine look at a slice when a line is printed.
func listener() {
	x, seen, stdout := ramp(100), make(chan int, 1), os.Stdout
	r, w, _ := os.Pipe()
	go func() {
		r.Read(make([]byte, 1))
		seen <- x[1]
	}()
	os.Stdout = w
	bump(x, 1)
	bump(x, 1)
	fmt.Println()
	for spin := 0; spin < 1e7; spin++ {
	}
	os.Stdout = stdout
	fmt.Println(<-seen)
}

type grid struct {
	now, next []int
	first     *int
	calls     int
}

func (g *grid) swap() { g.now, g.next = g.next, g.now }

func (g *grid) tail() []int { return g.now[len(g.now)-10:] }

func (g *grid) step() int {
	g.calls++
	//nu:work
	for i := range g.now {
		g.next[i] = g.now[i]*5 + g.calls
	}
	g.swap()
	return total(g.now)
}

func set(x []int, v int) {
	for i := range x {
		x[i] = v
	}
}

func aliases() {
	flat := ramp(400)
	g := &grid{now: flat[:200], next: flat[200:], first: &flat[0]}
	rows := [][]int{flat[:100], flat[100:300]}
	poke := func(i int) { flat[i]-- }
	for t := range 6 {
		g.step()
		*g.first += t
		flat[7] = g.step()
		set(g.tail(), t)
		flat[201] += g.step() + flat[2]
		rows[1][t] = t
		poke(250 + t)
		if g.step()%2 == 0 {
			copy(flat[10:], flat[:30])
		} else if v := flat[3]; v%3 == 0 {
			clear(flat[50:60])
		}
		g.step()
		copy(g.next[5:], g.now[:50])
		clear(g.now[90:110])
		for _, v := range flat[:3] {
			bump(flat, v&7)
		}
		for k := range 2 {
			g.now[k], g.now = k, g.now[:len(g.now):len(g.now)]
			g.swap()
		}
	}
	fmt.Println(hash(flat))
}

func divide(x, by []int) {
	bump(x, 1)
	//nu:work
	for i := range 1 {
		x[i] /= by[i]
	}
}

func rescue(x []int) (first int) {
	defer func() {
		recover()
		first = x[1]
	}()
	bump(x, 2)
	divide(x, []int{0})
	return -1
}

func named() (out [64]int) {
	bump(out[:], 4)
	bump(out[:], 5)
	return
}

func unwinding() {
	x := ramp(100)
	for range 2 {
		bump(x, 1)
		first := rescue(x)
		out := named()
		bump(x, first+out[9])
	}
	defer func() { fmt.Println(recover(), hash(x)) }()
	bump(x, 1)
	x[len(x)] = 1
}

func twice(x []int32) {
	bump(x, 1)
	bump(x, 2)
}

func goroutines() {
	all := make([]int32, 8*100)
	var wg sync.WaitGroup
	for k := range 8 {
		wg.Go(func() {
			mine := all[k*100:][:100]
			for range 3 {
				twice(mine)
				mine[k] = 1
			}
		})
	}
	wg.Wait()
	fmt.Println(hash(all))
}

func main() {
	interfaces()
	libraries()
	listener()
	aliases()
	unwinding()
	goroutines()
}
