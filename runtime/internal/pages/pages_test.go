package pages

import (
	"bytes"
	"os"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyRepeatedPassesCount(t *testing.T) {
	var seen tally
	var due []int
	for pass := 1; pass <= 70; pass++ {
		if seen.pass(1<<30, Least) {
			due = append(due, pass)
		}
		require.False(t, seen.pass(2<<30, uintptr(Least+pass%20)), "none of these is seen often")
	}
	require.Equal(t, []int{16, 32, 64}, due)
}

func TestMovingChangesOnlyThePages(t *testing.T) {
	probe := bytes.Repeat([]byte{1}, 2*hugePage)
	if !onRequest() || collapse(probe[toPage(probe):][:hugePage]) != nil {
		t.Skip("this system gives no huge pages on request")
	}
	huge := func() int {
		text, err := os.ReadFile("/proc/self/smaps_rollup")
		require.NoError(t, err)
		kb, _ := strconv.Atoi(string(regexp.MustCompile(`AnonHugePages: +(\d+)`).FindSubmatch(text)[1]))
		return kb << 10
	}
	data, before := bytes.Repeat([]byte("nugo!"), Least/5+1)[3:], huge()
	move(data)
	require.GreaterOrEqual(t, huge()-before, Least-2*hugePage)
	require.True(t, bytes.Equal(bytes.Repeat([]byte("nugo!"), Least/5+1)[3:], data))
}
