// gonum's vectors, boxes and triangles.
// conform: require gonum.org/v1/gonum@v0.17.0
package main

import (
	"fmt"

	"gonum.org/v1/gonum/spatial/r3"
)

func main() {
	box := r3.NewBox(-1, -1, -1, 4, 9, 2)
	out := make([]r3.Vec, 50)
	//nu:work
	for i := range out {
		p := r3.Vec{X: float64(i) / 9, Y: 1, Z: float64(i%5) - 2}
		t := r3.Triangle{p, box.Center(), r3.Cross(p, box.Size())}
		out[i] = r3.Add(t.Centroid(), r3.Scale(r3.Dot(p, p), t.Normal()))
		if box.Contains(p) {
			out[i].Z = r3.Norm2(p)
		}
	}
	fmt.Println(out)
}
