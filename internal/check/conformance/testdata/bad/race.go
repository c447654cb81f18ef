// The directive is not true here: every iteration writes a[0].
package main

func main() {
	a, at := make([]int, 99), make([]int, 99)
	//nu:work
	for i := range at {
		a[at[i]] = i
	}
}
