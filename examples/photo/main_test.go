package main

import (
	"bytes"
	"image"
	"image/color"
	"image/color/palette"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Across a step from 80 to 144, the blur is 80 plus the running sum of 1 6 15 20 15 6 1.
func TestFiltersOnAStep(t *testing.T) {
	const w, h, step = 101, 9, 50
	for name, want := range map[string][]uint8{
		"blur":    {80, 81, 87, 102, 122, 137, 143, 144},
		"sharpen": {80, 78, 66, 36, 188, 158, 146, 144},
		"edges":   {0, 0, 0, 255, 255, 0, 0, 0},
	} {
		img := image.NewNRGBA(image.Rect(0, 0, w, h))
		for i := range w * h {
			img.SetNRGBA(i%w, i/w, color.NRGBA{G: 80 + 64*uint8(min(i%w/step, 1)), A: 200})
		}
		p := split(img)
		p.apply(filters[name])
		img = p.join()
		for i := range w * h {
			green := want[min(max(i%w-step+4, 0), len(want)-1)]
			require.Equal(t, color.NRGBA{G: green, A: 200}, img.NRGBAAt(i%w, i/w), "%s at %d, %d", name, i%w, i/w)
		}
	}
}

func TestLoad(t *testing.T) {
	from := func(data []byte) (image.Image, error) {
		name := filepath.Join(t.TempDir(), "picture")
		require.NoError(t, os.WriteFile(name, data, 0o666))
		return load(name)
	}
	dot := image.Rect(0, 0, 1, 1)
	for _, original := range []image.Image{landscape(40, 30), image.NewGray16(dot), image.NewPaletted(dot, palette.Plan9)} {
		var asPNG, asJPEG bytes.Buffer
		require.NoError(t, png.Encode(&asPNG, original))
		require.NoError(t, jpeg.Encode(&asJPEG, original, nil))
		for _, data := range [][]byte{asPNG.Bytes(), asJPEG.Bytes()} {
			img, err := from(data)
			require.NoError(t, err)
			assert.Equal(t, original.Bounds(), img.Bounds())
			p := split(img)
			first := color.NRGBA{p.src[0][0], p.src[1][0], p.src[2][0], p.alpha[0]}
			assert.Equal(t, color.NRGBAModel.Convert(img.At(0, 0)), first, "%T", img)
			_, err = from(data[:len(data)/2])
			assert.ErrorContains(t, err, "damaged")
		}
	}
	for _, data := range []string{"", "GIF89a", "hello"} {
		_, err := from([]byte(data))
		assert.ErrorContains(t, err, "is not a PNG or JPEG")
	}
}
