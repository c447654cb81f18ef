// Memory that an inner loop makes is new in each iteration, and lasts for as long as something points to it.
// Pointers into different captured variables are equal when their addresses are.
// conform: launches 4
package main

import "fmt"

type (
	ball struct{ x, r int }
	box  struct{ in *ball }
	node struct {
		v    int
		next *node
	}
	named struct {
		name string
		v    int
	}
)

func find(balls []ball, x int) *ball {
	for _, b := range balls {
		if b.x == x {
			return &b
		}
	}
	return nil
}

func (b *box) put(in *ball) { b.in = in }

func bits(conds ...bool) (n int) {
	for k, c := range conds {
		if c {
			n |= 1 << k
		}
	}
	return n
}

func main() {
	balls, out := make([]ball, 12), make([]int, 12)
	for i := range balls {
		balls[i] = ball{(i*7+3)%11 - 2, i}
	}
	//nu:work
	for i := range out {
		var best, second *ball
		for _, b := range balls[:i] {
			if best == nil || b.x > best.x {
				second, best = best, &b
			}
		}
		if second != nil {
			second.r += 10
			out[i] = best.r*100 + second.r
		}
		if p := find(balls, i); p != nil {
			out[i] += 10000 * p.r
		}
	}
	fmt.Println("held by variables", out)

	//nu:work
	for i := range out {
		var kept *box
		out[i] = 0
		for r := range i {
			old := kept
			for c := range r {
				if b := (ball{r, c}); balls[(r+c)%12].x > 2 {
					kept = new(box)
					kept.put(&b)
				}
			}
			if old != nil {
				out[i] += old.in.x*10 + old.in.r
			}
		}
	}
	fmt.Println("held by memory that is kept too", out)

	//nu:work
	for i := range out {
		var head *node
		rows := make([][]int, 3)
		for k := range rows {
			rows[k] = make([]int, 2)
			rows[k][i%2] = k + i
			if i>>k&1 == 1 {
				head = &node{k + 1, head}
			}
		}
		out[i] = rows[i%3][0] + rows[0][1]
		for n := head; n != nil; n = n.next {
			out[i] = out[i]*10 + n.v
		}
	}
	fmt.Println("constant counts", out)

	var x, y ball
	var none *ball
	names := []named{{"a", 1}, {"b", 2}, {"c", 3}}
	fifth, tail, px, last := &balls[4], balls[3:], &x, &names[2]
	//nu:work
	for i := range out {
		own, p := balls[i], &balls[i]
		switch i {
		case 0:
			p = &own
		case 1:
			p = &x
		case 2:
			p = nil
		}
		out[i] = bits(p == fifth, p == &tail[2], p == px, p == none, px == &x, px == &y, &names[i%3] == last, &balls[i].r == &fifth.r)
	}
	fmt.Println("compared", out)
}
