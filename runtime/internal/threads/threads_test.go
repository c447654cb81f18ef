package threads

import (
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTeamRunsEachItemOnce(t *testing.T) {
	var team Team
	for _, n := range []int64{0, 1, 3, 257, 10007} {
		counts := make([]atomic.Int32, n)
		team.Run(4, n, func(item int64) { counts[item].Add(1) })
		for i := range counts {
			require.EqualValues(t, 1, counts[i].Load())
		}
	}
}

func TestGroupsShareZeroedMemoryAcrossBarriers(t *testing.T) {
	before := runtime.NumGoroutine()
	var sums [2][3]int
	fault := RunKernel(4, Grid{Global: [3]int{12, 4, 1}, Local: [3]int{4, 2, 1}}, func(t *Thread) {
		tile, me := Local[int](t, 8), t.Local[0]+4*t.Local[1]
		tile[me] += t.Global(0) + 100*t.Global(1)
		for gap := 4; gap > 0; gap /= 2 {
			if t.Barrier(); me < gap {
				tile[me] += tile[me+gap]
			}
		}
		if me == 0 {
			sums[t.Group[1]][t.Group[0]] = tile[0]
		}
	})
	require.Nil(t, fault)
	require.Equal(t, [2][3]int{{412, 444, 476}, {2012, 2044, 2076}}, sums)
	require.Less(t, runtime.NumGoroutine(), before+8, "a group's coroutines must end")
}

func TestLowestFaultWinsAndStrandsNobody(t *testing.T) {
	var passed atomic.Int32
	fault := RunKernel(4, Grid{Global: [3]int{64, 1, 1}, Local: [3]int{8, 1, 1}}, func(t *Thread) {
		if i := t.Global(0); i%16 == 8 || i == 13 {
			panic(i)
		}
		t.Barrier()
		passed.Add(1)
	})
	require.Equal(t, 8, fault.Value)
	require.Regexp(t, `^threads_test.go:\d+$`, fault.Pos)
	require.EqualValues(t, 59, passed.Load())
}

func TestLocalMemoryBelongsToItsCall(t *testing.T) {
	tile := func(t *Thread) []int { return Local[int](t, 4) }
	var got [8][2]int
	fault := RunKernel(2, Grid{Global: [3]int{8, 1, 1}, Local: [3]int{4, 1, 1}}, func(t *Thread) {
		me := t.Local[0]
		if me == 0 {
			tile(t)[1] = 50
		}
		a, b := tile(t), tile(t)
		a[me] += me
		b[me] -= me
		t.Barrier()
		got[t.Global(0)] = [2]int{a[1], b[1]}
	})
	require.Nil(t, fault)
	for _, pair := range got {
		require.Equal(t, [2]int{1, -1}, pair)
	}
}
