// NU_CHECK compares rows that a loop makes, and finds a change to objects or a map under nu.Keep.
// conform: env NU_CHECK=1
// conform: launches 3
package main

import (
	"fmt"
	"strings"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

type item struct {
	next  *item
	price int
}

type shop struct {
	items []*item
	taxes map[int]int
}

func (s *shop) total() (sum int) {
	//nu:work
	for i, it := range s.items {
		sum += it.price + s.taxes[i]
	}
	return sum
}

func try(f func()) {
	defer func() {
		_, why, _ := strings.Cut(fmt.Sprint(recover()), "NU_CHECK: ")
		why, _, _ = strings.Cut(why, " at ")
		fmt.Println(why)
	}()
	f()
}

func main() {
	rows := make([][]int, 3)
	//nu:work
	for i := range rows {
		rows[i] = make([]int, i+1)
		rows[i][i] = i + 5
	}
	fmt.Println(rows)

	s := &shop{[]*item{{price: 3}, {price: 4}}, map[int]int{1: 10}}
	defer nu.Keep(s)()
	fmt.Println(s.total())
	s.taxes[0] = 1
	try(func() { s.total() })
	s.taxes = nil // a field of s itself may change
	fmt.Println(s.total())
	s.items[1].price++
	try(func() { s.total() })
}
