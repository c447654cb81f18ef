package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDraw(t *testing.T) {
	const w, h, pixel = 257, 193, 1.0 / 64
	img := draw(w, h, -0.5, w*pixel)
	area := 0.0
	for i, steps := range img.Pix {
		require.Equal(t, escape(complex(float64(i%w-w/2)*pixel-0.5, float64(h/2-i/w)*pixel)), steps, "pixel %d", i)
		if steps == limit {
			area += pixel * pixel
		}
	}
	assert.InDelta(t, 1.507, area, 0.06, "the set's area")
}
