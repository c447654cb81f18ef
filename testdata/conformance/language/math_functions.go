// Every function of package math keeps Go's special cases and is close to Go's result elsewhere.
// conform: launches 3
package main

import (
	"fmt"
	"math"
)

const unary, binary, exact = 30, 6, 14

func approximate(x float64) [unary]float64 {
	lg, _ := math.Lgamma(x)
	sin, cos := math.Sincos(x)
	return [...]float64{math.Acos(x), math.Acosh(x), math.Asin(x), math.Asinh(x), math.Atan(x), math.Atanh(x), math.Cbrt(x),
		math.Cos(x), math.Cosh(x), math.Erf(x), math.Erfc(x), math.Exp(x), math.Exp2(x), math.Expm1(x), math.Log(x), math.Log10(x),
		math.Log1p(x), math.Log2(x), math.Sin(x), math.Sinh(x), math.Tan(x), math.Tanh(x), math.Gamma(x), lg, sin, cos,
		math.Erfinv(x), math.J0(x), math.Y1(x), math.Logb(x)}
}

func pairs(x, y float64) [binary]float64 {
	return [...]float64{math.Pow(x, y), math.Atan2(x, y), math.Hypot(x, y), math.Pow(x, 2), math.Pow(x, 0.5), math.Pow(2, y)}
}

func exactly(x, y float64) [exact]float64 {
	frac, exp := math.Frexp(x)
	whole, part := math.Modf(x)
	return [...]float64{math.Mod(x, y), math.Remainder(x, y), math.Dim(x, y), math.Copysign(x, math.Abs(y)-1e-9), math.Nextafter(x, y),
		math.FMA(x, y, 0.1), frac, float64(exp), whole, part, math.Ldexp(x, 7), math.Pow10(exp % 400), math.Max(x, y), float64(math.Ilogb(x))}
}

// agree reports whether got is want, or near it if that is an ordinary number.
func agree(got, want, tolerance float64) bool {
	if want != want || got != got {
		return want != want && got != got
	}
	if want == 0 || math.IsInf(want, 0) {
		return math.Float64bits(got) == math.Float64bits(want)
	}
	return math.Abs(got-want) <= tolerance*math.Abs(want)
}

func main() {
	zero := 0.0
	v := []float64{0, -zero, 1, -1, 0.5, -0.5, 2, -2, 3, -3, 2.5, 0.001, 10, 77.25, -800, 800, math.Inf(1), math.Inf(-1), math.NaN()}
	n := len(v)
	a, b, c := make([][unary]float64, n), make([][binary]float64, n*n), make([][exact]float64, n*n)
	//nu:work
	for i, x := range v {
		a[i] = approximate(x)
	}
	//nu:work
	for k := range b {
		b[k] = pairs(v[k/n], v[k%n])
	}
	//nu:work
	for k := range c {
		if x, y := v[k/n], v[k%n]; y == y {
			c[k] = exactly(x, y)
		}
	}
	report := func(kind string, x, y float64, got, want []float64, tolerance float64) {
		for f := range want {
			if !agree(got[f], want[f], tolerance) {
				fmt.Println(kind, f, "of", x, y, "is", got[f], "not", want[f])
			}
		}
	}
	for i, x := range v {
		want := approximate(x)
		report("unary", x, 0, a[i][:], want[:], 1e-12)
		for j, y := range v {
			near, same := pairs(x, y), exactly(x, y)
			report("binary", x, y, b[i*n+j][:], near[:], 1e-12)
			if y == y {
				report("exact", x, y, c[i*n+j][:], same[:], 0)
			}
		}
	}
	fmt.Println("compared", n, "values")
}
