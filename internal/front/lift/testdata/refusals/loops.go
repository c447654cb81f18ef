// Package refusals has one mistake on each line that says what must be reported.
package refusals

import (
	"errors"
	"sync"

	"github.com/nugo-gpu/nugo/internal/front/lift/testdata/tables"
)

type vec struct{ x, y int }

func (v vec) norm() int { return v.x*v.x + v.y*v.y }

var errBad = errors.New("bad")

// Go's collector must see a store of any of these.
func stores(errs []error, results []struct{ err error }, maps []map[int]int, hooks []func()) {
	hook := func() {}
	//nu:work
	for i := range errs {
		errs[i] = errBad        // want "stores a value of type error in errs"
		results[i].err = errBad // want "of type error in results"
		maps[i] = nil           // want "of type map[int]int in maps"
		clear(hooks[i:])        // want "of type func() in hooks"
		hook = nil              // want "iterations share hook"
	}
	hook()
}

func reductions(a []int, m, s int, ok bool) {
	//nu:work
	for i, v := range a {
		if (vec{v, 0}).norm() > m {
			m = (vec{i, 0}).norm() // want "iterations share m"
		}
		s = v - s             // want "iterations share s"
		s = (s + v) * 2       // want "iterations share s"
		s, s = s+1, s+2       // want "iterations share s"
		ok = ok && bump(a, i) // want "side effects"
	}
}

func bump(a []int, i int) bool {
	a[i]++
	return true
}

type talker struct{ *sync.Mutex }

func (t talker) speak() { t.Lock() }

func values(a []int, nodes []*struct{ next *vec }, t interface{ speak() }, once *sync.Once, byPointer map[*vec]int, rows [][]int) {
	//nu:work
	for range a {
		t.speak() // want "Lock makes goroutines wait"
	}
	//nu:work
	for i := range a {
		once.Do(func() {})          // want "Do makes goroutines wait"
		a[i] = byPointer[nil]       // want "key of type *vec"
		byPointer[nil]++            // want "changes a map"
		rows[i] = make([]int, a[i]) // want "sum of products"
	}
	//nu:work
	for i, n := range nodes {
		if i > 3 {
			n = nodes[0]
		}
		n.next = nil // want "stores a value of type *vec"
	}
	//nu:work
	for i := range a {
		n, f := 0, func() {}
		if i > 0 {
			f = func() { n++ }
		}
		f() // want "whose variables change"
	}
}

func headers(a []int, n int, m map[int]int) {
	//nu:work
	for i := 1; i < n; i *= 2 { // want "cannot be counted"
	}
	//nu:work
	for i := 0; i < n; i++ {
		i += a[i] // want "may change the index i"
	}
	//nu:work
	for i := 0; i < n; i++ { // want "the body changes n"
		n-- // want "which the bound or step"
	}
	//nu:work
	for range m { // want "cannot range over"
	}
	//nu:work
	for _, n = range a { // want "need their own variables"
	}
}

func jumps(a []int) {
	//nu:work
	for i := range a {
		if a[i] > 0 {
			goto test
		}
	again:
		a[i]--
	test:
		if a[i] > 9 {
			goto again // want "on a device, goto"
		} else if a[i] == 1 {
			break // want "break would leave"
		} else if a[i] == 2 {
			return // want "return would leave"
		}
	}
}

func otherPackages(a []int) {
	//nu:work
	for i := range a {
		a[i] = tables.Constant(i)
		a[i] = tables.Assigned()  // want "assigned of package tables"
		a[i] = tables.Sliced()    // want "sliced of package tables"
		a[i] = tables.Reversed()  // want "reversed of package tables"
		a[i] = tables.Mutated()   // want "mutated of package tables"
		a[i] = tables.Published() // want "published of package tables"
		a[i] = tables.Leaked()    // want "leaked of package tables"
		a[i] = tables.CopiedOut() // want "copiedOut of package tables"
		a[i] = tables.Derived()   // want "derived of package tables"
		a[i] = tables.Inexact()   // want "inexact of package tables"
		a[i] = tables.Whole()     // want "whole of package tables"
		a[i] = tables.Scale()     // want "Scale may be changed by other packages"
	}
}

func noisy(n, m int) int {
	go func() {}() // reported although an argument is refused
	return n + m
}

func everyError(a []int, ch chan int) {
	//nu:work
	for i := range a {
		a[i] = noisy(<-ch, i)        // want "cannot start a goroutine"
		a[i] = len(ch) + noisy(1, i) // want "cannot start a goroutine"
		n := 1 << 61
		a[i] = len(make([]int64, n)) // want "of its own memory"
	}
}

func bounds(a []int, ch chan int, s *vec) {
	//nu:work
	for i := 0; i < len(ch)+s.x; i++ { // want "the body changes s.x"
		s.x += a[i] // want "which the bound or step"
	}
}

type (
	level1 struct{ a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q int }
	level2 struct{ a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q level1 }
	level3 struct{ a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q level2 }
)

func wide(a []level3) {
	//nu:work
	for i := range a {
		a[i].q.q.q++
		a[i] = level3{} // want "level3 has over 4096 fields"
	}
}

// Promoted may be called with a type that replaces the method of the struct that it embeds.
func Promoted[T interface {
	~struct{ vec }
	norm() int
}](a []int, x T) {
	//nu:work
	for i := range a {
		a[i] = x.norm() // want "known only by its kind"
	}
}

func countdown(n, m int) int {
	if n == 0 {
		return m
	}
	return countdown(n-1, m+1)
}

func refusedInRecursion(a []int, ch chan int) {
	//nu:work
	for i := range a {
		a[i] = countdown(i, 0)
		a[i] = countdown(i, <-ch) // want "a channel"
	}
}
