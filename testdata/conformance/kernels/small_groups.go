// Tiles, patches, teams and streams in groups of 32, which every device allows. Small enough for Oclgrind.
// conform: launches 5
package main

import "fmt"

func ramp(n int) []int32 {
	s := make([]int32, n)
	for i := range s {
		s[i] = int32(i*i%23 - 11)
	}
	return s
}

func show(name string, s []int32) {
	sum := 0
	for i, v := range s {
		sum += (i%7 + 1) * int(v)
	}
	fmt.Println(name, sum)
}

func main() {
	n, m, depth := 37, 35, 19
	a, b, c, y := ramp(n*m), ramp(depth*m), make([]int32, n*m), make([]int32, n)
	//nu:work
	//nu:schedule gpu i(block=4 group=4) j(block=4 group=8) k(block=4) pack=a,b narrow jam depth=8
	for i := range n {
		for j := range m {
			var s int32
			for k := range depth {
				s += a[i*depth+k] * b[k*m+j]
			}
			c[i*m+j] = s
		}
	}
	show("product", c)

	//nu:work
	//nu:schedule gpu j(block=4 group=4) i(group=8) pack=a narrow jam
	for i := range n {
		for j := range m {
			c[j*n+i] = a[i*m+j]
		}
	}
	show("transpose", c)

	//nu:work
	//nu:schedule gpu i(group=4) j(block=2 group=8) narrow jam
	for i := range n {
		var s int32
		for j := range m {
			s += a[i*m+j] * b[j]
		}
		y[i] = s
	}
	show("rows", y)

	start := make([]int32, n+1)
	for i := range n {
		start[i+1] = start[i] + int32(i%9)
	}
	//nu:work
	//nu:schedule gpu i(group=32) narrow jam depth=64 stream
	for i := range y {
		var s int32
		for k := start[i]; k < start[i+1]; k++ {
			s += a[k] * b[a[k]+11]
		}
		y[i] = s
	}
	show("sparse", y)

	bins := make([]int, 23)
	//nu:work
	//nu:schedule gpu v(block=4 group=32) private narrow jam
	for _, v := range a {
		bins[v+11] += int(v) << 29
	}
	fmt.Println(bins)
}
