// Function values from outside the loop: closures that hold copies and references, method values, fields and slices of them.
// conform: launches 12
package main

import (
	"fmt"
	"math"
)

type line struct{ slope, offset float64 }

func (l line) at(x float64) float64 { return float64(l.slope*x) + l.offset }

func (l *line) below(x float64) float64 { return x - l.offset }

type stage struct {
	f      func(float64) float64
	repeat int
}

func apply(a []float64, f func(float64) float64) {
	//nu:work
	for i, x := range a {
		if f != nil {
			a[i] = f(x)
		}
	}
}

func pipeline(a []float64, stages []stage) {
	//nu:work
	for i := range a {
		for _, s := range stages {
			for range s.repeat {
				a[i] = s.f(a[i])
			}
		}
	}
}

//go:noinline
func adder(small int8, table []float64, word string, by float64) func(float64) float64 {
	by = max(by, 1)
	return func(x float64) float64 { return x + by + table[len(word)] + float64(small) + float64(word[0]) }
}

func twice(f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 { return f(f(x)) }
}

func counted(a []float64) (calls int) {
	n := 0
	apply(a, func(x float64) float64 {
		n++
		return x / 2
	})
	return n
}

func late(a []float64) {
	var big [40]float64
	factor := 2.0
	f := func(x float64) float64 { return float64(x*factor) + big[7] }
	factor, big[7] = 3, 0.5
	apply(a, f)
}

func chosen(a []float64) {
	//nu:work
	for i := range a {
		step, f := float64(i), math.Floor
		if i%3 == 1 {
			f = func(x float64) float64 { return x + step }
		} else if i%3 == 2 {
			f = line{step, 1}.at
		}
		a[i] = f(a[i])
	}
}

func main() {
	a, l := []float64{1.5, 2, 3.25, 4}, &line{2, 1}
	add := adder(-3, []float64{0, 10, 20}, "ab", 0.5)
	for _, f := range []func(float64) float64{nil, math.Sqrt, l.at, l.below, add, twice(l.at)} {
		apply(a, f)
		fmt.Println(a)
	}
	for k := 0; k < 2; k++ {
		apply(a, func(x float64) float64 { return x - float64(k) })
	}
	fmt.Println(counted(a), a)
	late(a)
	chosen(a)
	fmt.Println(a)
	pipeline(a, []stage{{add, 2}, {math.Floor, 1}, {l.below, 3}, {twice(add), 1}, {nil, 0}})
	fmt.Println(a)
	defer func() { fmt.Println(recover()) }()
	pipeline(a, []stage{{nil, 1}})
}
