// Interfaces in every state: made in the loop, captured, and mixed in a slice; with assertions, comparisons and nil.
// conform: launches 8
package main

import (
	"errors"
	"fmt"
	"image/color"
	"math/rand/v2"
	"runtime"
)

type shape interface{ area() int }

type named interface {
	shape
	name() string
}

type square struct{ side int }

func (s square) area() int { return s.side * s.side }

type strip struct {
	widths []int
	label  string
}

func (s *strip) name() string { return s.label }

func (s *strip) area() (sum int) {
	for _, w := range s.widths {
		sum += w
	}
	return sum
}

type dot struct{}

func (dot) area() int { return 1 }

type length int

func (n length) area() int { return int(n) }

var errOdd = errors.New("odd")

func half(n int) (int, error) {
	if n%2 == 1 {
		return 0, errOdd
	} else if n%3 == 0 {
		return 0, errors.New("three")
	}
	return n / 2, nil
}

func mixed(shapes []shape, favourite shape) []int {
	out := make([]int, len(shapes))
	//nu:work
	for i, s := range shapes {
		switch s := s.(type) {
		case nil:
			out[i] = -1
			continue
		case square, dot:
			out[i] = s.area()
		case named:
			out[i] = 100*len(s.name()) + s.area()
		case length:
			out[i] = -int(s)
		}
		if sq, ok := s.(square); ok {
			out[i] += 1000 * sq.side
		}
		if s == favourite || s == (square{4}) {
			out[i] += 50000
		}
	}
	return out
}

func made(n int) []int {
	out := make([]int, n)
	//nu:work
	for i := range out {
		var best shape
		all := [...]shape{square{i % 5}, dot{}, &strip{widths: []int{i, 2}}, length(7)}
		for _, s := range all[:1+i%4] {
			if best == nil || s.area() > best.area() {
				best = s
			}
		}
		out[i] = best.area()
		if h, err := half(i); err == nil {
			out[i] += 100 * h
		}
		out[i] += 10000 * rand.New(rand.NewPCG(uint64(i), 7)).IntN(9)
	}
	return out
}

func kinds(values []any) (sum float64) {
	//nu:work
	for _, v := range values {
		switch v := v.(type) {
		case int:
			sum += float64(v)
		case float64:
			sum += v
		case string:
			sum += float64(len(v))
		case []int:
			sum += float64(v[0])
		}
	}
	return sum
}

func total(shapes []shape) (sum int) {
	defer func() {
		_, isRuntime := recover().(runtime.Error)
		fmt.Println(isRuntime)
	}()
	//nu:work
	for _, s := range shapes {
		sum += s.area()
	}
	return sum
}

func sides(shapes []shape, out []int) {
	defer func() { fmt.Println(recover()) }()
	//nu:work
	for i, s := range shapes {
		out[i] += s.(square).side
	}
}

func isInt[T ~int](v T, out []bool) {
	//nu:work
	for i := range out {
		_, out[i] = any(v).(int)
	}
}

func main() {
	long := &strip{[]int{1, 2, 3}, "long"}
	shapes := []shape{square{3}, long, nil, dot{}, length(9), square{4}, &strip{nil, ""}, long}
	fmt.Println(mixed(shapes, long), mixed(shapes, length(9)), mixed(shapes, nil))
	fmt.Println(made(13))
	fmt.Println(kinds([]any{1, 2.5, "four", nil, []int{8}}))
	fmt.Println(total(shapes[:2]))
	total(shapes)
	out := make([]int, 2)
	sides([]shape{square{2}, square{5}}, out)
	fmt.Println(out)
	sides(shapes[:2], out)

	palette := color.Palette{color.Black, color.RGBA{200, 10, 10, 255}, color.NRGBA{0, 250, 0, 128}, color.Gray{99}}
	nearest := make([]int, 9)
	//nu:work
	for i := range nearest {
		nearest[i] = palette.Index(color.RGBA{uint8(30 * i), uint8(i * i * 9), 40, 255})
	}
	fmt.Println(nearest)

	a, b := make([]bool, 1), make([]bool, 1)
	isInt(1, a)
	isInt(length(1), b)
	fmt.Println(a, b)
}
