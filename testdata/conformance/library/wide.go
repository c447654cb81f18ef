// math/bits does 128-bit arithmetic, and math its exact functions.
package main

import (
	"fmt"
	"math"
	"math/bits"
)

func main() {
	out := make([]struct {
		q, r uint64
		f    [5]float64
	}, 64)
	//nu:work
	for i := range out {
		lo, carry := bits.Add64(1<<63+uint64(i), 1<<i, 0)
		lo, _ = bits.Sub64(lo, 12345, carry)
		out[i].q, out[i].r = bits.Div64(uint64(i), lo, 1<<i+99)
		x := float64(i-30) * 1.37
		frac, exp := math.Frexp(x)
		whole, _ := math.Modf(x)
		out[i].f = [5]float64{math.Ldexp(frac, exp-1060), math.Mod(x, 0.7), math.Remainder(x, 3), math.Nextafter(whole, 0), math.FMA(x, x, -x*x)}
	}
	fmt.Println(out)
}
