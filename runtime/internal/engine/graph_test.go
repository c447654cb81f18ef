package engine

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

func TestObjectsAreSortedByAddress(t *testing.T) {
	random, memory := rand.New(rand.NewPCG(1, 2)), [][]byte{make([]byte, 1<<23), make([]byte, 100), unsafe.Slice((*byte)(unsafe.Pointer(&nowhere)), 8)}
	var g graph
	for _, n := range []int{0, 3, 5000, 600} {
		g.reset()
		for i := range n {
			part := memory[random.IntN(len(memory))]
			g.found = append(g.found, object{at: unsafe.Pointer(&part[random.IntN(len(part))]), count: int64(i)})
		}
		want := slices.Clone(g.found)
		slices.SortStableFunc(want, func(a, b object) int { return cmp.Compare(uintptr(a.at), uintptr(b.at)) })
		g.sort()
		require.True(t, slices.Equal(want, g.found), "%d objects", n)
	}
}
