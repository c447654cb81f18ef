package load

import "math"

func roots(x []float64) {
	//nu:work
	for i := range x {
		x[i] = math.Sqrt(x[i])
	}
}
