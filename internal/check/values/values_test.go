package values

import (
	"image"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

// A kind makes its data for a size, and returns a marked loop and a plain one, each of which fills out.
type kind func(out []float64) (marked, plain func())

var kinds = map[string]kind{
	"interface": picture, "mixed": mixed, "closure": closure, "pointers": pointers, "strings": prefixes, "maps": lookups,
	"make": windows, "append": divisors, "buffer": buffer, "rows": rows, "recursion": recursion, "headers": headers, "assembly": assembly,
}

func TestKinds(t *testing.T) {
	for name, prepare := range kinds {
		got, want := make([]float64, 300), make([]float64, 300)
		marked, _ := prepare(got)
		_, plain := prepare(want)
		marked()
		plain()
		require.Equal(t, want, got, name)
		require.NotZero(t, slices.Max(want), name)
	}
}

func BenchmarkKinds(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(kinds)) {
		b.Run(name, func(b *testing.B) {
			marked, plain := kinds[name](make([]float64, 100_000))
			nu.Warm(marked)
			best := [2]time.Duration{math.MaxInt64, math.MaxInt64}
			for b.Loop() {
				for k, f := range []func(){marked, plain} {
					start := time.Now()
					f()
					best[k] = min(best[k], time.Since(start))
				}
			}
			b.ReportMetric(best[1].Seconds()/best[0].Seconds(), "x-plain")
			b.ReportMetric(float64(best[0]), "ns/op")
		})
	}
}

func each(out []float64, f func(i int) float64) func() {
	return func() {
		for i := range out {
			out[i] = f(i)
		}
	}
}

func ramp(n int) []float64 {
	a := make([]float64, n)
	for i := range a {
		a[i] = float64(i * i % 101)
	}
	return a
}

func brightness(img image.Image, y int) float64 {
	var sum uint32
	for x := range 32 {
		r, g, b, _ := img.At(x, y).RGBA()
		sum += r + 2*g + b
	}
	return float64(sum)
}

func picture(out []float64) (marked, plain func()) {
	rgba := image.NewRGBA(image.Rect(0, 0, 32, len(out)))
	for i := range rgba.Pix {
		rgba.Pix[i] = uint8(i * 7)
	}
	var img image.Image = rgba
	return func() {
		//nu:work
		for y := range out {
			out[y] = brightness(img, y)
		}
	}, each(out, func(y int) float64 { return brightness(img, y) })
}

type shape interface{ distance(x float64) float64 }

type (
	point    float64
	interval struct{ lo, hi float64 }
)

func (p point) distance(x float64) float64     { return math.Abs(x - float64(p)) }
func (v *interval) distance(x float64) float64 { return math.Abs(x-v.lo) + math.Abs(x-v.hi) }

func nearest(shapes []shape, x float64) float64 {
	best := math.MaxFloat64
	for _, s := range shapes {
		if d := s.distance(x); d < best {
			best = d
		}
	}
	return best
}

func mixed(out []float64) (marked, plain func()) {
	var shapes []shape
	for _, x := range ramp(24) {
		shapes = append(shapes, point(x), &interval{x, 3 * x})
	}
	return func() {
		//nu:work
		for i := range out {
			out[i] = nearest(shapes, float64(i))
		}
	}, each(out, func(i int) float64 { return nearest(shapes, float64(i)) })
}

func iterate(f func(float64) float64, x float64) float64 {
	for range 32 {
		x = f(x)
	}
	return x
}

func orbits(out []float64, f func(float64) float64) (marked, plain func()) {
	return func() {
		//nu:work
		for i := range out {
			out[i] = iterate(f, float64(i))
		}
	}, each(out, func(i int) float64 { return iterate(f, float64(i)) })
}

func closure(out []float64) (marked, plain func()) {
	c := float64(len(out))
	return orbits(out, func(x float64) float64 { return math.Sqrt(x + c) })
}

type particle struct {
	name     string
	at, pace float64
}

func (p *particle) advance() float64 {
	for range 24 {
		p.pace -= p.at / math.Sqrt(1+float64(p.at*p.at))
		p.at += p.pace / 8
	}
	return p.at
}

func pointers(out []float64) (marked, plain func()) {
	var all []*particle
	for _, x := range ramp(len(out)) {
		all = append(all, &particle{name: "p", at: x})
	}
	return func() {
		//nu:work
		for i, p := range all {
			out[i] = p.advance()
		}
	}, each(out, func(i int) float64 { return all[i].advance() })
}

func names(n int) (list []string) {
	for i := range n {
		list = append(list, "user"+strconv.Itoa(i*i))
	}
	return list
}

func matching(s string, wanted []string) (n float64) {
	for _, prefix := range wanted {
		if strings.HasPrefix(s, prefix) {
			n++
		}
	}
	return n
}

