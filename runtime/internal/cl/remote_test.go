package cl

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestACallOutlastsABreakButNotALoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var down atomic.Bool
		l := &link{isUp: func() bool { return !down.Load() }, lost: make(chan struct{})}
		go l.watch(patience, lookEvery)
		result, ok := l.await(func() uintptr {
			for range 3 {
				down.Store(true)
				time.Sleep(patience / 2)
				down.Store(false)
				time.Sleep(time.Minute)
			}
			return 7
		})
		require.True(t, ok)
		require.EqualValues(t, 7, result)

		down.Store(true)
		never, start := make(chan uintptr), time.Now()
		defer close(never)
		_, ok = l.await(func() uintptr { return <-never })
		require.False(t, ok)
		require.LessOrEqual(t, time.Since(start), patience+lookEvery)

		down.Store(false)
		_, ok = l.await(func() uintptr { panic("a lost device was called") })
		require.False(t, ok)
	})
}
