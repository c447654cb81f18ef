
// Records have fields side by side, and sums that only some steps add to.
func Records(z, w []complex64, force, x []float64, next, cells []uint8, n int) {
	//nu:work
	for i := range z { // want "vector lanes" "!no vector lanes"
		z[i] += w[i]
	}
	//nu:work
	for i := range force { // want "force[i] stays in a register" "vector lanes" "!no vector lanes"
		for j := range x {
			if i != j {
				force[i] += 1 / (x[i] - x[j])
			}
		}
	}
	//nu:work
	for i := range n { // want "x[i * n + j - 1] comes in a register" "//nu:dmine 4"
		for j := 1; j < n; j++ {
			x[i*n+j] += x[i*n+j-1]
		}
	}
	//nu:work
	for i := 1; i < n-1; i++ { // want "what a branch reads is in range either way"
		if s := cells[i-1] + cells[i+1]; s == 2 || s == 1 && cells[i] == 1 {
			next[i] = 1
		}
	}
}
