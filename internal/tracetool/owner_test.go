package tracetool

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const owners = "\ufeff" + `package main

import "example.com/missing"

var table []int // 5

func scale(n int, dst, src []float32) {
	for i := range dst { // 8
		dst[i] = src[i] * float32(table[n])
	}
}

func (m *model) step(in []float32) {
	scale(len(in), m.out[:8], (in)) // 14
}

func main() {
	net := missing.New() // 18
	image, apply := load(), scale
	net.step(image) // 20
	apply(min(1, 2, 3), image,
		make([]float32, 4))
	net.weights.Upload(nil) // 23
	scale(1, image, image); scale(1, net.out, net.out)
}
`

func TestArraysAreNamedByTheirOwners(t *testing.T) {
	file := filepath.Join(t.TempDir(), "main.go")
	require.NoError(t, os.WriteFile(file, []byte(strings.ReplaceAll(owners, "\n", "\r\n")), 0o666))
	for _, c := range []struct {
		used    string
		callers []int
		want    string
	}{
		{"dst", []int{8, 14, 20}, "net.out main.go:18"},
		{"src", []int{8, 14, 20}, "image main.go:19"},
		{"table", []int{8, 14, 20}, "table main.go:5"},
		{"dst", []int{8, 21}, "image main.go:19"},    // through a function value
		{"src", []int{8, 21}, "src main.go:21"},      // made in the call
		{"w", []int{23}, "net.weights main.go:18"},   // uploaded before any loop named it
		{"dst", []int{8, 24}, "dst main.go:7"},       // either of two calls
		{"dst", []int{8}, "dst main.go:7"},           // the first release's traces
		{"dst", []int{8, 99}, "dst main.go:7"},       // the source has changed
		{"gone", []int{8, 14}, "gone (no position)"}, // likewise
	} {
		var callers []string
		for _, line := range c.callers {
			callers = append(callers, fmt.Sprint(file, ":", line))
		}
		v := sources{}.owner(c.used, callers)
		require.Equal(t, c.want, v.name+" "+short(v.pos), c)
	}
}
