// time.Duration rounds and converts by its own methods.
package main

import (
	"fmt"
	"time"
)

func main() {
	out := make([]float64, 100)
	//nu:work
	for i := range out {
		d := time.Duration(i-50) * 1234567891 * 97
		out[i] = d.Round(time.Minute).Hours() + d.Abs().Truncate(time.Second).Seconds() + float64(d.Milliseconds())
	}
	fmt.Println(out)
}
