//go:build !nugo

// Package stats is a library that commits its generated files. Its users need only the go command:
// with -tags nugo its loops run on a device, and without the tag they are plain Go.
package stats

//go:generate go run github.com/nugo-gpu/nugo/cmd/nugo generate

// Moments returns the mean and the variance of x. Both are NaN if x is empty.
func Moments(x []float64) (mean, variance float64) {
	//nu:work
	for _, v := range x {
		mean += v
	}
	mean /= float64(len(x))
	//nu:work
	for _, v := range x {
		variance += (v - mean) * (v - mean)
	}
	return mean, variance / float64(len(x))
}
