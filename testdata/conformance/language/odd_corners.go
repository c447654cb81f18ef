// Less common spellings of accepted Go keep their meaning.
// conform: launches 12
package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"sort"
	"sync/atomic"
	"unicode"
)

type (
	index  int16
	vec    [3]float32
	base   struct{ scale int }
	deep   struct{ *base }
	op     func(int) int
	status int
)

const broken status = 7

var errOdd = errors.New("odd")

func (b base) times(v int) int     { return b.scale * v }
func (v vec) dot(w vec) float32    { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }
func (f op) twice(v int) int       { return f(f(v)) }
func adder(by int) func(int) int   { return func(v int) int { return v + by } }
func (s status) Error() string     { return fmt.Sprint("status ", int(s)) }
func sign(v int) (s int, odd bool) { return cmp.Compare(v, 0), v&1 == 1 }

func largest[T cmp.Ordered](s []T) T {
	m := s[0]
	//nu:work
	for _, v := range s {
		m = max(m, v)
	}
	return m
}

func fill[T any](s []T, v T) {
	//nu:work
	for i := range s {
		s[i] = v
	}
}

func jumps(v int) (r int) {
	if v%2 == 0 {
		goto even
	}
	if v%3 == 0 {
		goto end
	}
	r += 5
even:
	r += 10
	for k := range 3 {
		if k == v {
			goto end
		}
		r *= 2
	}
end:
	return
}

func try(f func()) {
	defer func() {
		r := recover()
		_, isRuntime := r.(runtime.Error)
		fmt.Printf("%T %v %t\n", map[bool]any{false: r}[isRuntime], r, isRuntime)
	}()
	f()
}

func main() {
	out, d, table := make([]int, 20), deep{&base{3}}, &[5]int{1, 3, 5, 7, 11}
	//nu:work
	for i := index(len(out) - 1); 0 <= i; i = i - 1 {
		v := int(i)
		bound, unbound := d.times, base.times
		s, odd := sign(v - 4)
		if p := new(v + 1); odd {
			s += *p
		}
		var a, b = jumps(v), op(adder(v)).twice(1)
		a, b = b, a
		out[i] = bound(v) + unbound(*d.base, 2) + s + a*7 + b + func(k ...int) int { return len(k) }(1, 2)
	}
	fmt.Println(out)

	//nu:work
	for i, v := range table {
		window := (*[2]int)(out[2*i:])
		pair := [2]int(out[10+2*i:])
		window[0], window[1] = pair[1]+v, sort.SearchInts(table[:], i*2)+slices.Index(table[:], 7)+slices.Max(table[:i+1])
	}
	fmt.Println(out)

	var hits atomic.Int64
	var flags uint32
	runes, calls := []rune("aZ9 é世"), 0
	//nu:work
	for i, r := range runes {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			hits.Add(int64(unicode.ToUpper(r)))
			atomic.OrUint32(&flags, 1<<i)
		}
	}
	//nu:work
	for range 9 {
		calls++
	}
	fmt.Println(hits.Load(), flags, calls)

	vs, dots := []vec{{1, 2, 3}, {4, 5, 6}}, make([]float32, 2)
	fmt.Println(largest([]int8{3, -9, 7}), largest([]float64{2, math.Inf(-1)}))
	//nu:work
	for i := range vs {
		dots[i] = vs[i].dot(vec{1: 2}) + float32(math.Hypot(float64(vs[i][0]), 0))
	}
	fill(vs, vec{7, 8, 9})
	fill(out[:3], -1)
	fmt.Println(dots, vs, out[:4])

	var missing *base
	try(func() {
		//nu:work
		for i := range out {
			out[i] = missing.scale
		}
	})
	for _, limit := range []int{3, 4, 0} {
		try(func() {
			//nu:work
			for i := range out {
				switch {
				case i == limit && i%2 == 1:
					panic(errOdd)
				case i == limit && i > 0:
					panic(broken)
				}
				q, _ := bits.Div64(1, uint64(i), uint64(limit)*9)
				out[i] = int(q)
			}
		})
	}
}
