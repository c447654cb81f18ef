// Maps are searched, measured and ranged over, with keys of each kind and values that hold pointers.
// conform: launches 6
package main

import (
	"fmt"
	"math"
)

type key struct {
	name string
	at   [2]int8
	on   bool
}

var units = map[string]*struct{ scale int }{"k": {1000}, "": nil}

func sum[K comparable](m map[K]int, keys []K) (total int) {
	//nu:work
	for _, k := range keys {
		total += m[k]
	}
	return total
}

type page struct {
	counts map[string]int
	links  map[int]*page
}

// popular reads maps that it finds in objects, in other maps, and in a variable that changes.
func popular(pages []*page, nested map[int]map[string]int, fallback map[string]int) []int {
	out := make([]int, len(pages))
	//nu:work
	for i, p := range pages {
		counts := p.counts
		if counts == nil {
			counts = fallback
		}
		out[i] = counts["go"] + 10*len(p.counts) + nested[i]["go"]
		for _, other := range p.links {
			out[i] += 1000 * other.counts["go"]
		}
	}
	return out
}

// floats looks up keys of which 0 equals -0, and a NaN nothing.
func floats() {
	type point struct {
		x float64
		y float32
	}
	zero, nan := math.Copysign(0, -1), math.NaN()
	plain, points, roots := map[float64]int{0: 1, nan: 2}, map[point]int{{zero, 0}: 1, {1, float32(nan)}: 2}, map[complex64]int{0: 1}
	keys, at, zs := []float64{zero, nan, 0.3}, []point{{0, float32(zero)}, {1, float32(nan)}}, []complex64{complex(float32(zero), 0), 0.5}
	for i := 1; i < 40; i++ {
		x := float64(i)
		p, z := point{x / 3, float32(-x)}, complex(float32(x), 1)
		plain[x], points[p], roots[z] = 10*i, 10*i, 10*i
		keys, at, zs = append(keys, x), append(at, p), append(zs, z)
	}
	fmt.Println(sum(plain, keys), sum(points, at), sum(roots, zs))
}

func main() {
	floats()
	first := &page{counts: map[string]int{"go": 1, "c": 2}}
	first.links = map[int]*page{7: first, 8: {}}
	pages := []*page{first, {}, {map[string]int{}, first.links}}
	fmt.Println(popular(pages, map[int]map[string]int{2: {"go": 500}, 1: nil}, map[string]int{"go": 4}))

	wide, none := map[key]int{{"a", [2]int8{-1, 2}, true}: 5, {"", [2]int8{}, false}: 7}, map[uint16]float32(nil)
	squares := map[int]int{}
	for i := -50; i < 50; i++ {
		squares[i<<40] = i * i
	}
	text, out := []byte("akk"), make([]int, 4)
	//nu:work
	for i := 0; i < len(out)+len(none); i++ {
		out[i] = wide[key{"a", [2]int8{int8(-i), 2}, i > 0}] + wide[key{}] + squares[-i<<40] + int(none[3])
		if u, ok := units[string(text[i/2:i])]; ok && u != nil && none == nil {
			out[i] += u.scale
		}
		for k, v := range wide {
			out[i] += len(k.name) * v * 10
		}
	}
	fmt.Println(out, sum(squares, []int{1 << 40, 3, 7 << 40}))
}
