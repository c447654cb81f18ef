// Functions that OpenCL lacks come from Go's source; all agree to well beyond the digits printed.
package main

import (
	"fmt"
	"math"
	"math/cmplx"
)

func main() {
	out := make([][6]float64, 40)
	//nu:work
	for i := range out {
		x := 0.3 + float64(i)/3
		lg, _ := math.Lgamma(x)
		z := cmplx.Sqrt(cmplx.Exp(complex(0.1*x, x)))
		out[i] = [6]float64{math.J0(x), math.Yn(2, x), math.Erfinv(x / 14), lg, cmplx.Abs(z), cmplx.Phase(z)}
	}
	fmt.Printf("%.7g\n", out)
}
