// The rounding functions run on every driver, also on Oclgrind, which accepts Clang's builtins for them but cannot run those.
package main

import (
	"fmt"
	"math"
)

func main() {
	out := make([]float64, 70)
	//nu:work
	for i := range out {
		x := float64(i-35) / 4
		out[i] = math.Floor(x) + 100*math.Ceil(x) + 1e4*math.Trunc(x) + 1e6*math.RoundToEven(x)
	}
	fmt.Println(out)
}
