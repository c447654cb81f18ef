// Two type parameters go together: each function type fits only one of the element types.
// conform: launches 2
package main

import "fmt"

type floor[T float32 | float64] struct{ k T }

func (f floor[T]) apply(x T) T { return max(x, f.k) }

func over[T float32 | float64, F interface{ apply(T) T }](f F, a []T) {
	//nu:work
	for i := range a {
		a[i] = f.apply(a[i])
	}
}

func raise[T float32 | float64](a []T) { over(floor[T]{2}, a) }

func main() {
	a, b := []float64{1, 3}, []float32{4, 0}
	over(floor[float64]{1.5}, a)
	raise(b)
	fmt.Println(a, b)
}
