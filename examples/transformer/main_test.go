package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

var tiny = config{width: 16, heads: 2, layers: 2, vocabulary: 50, context: 6}

func times(m matrix, x []float64) (out []float64) {
	for i := range len(m.data) / m.cols {
		s := 0.0
		for j, v := range m.row(i) {
			s += float64(v) * x[j]
		}
		out = append(out, s)
	}
	return out
}

func normal(x []float64) (out []float64) {
	squares := 0.0
	for _, v := range x {
		squares += v * v
	}
	for _, v := range x {
		out = append(out, v/math.Sqrt(squares/float64(len(x))+1e-5))
	}
	return out
}

// textbook returns the logits after a text, a layer at a time, in float64 and without a cache.
func textbook(m *model, text []int) []float64 {
	xs, size := make([][]float64, len(text)), m.width/m.heads
	for t, token := range text {
		for i, v := range m.tokens.row(token) {
			xs[t] = append(xs[t], float64(v+m.positions.row(t)[i]))
		}
	}
	for _, l := range m.stack {
		var keys, values [][]float64
		for _, x := range xs {
			keys, values = append(keys, times(l.key, normal(x))), append(values, times(l.value, normal(x)))
			q, heard := times(l.query, normal(x)), make([]float64, m.width)
			for i := range heard {
				total := 0.0
				for t, key := range keys {
					score := 0.0
					for j := range size {
						score += q[i/size*size+j] * key[i/size*size+j]
					}
					weight := math.Exp(score / math.Sqrt(float64(size)))
					heard[i], total = heard[i]+weight*values[t][i], total+weight
				}
				heard[i] /= total
			}
			for i, v := range times(l.mix, heard) {
				x[i] += v
			}
			hidden := times(l.up, normal(x))
			for i, v := range hidden {
				hidden[i] = max(v, 0)
			}
			for i, v := range times(l.down, hidden) {
				x[i] += v
			}
		}
	}
	return times(m.head, normal(xs[len(xs)-1]))
}

func TestLogitsAreTheTextbooks(t *testing.T) {
	m, text := newModel(tiny, rand.New(rand.NewPCG(1, 2))), []int{3, 49, 0, 3, 17}
	for _, token := range text {
		m.feed(token)
	}
	require.InDeltaSlice(t, textbook(m, text), m.logits, 1e-4)
}
