//go:build !noasm

package values

// dot returns the dot product of x and the front of y, which must be as long.
//
//go:noescape
func dot(x, y []float64) (sum float64)
