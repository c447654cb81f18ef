//go:build !linux

package bench

import (
	"math"
	"os"
)

func peakBytes(*os.ProcessState) float64 { return math.NaN() }
