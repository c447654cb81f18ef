// gonum's quaternions, dual numbers and comparisons.
// conform: require gonum.org/v1/gonum@v0.17.0
package main

import (
	"fmt"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/num/dual"
	"gonum.org/v1/gonum/num/quat"
)

func main() {
	out := make([][3]float64, 50)
	//nu:work
	for i := range out {
		x := float64(i)/7 + 1
		q := quat.Number{Real: x, Imag: 2, Jmag: -x, Kmag: 0.5}
		d := dual.Number{Real: x, Emag: 1}
		out[i][0], out[i][1] = quat.Mul(q, quat.Conj(quat.Scale(3, q))).Real, dual.Inv(dual.Mul(d, dual.Add(d, d))).Emag
		if !scalar.EqualWithinAbsOrRel(x, 3, 0.2, 0.01) {
			out[i][2] = scalar.RoundEven(x, 2)
		}
	}
	fmt.Println(out)
}
