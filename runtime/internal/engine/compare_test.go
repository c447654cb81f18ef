package engine

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAllowance(t *testing.T) {
	exact, rounded := allowance{}, allowance{rounded: true}
	inf := math.Inf(1)
	for _, c := range []struct {
		allowance
		x, y float64
		same bool
	}{
		{exact, 0, math.Copysign(0, -1), false},
		{exact, 1, math.Nextafter(1, 2), false},
		{exact, math.NaN(), -math.NaN(), true},
		{rounded, 1, 1 + 1e-12, true},
		{rounded, 1, 1 + 1e-8, false},
		{rounded, 1e-15, -1e-15, false},
		{allowance{rounded: true, scale: 1}, 1e-15, -1e-15, true},
		{allowance{rounded: true, terms: math.MaxInt64}, 1, 2, false},
		{rounded, inf, -inf, false},
		{rounded, inf, 1e308, false},
		{rounded, math.NaN(), 1, false},
	} {
		require.Equal(t, c.same, c.compare("float64", math.Float64bits(c.x), math.Float64bits(c.y)) == nil, "%+v", c)
	}
	require.Equal(t, &difference{got: "-1", want: "1"}, rounded.compare("int16", 0xffff, 1))
}
