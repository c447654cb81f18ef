package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEnergyIsConserved(t *testing.T) {
	c := newCluster(301)
	before, x := c.energy(), c.x[0]
	c.advance(100, 0.01)
	assert.NotEqual(t, x, c.x[0])
	assert.InEpsilon(t, before, c.energy(), 0.01)
}

func TestTwoStarsSwapPlacesInHalfAnOrbit(t *testing.T) {
	speed := math.Sqrt(2 / math.Pow(4+softening, 1.5))
	pair := func(v float64) []float32 { return []float32{float32(v), float32(-v)} }
	c := cluster{x: pair(1), y: pair(0), z: pair(0), vx: pair(0), vy: pair(speed), vz: pair(0), mass: []float32{1, 1}}
	c.advance(1000, float32(math.Pi/speed/1000))
	assert.InDeltaSlice(t, pair(-1), c.x, 0.02)
	assert.InDeltaSlice(t, pair(0), c.y, 0.02)
}
