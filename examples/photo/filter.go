package main

import (
	"image"
	"image/color"
)

const (
	radius = 3
	taps   = 2*radius + 1
)

// A filter computes one colour of a w by h picture. src has a border of radius pixels on each side.
type filter func(dst, src []uint8, w, h int)

var filters = map[string]filter{"blur": blur, "sharpen": sharpen, "edges": edges}

func blur(dst, src []uint8, w, h int) { convolve(dst, src, gaussian(1, 0), w, h) }

// sharpen is an unsharp mask: it moves each pixel away from its blurred self.
func sharpen(dst, src []uint8, w, h int) { convolve(dst, src, gaussian(-2, 3), w, h) }

// gaussian returns the weights of a blur times scale, plus the picture itself times centre.
func gaussian(scale, centre float32) []float32 {
	binomial := [taps]float32{1, 6, 15, 20, 15, 6, 1}
	weights := make([]float32, taps*taps)
	for i := range weights {
		weights[i] = scale * binomial[i/taps] * binomial[i%taps] / (64 * 64)
	}
	weights[len(weights)/2] += centre
	return weights
}

func convolve(dst, src []uint8, weights []float32, w, h int) {
	stride := w + 2*radius
	//nu:work
	for y := range h {
		for x := range w {
			var sum float32
			for dy := range taps {
				for dx := range taps {
					sum += weights[dy*taps+dx] * float32(src[(y+dy)*stride+x+dx])
				}
			}
			dst[y*w+x] = uint8(min(max(int32(sum+0.5), 0), 255))
		}
	}
}

// edges is the Sobel operator.
func edges(dst, src []uint8, w, h int) {
	stride := w + 2*radius
	//nu:work
	for y := range h {
		for x := range w {
			at := func(dx, dy int) int32 { return int32(src[(y+radius+dy)*stride+x+radius+dx]) }
			gx := at(1, -1) + 2*at(1, 0) + at(1, 1) - at(-1, -1) - 2*at(-1, 0) - at(-1, 1)
			gy := at(-1, 1) + 2*at(0, 1) + at(1, 1) - at(-1, -1) - 2*at(0, -1) - at(1, -1)
			dst[y*w+x] = uint8(min(max(gx, -gx)+max(gy, -gy), 255))
		}
	}
}

// planes holds red, green and blue apart, so that neighbouring iterations touch neighbouring bytes.
type planes struct {
	w, h     int
	src, dst [3][]uint8
	alpha    []uint8 // with a border, like src
}

// split takes any picture apart. In the borders, the nearest pixel repeats.
func split(img image.Image) *planes {
	b := img.Bounds()
	w, h := b.Dx()+2*radius, b.Dy()+2*radius
	red, green, blue, alpha := make([]uint8, w*h), make([]uint8, w*h), make([]uint8, w*h), make([]uint8, w*h)
	//nu:work
	for y := range h {
		for x := range w {
			at := img.At(b.Min.X+min(max(x-radius, 0), b.Dx()-1), b.Min.Y+min(max(y-radius, 0), b.Dy()-1))
			c, i := color.NRGBAModel.Convert(at).(color.NRGBA), y*w+x
			red[i], green[i], blue[i], alpha[i] = c.R, c.G, c.B, c.A
		}
	}
	p := &planes{w: b.Dx(), h: b.Dy(), src: [3][]uint8{red, green, blue}, alpha: alpha}
	for c := range p.dst {
		p.dst[c] = make([]uint8, p.w*p.h)
	}
	return p
}

func (p *planes) apply(f filter) {
	for c := range p.src {
		f(p.dst[c], p.src[c], p.w, p.h)
	}
}

// join makes a picture of the filtered colours. Transparency is left as it was.
func (p *planes) join() *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, p.w, p.h))
	for y := range p.h {
		for x := range p.w {
			i := y*p.w + x
			img.SetNRGBA(x, y, color.NRGBA{p.dst[0][i], p.dst[1][i], p.dst[2][i], p.alpha[(y+radius)*(p.w+2*radius)+x+radius]})
		}
	}
	return img
}
