package golden

// Saxpy adds a*x to y.
func Saxpy(y, x []float32, a float32) {
	//nu:work
	for i := range y {
		y[i] += a * x[i]
	}
}
