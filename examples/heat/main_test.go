package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Until it reaches the rim, a point of heat keeps its total, and its variance grows by 0.4 a step along each axis.
func TestHeatSpreads(t *testing.T) {
	const n, centre, steps = 67, 33, 30
	p := newPlate(n)
	p.step(centre, centre, 0.5, 1)
	for range steps {
		p.step(0, 0, 0, 0)
	}
	var total, variance float32
	for i, heat := range p.now.Read() {
		total += heat
		variance += heat * float32((i%n-centre)*(i%n-centre))
	}
	assert.InEpsilon(t, 1, total, 1e-4)
	assert.InEpsilon(t, 0.4*steps, variance, 1e-4)
}

func TestFramesShowTheTorch(t *testing.T) {
	movie := animate(64, 3, 100)
	require.Len(t, movie.Image, 3)
	assert.NotEqual(t, movie.Image[0].Pix, movie.Image[1].Pix)
	assert.Positive(t, slices.Max(movie.Image[2].Pix))
}
