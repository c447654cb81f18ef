package overhead

import (
	"math"
	"testing"
	"time"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

const elements = 10_000_000

// churn is some tens of nanoseconds of work.
func churn(x uint32) uint32 {
	for range 16 {
		x = (x ^ x>>15) * 0x2c1b3c6d
	}
	return x
}

// Each form comes as a marked loop and as the same loop unmarked. They return something to compare.
var orderedForms = []struct {
	name          string
	marked, plain func(out, in []uint32) int
}{
	{"scan", func(out, in []uint32) int {
		var sum uint32
		//nu:work
		for i, v := range in {
			sum += v
			out[i] = sum
		}
		return int(out[elements/2])
	}, func(out, in []uint32) int {
		var sum uint32
		for i, v := range in {
			sum += v
			out[i] = sum
		}
		return int(out[elements/2])
	}},
	{"scan-work", func(out, in []uint32) int {
		var sum uint32
		//nu:work
		for i, v := range in {
			sum += churn(v)
			out[i] = sum
		}
		return int(out[elements/2])
	}, func(out, in []uint32) int {
		var sum uint32
		for i, v := range in {
			sum += churn(v)
			out[i] = sum
		}
		return int(out[elements/2])
	}},
	{"filter", func(out, in []uint32) int {
		out = out[:0]
		//nu:work
		for _, v := range in {
			if v%4 == 0 {
				out = append(out, v)
			}
		}
		return len(out) + int(out[len(out)/2])
	}, func(out, in []uint32) int {
		out = out[:0]
		for _, v := range in {
			if v%4 == 0 {
				out = append(out, v)
			}
		}
		return len(out) + int(out[len(out)/2])
	}},
	{"filter-work", func(out, in []uint32) int {
		out = out[:0]
		//nu:work
		for _, v := range in {
			if churn(v)>>30 == 0 {
				out = append(out, v)
			}
		}
		return len(out) + int(out[len(out)/2])
	}, func(out, in []uint32) int {
		out = out[:0]
		for _, v := range in {
			if churn(v)>>30 == 0 {
				out = append(out, v)
			}
		}
		return len(out) + int(out[len(out)/2])
	}},
	{"match", func(_, in []uint32) int { return firstMatch(in, in[elements-9]) }, func(_, in []uint32) int { return plainMatch(in, in[elements-9]) }},
	{"match-early", func(_, in []uint32) int { return firstMatch(in, in[elements/100]) }, func(_, in []uint32) int { return plainMatch(in, in[elements/100]) }},
	{"match-work", func(_, in []uint32) int {
		want := churn(in[elements-9])
		//nu:work
		for i, v := range in {
			if churn(v) == want {
				return i
			}
		}
		return -1
	}, func(_, in []uint32) int {
		want := churn(in[elements-9])
		for i, v := range in {
			if churn(v) == want {
				return i
			}
		}
		return -1
	}},
	{"sort", func(out, in []uint32) int {
		next := bucketStarts()
		//nu:work
		for _, v := range in {
			out[next[v>>24]] = v
			next[v>>24]++
		}
		return int(out[next[99]-1])
	}, func(out, in []uint32) int {
		next := bucketStarts()
		for _, v := range in {
			out[next[v>>24]] = v
			next[v>>24]++
		}
		return int(out[next[99]-1])
	}},
}

func firstMatch(in []uint32, want uint32) int {
	//nu:work
	for i, v := range in {
		if v == want {
			return i
		}
	}
	return -1
}

func plainMatch(in []uint32, want uint32) int {
	for i, v := range in {
		if v == want {
			return i
		}
	}
	return -1
}

// bucketRoom is more than any of the 256 buckets gets.
const bucketRoom = elements / 250

func bucketStarts() []int32 {
	next := make([]int32, 256)
	for k := range next {
		next[k] = int32(k * bucketRoom)
	}
	return next
}

// BenchmarkOrdered reports how many times quicker than plain Go each form is, by the best time of each.
func BenchmarkOrdered(b *testing.B) {
	needTranslation(b)
	in, out := make([]uint32, elements), make([]uint32, 256*bucketRoom)
	for i := range in {
		in[i] = churn(uint32(i))
	}
	for _, form := range orderedForms {
		b.Run(form.name, func(b *testing.B) {
			var got int
			nu.Warm(func() { got = form.marked(out, in) })
			if clear(out); got != form.plain(out, in) {
				b.Fatal("the results differ")
			}
			best := [2]time.Duration{math.MaxInt64, math.MaxInt64}
			for b.Loop() {
				for k, f := range []func(_, _ []uint32) int{form.plain, form.marked} {
					start := time.Now()
					f(out, in)
					best[k] = min(best[k], time.Since(start))
				}
			}
			b.ReportMetric(float64(best[0])/float64(best[1]), "times")
			b.ReportMetric(float64(best[1]), "ns/op")
		})
	}
}
