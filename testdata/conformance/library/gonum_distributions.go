// gonum's distributions hold an interface that these methods do not use.
// conform: require gonum.org/v1/gonum@v0.17.0
package main

import (
	"fmt"

	"gonum.org/v1/gonum/stat/distuv"
)

func main() {
	normal, weibull := distuv.Normal{Mu: 1, Sigma: 2}, distuv.Weibull{K: 1.5, Lambda: 3}
	out := make([][3]float64, 40)
	//nu:work
	for i := range out {
		x := float64(i+1) / 5
		out[i] = [3]float64{normal.CDF(x), normal.Prob(x), weibull.Survival(x)}
	}
	fmt.Printf("%.7g\n", out)
}