func prefixes(out []float64) (marked, plain func()) {
	all := names(len(out))
	wanted := all[:16]
	return func() {
		//nu:work
		for i, s := range all {
			out[i] = matching(s, wanted)
		}
	}, each(out, func(i int) float64 { return matching(all[i], wanted) })
}

func score(weights map[int]float64, i int) (sum float64) {
	for k := range 16 {
		sum += weights[(i*31+k*k)%4096]
	}
	return sum
}

func lookups(out []float64) (marked, plain func()) {
	weights := map[int]float64{}
	for i, x := range ramp(2000) {
		weights[2*i] = x
	}
	return func() {
		//nu:work
		for i := range out {
			out[i] = score(weights, i)
		}
	}, each(out, func(i int) float64 { return score(weights, i) })
}

// median sorts a copy of some values in window.
func median(window, values []float64) float64 {
	for k := range window {
		at := k
		for ; at > 0 && window[at-1] > values[k]; at-- {
			window[at] = window[at-1]
		}
		window[at] = values[k]
	}
	return window[len(window)/2]
}

func windows(out []float64) (marked, plain func()) {
	signal, width := ramp(len(out)+15), 15
	return func() {
		//nu:work
		for i := range out {
			out[i] = median(make([]float64, width), signal[i:])
		}
	}, each(out, func(i int) float64 { return median(make([]float64, width), signal[i:]) })
}

func middleDivisor(n int) float64 {
	var found []int
	for d := 1; d < 40; d++ {
		if n%d == 0 {
			found = append(found, d)
		}
	}
	return float64(found[len(found)/2])
}

func divisors(out []float64) (marked, plain func()) {
	return func() {
		//nu:work
		for i := range out {
			out[i] = middleDivisor(i)
		}
	}, each(out, middleDivisor)
}

func smooth(weights, signal []float64) float64 {
	var total, sum float64
	for k := range weights {
		weights[k] = 1 / (1 + math.Abs(signal[k]-signal[0]))
		total += weights[k]
	}
	for k, w := range weights {
		sum += float64(w / total * signal[k])
	}
	return sum
}

func buffer(out []float64) (marked, plain func()) {
	signal, weights, others := ramp(len(out)+31), make([]float64, 31), make([]float64, 31)
	return func() {
		//nu:work
		for i := range out {
			out[i] = smooth(weights, signal[i:])
		}
	}, each(out, func(i int) float64 { return smooth(others, signal[i:]) })
}

func distances(row, xs []float64, from float64) float64 {
	for j := range row {
		row[j] = math.Sqrt(math.Sqrt(from+xs[j]) / (1 + xs[j]))
	}
	return row[len(row)-1]
}

func rows(out []float64) (marked, plain func()) {
	xs, table := ramp(1000), make([][]float64, len(out)/100)
	return func() {
			//nu:work
			for i := range table {
				table[i] = make([]float64, len(xs))
				out[i] = distances(table[i], xs, float64(i))
			}
		}, each(out[:len(table)], func(i int) float64 {
			table[i] = make([]float64, len(xs))
			return distances(table[i], xs, float64(i))
		})
}

// area integrates a curve by halving, until the halves agree with the whole.
func area(lo, hi, whole float64, depth int) float64 {
	mid := (lo + hi) / 2
	left, right := float64((mid-lo)*math.Sqrt(lo+mid)), float64((hi-mid)*math.Sqrt(mid+hi))
	if depth == 0 || math.Abs(left+right-whole) < 1e-12 {
		return left + right
	}
	return area(lo, mid, left, depth-1) + area(mid, hi, right, depth-1)
}

func recursion(out []float64) (marked, plain func()) {
	return func() {
		//nu:work
		for i := range out {
			out[i] = area(0, float64(i), 0, 4)
		}
	}, each(out, func(i int) float64 { return area(0, float64(i), 0, 4) })
}

func norm(a []float64) (sum float64) {
	for _, x := range a {
		sum += math.Sqrt(x)
	}
	return sum
}

func headers(out []float64) (marked, plain func()) {
	a := ramp(2*len(out) + 32)
	return func() {
		//nu:work
		for to, from := 0, 0; to+1 <= len(out); to, from = to+1, from+2 {
			out[to] = norm(a[from : from+32])
		}
	}, each(out, func(i int) float64 { return norm(a[2*i : 2*i+32]) })
}

func assembly(out []float64) (marked, plain func()) {
	a, taps := ramp(len(out)+128), ramp(128)
	return func() {
		//nu:work
		for i := range out {
			out[i] = dot(taps, a[i:])
		}
	}, each(out, func(i int) float64 { return dot(taps, a[i:]) })
}
