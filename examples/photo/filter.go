package main

import "image"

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
}

// split takes a picture apart. In the borders, the nearest pixel repeats.
func split(img *image.NRGBA) *planes {
	p := &planes{w: img.Rect.Dx(), h: img.Rect.Dy()}
	for c := range p.src {
		p.dst[c] = make([]uint8, p.w*p.h)
		p.src[c] = make([]uint8, 0, (p.w+2*radius)*(p.h+2*radius))
		for y := -radius; y < p.h+radius; y++ {
			row := img.Pix[min(max(y, 0), p.h-1)*img.Stride:]
			for x := -radius; x < p.w+radius; x++ {
				p.src[c] = append(p.src[c], row[4*min(max(x, 0), p.w-1)+c])
			}
		}
	}
	return p
}

func (p *planes) apply(f filter) {
	for c := range p.src {
		f(p.dst[c], p.src[c], p.w, p.h)
	}
}

// join puts the filtered colours back into the picture that was split. Transparency is left as it was.
func (p *planes) join(img *image.NRGBA) {
	for c, plane := range p.dst {
		for i, v := range plane {
			img.Pix[4*i+c] = v
		}
	}
}
