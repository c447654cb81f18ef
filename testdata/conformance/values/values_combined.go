// Values that meet other features: atomics in objects, recursive iterators, embedded interfaces, generic interfaces, and writes through them.
// conform: launches 6
package main

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"iter"
	"sync/atomic"
)

type bin struct {
	label string
	n     int64
}

type tree struct {
	left, right *tree
	key         int
}

func (t *tree) all() iter.Seq[int] {
	return func(yield func(int) bool) { t.push(yield) }
}

func (t *tree) push(yield func(int) bool) bool {
	return t == nil || t.left.push(yield) && yield(t.key) && t.right.push(yield)
}

type flipped struct{ image.Image }

func (f flipped) At(x, y int) color.Color { return f.Image.At(y, x) }

type getter[T any] interface{ get(int) T }

type table[T any] []T

func (t table[T]) get(i int) T { return t[i%len(t)] }

type mover interface{ move(int) }

type walker struct{ at int }

func (w *walker) move(by int) { w.at += by }

type jumper struct{ trail []int }

func (j *jumper) move(by int) { j.trail[by%len(j.trail)] = by }

func blit(dst *image.Gray, src image.Image) {
	//nu:work
	for y := range 3 {
		var canvas draw.Image = dst
		for x := range 3 {
			canvas.Set(x, y, src.At(x, y))
		}
	}
}

func main() {
	bins := []*bin{{"a", 0}, {"b", 5}}
	//nu:work
	for i := range 100 {
		atomic.AddInt64(&bins[i%2].n, int64(i))
	}
	fmt.Println(*bins[0], *bins[1])

	root, out := &tree{&tree{nil, &tree{key: 2}, 1}, &tree{key: 9}, 5}, make([]int, 8)
	//nu:work
	for i := range out {
		for key := range root.all() {
			if key > i {
				break
			}
			out[i] = 10*out[i] + key
		}
	}
	fmt.Println(out)

	getters := []getter[int]{table[int]{1, 2}, table[int]{7}}
	//nu:work
	for i := range out {
		out[i] = getters[i%2].get(i / 2)
	}
	fmt.Println(out)

	w, j := &walker{1}, &jumper{make([]int, 3)}
	for _, movers := range [][]mover{{w, j}, {j, w, w}} {
		//nu:work
		for i, m := range movers {
			m.move(i + 4)
		}
	}
	fmt.Println(*w, *j)

	src, dst := image.NewPaletted(image.Rect(0, 0, 3, 3), color.Palette{color.White, color.RGBA{90, 0, 0, 255}}), image.NewGray(image.Rect(0, 0, 3, 3))
	src.Pix[1] = 1
	blit(dst, src)
	fmt.Println(dst.Pix)
	blit(dst, flipped{src})
	fmt.Println(dst.Pix)
}
