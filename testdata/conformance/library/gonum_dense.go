// gonum's matrices, read and written through their methods.
// conform: require gonum.org/v1/gonum@v0.17.0
package main

import (
	"fmt"

	"gonum.org/v1/gonum/mat"
)

func main() {
	a, b := mat.NewDense(9, 4, nil), mat.NewDense(4, 9, nil)
	a.Apply(func(i, j int, _ float64) float64 { return float64(i*i - j) }, a)
	out := make([]float64, 9)
	//nu:work
	for i := range out {
		_, cols := a.Dims()
		for j := range cols {
			b.Set(j, i, 2*a.At(i, j))
		}
		out[i] = a.RawRowView(i)[1]
	}
	fmt.Println(out, b.RawMatrix().Data)
}
