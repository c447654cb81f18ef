package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg"
	"image/png"
	"math"
	"os"
)

// maxPixels stops a small file that claims a vast picture from exhausting memory.
const maxPixels = 1 << 28

func load(name string) (image.Image, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if format == "" {
		return nil, fmt.Errorf("%s is not a PNG or JPEG picture; convert it to one of those", name)
	}
	if pixels := int64(size.Width) * int64(size.Height); err == nil && (pixels == 0 || pixels > maxPixels) {
		return nil, fmt.Errorf("%s is %d by %d; a picture must have from 1 to %d pixels", name, size.Width, size.Height, maxPixels)
	}
	var decoded image.Image
	if err == nil {
		decoded, _, err = image.Decode(bytes.NewReader(data))
	}
	if err != nil {
		return nil, fmt.Errorf("%s is a damaged or unsupported %s picture: %w", name, format, err)
	}
	return decoded, nil
}

func save(name string, img image.Image) error {
	var data bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&data, img); err != nil {
		return err
	}
	return os.WriteFile(name, data.Bytes(), 0o666)
}

// landscape draws striped hills under a setting sun.
func landscape(w, h int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, w, h))
	for py := range h {
		for px := range w {
			x, y := float64(px)/float64(h), float64(py)/float64(h)
			c := color.NRGBA{uint8(70 + 180*y), uint8(90 + 90*y), uint8(190 - 130*y), 255}
			if math.Hypot(x-1.1, y-0.38) < 0.16 {
				c = color.NRGBA{255, 225, 130, 255}
			}
			for hill := 1.0; hill <= 3; hill++ {
				if depth := y - 0.35 - 0.15*hill - 0.07*math.Sin((2+hill)*x+2*hill); depth > 0 {
					stripe := 14 * math.Floor(math.Mod(depth*110/hill, 2))
					c = color.NRGBA{uint8(110 - 30*hill + stripe), uint8(150 - 22*hill + stripe), uint8(130 - 30*hill), 255}
				}
			}
			img.SetNRGBA(px, py, c)
		}
	}
	return img
}
