package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// work lets devices that take so long for a slot run some launches, and counts the moves of the shares.
func (b *balance) work(launches int, perSlot ...time.Duration) (moves int) {
	for range launches {
		busy, before := make([]time.Duration, len(perSlot)), &b.shares[0]
		for i, n := range b.shares {
			busy[i] = time.Duration(n) * perSlot[i]
		}
		if b.observe(busy); &b.shares[0] != before {
			moves++
		}
	}
	return moves
}

func TestSharesFollowSpeeds(t *testing.T) {
	const ms = time.Millisecond
	b := new(balance)
	b.start(2)
	require.Zero(t, b.work(100, ms, ms*11/10), "a small difference is not worth moving data for")
	for range 10 {
		require.Zero(t, b.work(1, ms, 500*ms)+b.work(9, ms, ms), "nor is a launch that was held up")
	}
	require.Equal(t, 1, b.work(100, ms, 3*ms))
	require.Equal(t, []int{24, 8}, b.shares)

	b.work(20, ms, 100*ms)
	require.Equal(t, []int{32, 0}, b.shares, "a far slower device only holds the other up")
	b.work(5000, ms, ms)
	require.Equal(t, []int{16, 16}, b.shares, "but it is tried again")

	b = new(balance)
	b.start(3)
	b.work(1, 10*ms, 20*ms, 30*ms)
	require.Equal(t, []int{27, 13, 8}, b.shares, "one long launch is enough")
}
