// conform: megabytes 0.000001
package main

func main() {
	a := make([]int, 9)
	//nu:work
	for i := range a {
		a[i] += i
	}
}
