// Functions are known at translation however they reach their variable, and only real recursion is recursion.
// conform: launches 4
package main

import "fmt"

type (
	op    func(int) int
	vec   struct{ x, y int }
	shape interface{ distance(int) int }
	point int

	union[A, B shape] struct {
		a A
		b B
	}
)

func (v vec) sum() int                      { return v.x + v.y }
func (v *vec) times(k int) int              { return v.x * k }
func (p point) distance(x int) int          { return max(x-int(p), int(p)-x) }
func (u union[A, B]) distance(x int) int    { return min(u.a.distance(x), u.b.distance(x)) }
func square[T int | int8](v T) T            { return v * v }
func compose(f, g op) op                    { return func(v int) int { return g(f(v)) } }
func apply[T any, F ~func(T) T](f F, v T) T { return f(v) }
func successor[T int | int8](v T) T         { return apply(func(x T) T { return x + 1 }, v) }
func pointerToResult() (p *int, r int)      { return &r, 5 }
func heedless(yield func(int) bool)         { _, _ = yield(1), yield(2) }

func linked[T int | int8](v T) T {
	type node struct {
		v    T
		next *node
	}
	second := node{v + 1, &node{v: v}}
	return second.next.v * second.v
}

func jumps(early bool, v int) int {
	if early {
		return 1
	}
	if v > 3 {
		goto late
	}
	return 7
late:
	return v + 100
}

func main() {
	out := make([]int, 12)
	p, v := &vec{3, 4}, vec{1, 2}
	byPointer, byValue, unbound, instance := p.times, v.sum, vec.sum, op(square[int])
	var later op
	gain := 3
	later = func(v int) int { return v * gain }
	p.x++
	//nu:work
	for i := range out {
		var inner op
		inner = compose(compose(later, instance), later)
		out[i] = byPointer(i) + byValue() + unbound(v) + inner(i)
	}
	fmt.Println(out)

	scene := union[union[point, point], point]{union[point, point]{1, 6}, 13}
	//nu:work
	for i := range out {
		out[i] = scene.distance(i) + 10*successor(i) + 1000*int(linked(int8(i)))
	}
	fmt.Println(out)

	//nu:work
	for i := range out {
		p, r := pointerToResult()
		out[i] = *p + r + 100*jumps(true, i) + 1000*jumps(false, i)
	}
	fmt.Println(out)

	defer func() { fmt.Println(recover()) }()
	//nu:work
	for i := range out {
		for range heedless {
			if i == 3 {
				break
			}
		}
	}
}
