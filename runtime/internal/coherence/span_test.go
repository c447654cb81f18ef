package coherence

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSetsMatchBits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func() Span { lo := rng.Int64N(40); return Span{lo, min(lo+rng.Int64N(12), 40)} }
	var s set
	var bits [40]bool
	// firstRun returns the first run of bits within u that have this value.
	firstRun := func(u Span, value bool) (run Span) {
		for i := u.Lo; i < u.Hi && (bits[i] == value || run.IsEmpty()); i++ {
			if bits[i] == value {
				run = run.Hull(Span{i, i + 1})
			}
		}
		return run
	}
	for range 5000 {
		u, add := random(), rng.IntN(2) == 0
		if add {
			s.add(u)
		} else {
			s.remove(u)
		}
		for i := u.Lo; i < u.Hi; i++ {
			bits[i] = add
		}
		u = random()
		require.Equal(t, firstRun(u, true), s.within(u).Hull(Span{}))
		require.Equal(t, firstRun(u, false), s.outside(u).Hull(Span{}))
	}
}

func TestStoreChanged(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		n, odds := rng.IntN(40), 1+rng.IntN(30)
		before, now, got := make([]byte, n), make([]byte, n), slices.Repeat([]byte{0xee}, n)
		want := slices.Clone(got)
		for i := range n {
			before[i] = byte(rng.Uint32())
			if now[i] = before[i]; rng.IntN(odds) > 1 {
				now[i] ^= 1 << rng.IntN(8)
				want[i] = now[i]
			}
		}
		StoreChanged(got, before, now)
		require.Equal(t, want, got)
	}
}
