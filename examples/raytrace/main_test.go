package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRender(t *testing.T) {
	const w, h = 99, 66
	img := balls.render(w, h)
	for i := range w * h {
		require.Equal(t, balls.pixel(i%w, i/w, w, h), img.RGBAAt(i%w, i/w), "pixel %d, %d", i%w, i/w)
	}
	sky, red := img.RGBAAt(0, 0), img.RGBAAt(19, 37)
	assert.Greater(t, sky.B, sky.R)
	assert.Greater(t, int(red.R), int(red.B)+50)
}
