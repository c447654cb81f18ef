package plan

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// In one row i, c[i*n+j] is c[(j+d)*n+i] if (i-j)*(n-1) = d*n.
func TestSolveTellsARowFromItsMirrorImage(t *testing.T) {
	const n = 1 << 20
	meet := func(most int64) Interval {
		return Solve([]Interval{{-7, 7}, Point(8 * (n - 1)), {-most, most}, Point(-8 * n), {1, n - 1}})
	}
	require.Equal(t, Point(0), meet(n-1))
	require.Equal(t, Point(1), meet(n))
}

func TestSolveWithNearlyEqualStrides(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		p, q, at := 3*(1+r.Int64N(40)), 3*(r.Int64N(81)-40), r.Int64N(401)-200
		target, xs, ys := Interval{at, at + r.Int64N(4)}, Interval{-r.Int64N(20), r.Int64N(20)}, Interval{-r.Int64N(20), r.Int64N(20)}
		var want int64
		for x := xs.Lo; x <= xs.Hi; x++ {
			for y := ys.Lo; y <= ys.Hi; y++ {
				if Point(p*x + q*y).Within(target) {
					want = 1
				}
			}
		}
		require.Equal(t, Point(want), Solve([]Interval{target, Point(p), xs, Point(q), ys}), "%d*%v + %d*%v in %v", p, xs, q, ys, target)
	}
}
