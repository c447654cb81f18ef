// image.Rectangle has value methods; image/color converts between models.
package main

import (
	"fmt"
	"image"
	"image/color"
)

func main() {
	window := image.Rect(3, 4, 40, 30)
	out := make([]struct {
		r image.Rectangle
		p image.Point
		c [4]uint32
	}, 60)
	//nu:work
	for i := range out {
		r := image.Rect(i, 50-i, 2*i, 20).Inset(1)
		out[i].r = r.Intersect(window).Union(image.Rect(9, 9, 10, 10))
		out[i].p = r.Max.Mul(-3).Mod(window)
		c, m, y, k := color.RGBToCMYK(uint8(4*i), uint8(i*i), 77)
		out[i].c[0], out[i].c[1], out[i].c[2], out[i].c[3] = color.CMYK{C: c, M: m, Y: y, K: k}.RGBA()
	}
	fmt.Println(out)
}
