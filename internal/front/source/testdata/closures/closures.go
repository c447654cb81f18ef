// Package closures has a literal on each line that says how the compiler captures its variables, or that this is unsure.
package closures

import _ "testing" // for real closures to compare with the compiler's

const debug = false

type pair struct{ a, b int }

func (pair) value() int     { return 0 }
func (p *pair) ignore() int { return 0 }

var Sink func() int

//nu:code
func keep(f func() int) { Sink = f }

func plain(a int8, s []int, p pair, big [17]int) {
	b, c := len(s), "text"
	keep(func() int { return len(c) + s[b] + len(big) + int(a) + p.value() + big[b] }) // c s b a p &big
}

func before(x, y float64) {
	x = max(x, 1)
	for range 3 {
		y++
	}
	keep(func() int { return int(y * x) }) // y x
}

func after(x, y int, p pair) {
	keep(func() int { y++; return x + p.a }) // &y &x &p
	x, p.b = 2, 3
}

func loops(s []int, x int) {
	for _, v := range s {
		keep(func() int { return v + x }) // v x
	}
	for k := 0; k < x; k++ {
		keep(func() int { return k }) // k
	}
}

func nested(a, b int) {
	keep(func() int { return b + func(c int) int { return a + c }(b) }) // b a
}

func Inlined() { before(1, 2); after(1, 2, pair{}); loops(nil, 3); nested(1, 2) }

func unsure(p pair, a, b, c, d, e int) (r int) {
	p.ignore()
	keep(func() int { return p.a }) // unsure
	keep(func() int { return r })   // unsure
	if debug {
		a++
	}
	keep(func() int { return a }) // unsure
	keep(func() int {             // unsure
		if debug {
			return b
		}
		return 0
	})
	bump := func() { c++ }
	bump()
	keep(func() int { return c }) // unsure
	d++
	for range e {
		keep(func() int { return d }) // unsure
	}
	return 1
}
