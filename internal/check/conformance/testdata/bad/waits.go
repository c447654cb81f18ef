// conform: waits 1
package main

import "runtime"

func main() {
	a := make([]int, 9)
	for range 3 {
		//nu:work
		for i := range a {
			a[i] += i
		}
		runtime.Gosched()
	}
}
