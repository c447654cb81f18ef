package launch_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
	"github.com/nugo-gpu/nugo/runtime/launch"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

// checked launches as generated code does under NU_CHECK=1. original may change *b.
func checked[A, B any](t *testing.T, l *launch.Loop, n int, a A, b *B, original func()) {
	k := uint32(1)
	roots := []launch.Arg{launch.Copy(&n), launch.Copy(&k), launch.Copy(&a), launch.Copy(b)}
	done, check := l.Run(plain, roots...)
	require.False(t, done)
	original()
	check.Verify(roots...)
}

func TestCheck(t *testing.T) {
	inModes(t, []string{shared + " NU_CHECK=1", separate + " NU_CHECK=1", host + " NU_CHECK=1"}, func(t *testing.T) {
		x, want := ramp(50)[1:], ramp(50)[1:]
		checked(t, addSlices, 40, x, &x, func() { addInGo(1, x, x, 40, 1) })
		addInGo(1, want, want, 40, 1)
		require.Equal(t, want, x, "only the original loop changes the data")

		a := nu.Wrap([]uint32{1, 2, 3, 4})
		checked(t, evenArrays, 2, a, &a, func() { addInGo(2, a.Write(), a.Read(), 2, 1) })
		requireFailure(t, func() { checked(t, evenArrays, 2, a, &a, func() { a.Set(0, 7) }) },
			"add.go:7", "NU_CHECK: dst[2] is 15 on ", "but 7 in plain Go")

		var sum uint32
		checked(t, totalSlice, 2, []uint32{1, 2}, &sum, func() { sum = 3 })
		requireFailure(t, func() { checked(t, totalSlice, 2, []uint32{1, 2}, &sum, func() {}) }, "sum is 6", "but 3")

		table := [][]uint32{{1}, {2, 3}}
		requireFailure(t, func() { checked(t, rows, 2, table, new(0), func() { table[0][0]++; table[1][0]++ }) }, "table[1][1] is 4")
		requireFailure(t, func() { checked(t, lookUpSlices, 1, []uint32{5}, new(ramp(1)), func() {}) }, "lookup.go:8", "not in plain Go")
	})
}

// variantUsed runs l once, checks the result, and returns the name of the variant.
func variantUsed(t *testing.T, vars string, l *launch.Loop) string {
	settings.Set(parse(vars))
	got, want := ramp(1000), ramp(1000)
	launches := traced(t, func() { require.True(t, run(l, plain, 1000, 1, got, got)) }).of(record.Launch)
	addInGo(1, want, want, 1000, 1)
	require.Equal(t, want, got)
	return launches[len(launches)-1].Why
}

func TestKernelCache(t *testing.T) {
	how := func(cache string) string {
		return traced(t, func() { variantUsed(t, separate+" NU_CACHE="+cache, addSlices) }).of(record.Build)[0].Why
	}
	dir := t.TempDir()
	require.Equal(t, "compiled", how(dir))
	require.Equal(t, "loaded from the cache", how(dir))
	require.Equal(t, "compiled", how(filepath.Join(os.DevNull, "unwritable")))
}
