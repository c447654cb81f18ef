package main

import (
	"math"
	"math/rand/v2"
)

// A matrix is a weight matrix, row by row.
type matrix struct {
	cols int
	data []float32
}

func (m matrix) row(i int) []float32 { return m.data[i*m.cols:][:m.cols] }

func zeros(rows, cols int) matrix { return matrix{cols, make([]float32, rows*cols)} }

func random(rng *rand.Rand, rows, cols int) matrix {
	m := zeros(rows, cols)
	for i := range m.data {
		m.data[i] = float32(rng.NormFloat64() / math.Sqrt(float64(cols)))
	}
	return m
}

type config struct{ width, heads, layers, vocabulary, context int }

type layer struct {
	query, key, value, mix matrix
	up, down               matrix
	keys, values           matrix // a row for each token so far
}

// A model is a decoder with its weights, and the state of one text.
type model struct {
	config
	tokens, positions, head matrix
	stack                   []layer

	length                      int
	x, normal, q, heard, hidden []float32
	scores                      matrix // a row for each head
	logits                      []float32
}

func newModel(c config, rng *rand.Rand) *model {
	w := c.width
	m := &model{
		config: c, tokens: random(rng, c.vocabulary, w), positions: random(rng, c.context, w), head: random(rng, c.vocabulary, w),
		x: make([]float32, w), normal: make([]float32, w), q: make([]float32, w), heard: make([]float32, w), hidden: make([]float32, 4*w),
		scores: zeros(c.heads, c.context), logits: make([]float32, c.vocabulary),
	}
	for range c.layers {
		m.stack = append(m.stack, layer{
			query: random(rng, w, w), key: random(rng, w, w), value: random(rng, w, w), mix: random(rng, w, w),
			up: random(rng, 4*w, w), down: random(rng, w, 4*w), keys: zeros(c.context, w), values: zeros(c.context, w),
		})
	}
	return m
}

func dot(a, b []float32) (s float32) {
	for i, v := range a {
		s += v * b[i]
	}
	return s
}

// apply sets out to m times x.
func (m matrix) apply(out, x []float32) {
	//nu:work
	for i := range out {
		out[i] = dot(m.row(i), x)
	}
}

// addTo adds m times x to out.
func (m matrix) addTo(out, x []float32) {
	//nu:work
	for i := range out {
		out[i] += dot(m.row(i), x)
	}
}

func add(out, a, b []float32) {
	//nu:work
	for i := range out {
		out[i] = a[i] + b[i]
	}
}

// normalise sets out to x over its root mean square.
func normalise(out, x []float32) {
	var squares float32
	//nu:work
	for _, v := range x {
		squares += v * v
	}
	scale := float32(1 / math.Sqrt(float64(squares)/float64(len(x))+1e-5))
	//nu:work
	for i, v := range x {
		out[i] = v * scale
	}
}

func rectify(x []float32) {
	//nu:work
	for i, v := range x {
		x[i] = max(v, 0)
	}
}

// attend sets m.heard to the values of the tokens so far, weighted by how well their keys match m.q.
func (m *model) attend(l *layer) {
	size, n := m.width/m.heads, m.length+1
	scale := float32(1 / math.Sqrt(float64(size)))
	//nu:work
	for h := range m.heads {
		weights, top := m.scores.row(h)[:n], float32(math.Inf(-1))
		for t := range weights {
			weights[t] = scale * dot(m.q[h*size:][:size], l.keys.row(t)[h*size:])
			top = max(top, weights[t])
		}
		var total float32
		for t, score := range weights {
			weights[t] = float32(math.Exp(float64(score - top)))
			total += weights[t]
		}
		for i := range size {
			var s float32
			for t, weight := range weights {
				s += weight * l.values.row(t)[h*size+i]
			}
			m.heard[h*size+i] = s / total
		}
	}
}

// feed adds a token to the text, and leaves the scores for the next in m.logits.
func (m *model) feed(token int) {
	add(m.x, m.tokens.row(token), m.positions.row(m.length))
	for i := range m.stack {
		l := &m.stack[i]
		normalise(m.normal, m.x)
		l.query.apply(m.q, m.normal)
		l.key.apply(l.keys.row(m.length), m.normal)
		l.value.apply(l.values.row(m.length), m.normal)
		m.attend(l)
		l.mix.addTo(m.x, m.heard)

		normalise(m.normal, m.x)
		l.up.apply(m.hidden, m.normal)
		rectify(m.hidden)
		l.down.addTo(m.x, m.hidden)
	}
	normalise(m.normal, m.x)
	m.head.apply(m.logits, m.normal)
	m.length++
}
