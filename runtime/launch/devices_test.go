package launch_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
	"github.com/nugo-gpu/nugo/runtime/launch"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

// Slices in a scope and arrays both stay in parts, also where one device works in the host's memory, as a CPU beside a card does.
func TestEachDeviceKeepsItsPart(t *testing.T) {
	const n, steps, mixed = 4096, 6, twoHere + " AS=cpu-and-card"
	use(t, host)
	want, other := ramp(n+2), ramp(n+2)
	for range steps + 1 {
		run(blurSlices, plain, n, 1, other, want)
		run(blurSlices, plain, n, 1, want, other)
	}

	use(t, mixed)
	used, err := device.Used(settings.Get())
	require.NoError(t, err)
	require.NoError(t, used[1].Open())
	used[1].Shared, used[1].Flat = false, false
	inModes(t, []string{twoApart, mixed}, func(t *testing.T) {
		var scope launch.Scope
		x, y, a, b := ramp(n+2), ramp(n+2), nu.Wrap(ramp(n+2)), nu.Wrap(ramp(n+2))
		step := func() {
			run(blurSlices, launch.Options{Scope: &scope}, n, 1, y, x)
			run(blurSlices, launch.Options{Scope: &scope}, n, 1, x, y)
			run(blurArrays, plain, n, 1, b, a)
			run(blurArrays, plain, n, 1, a, b)
		}
		step()
		quiet := 0
		for range steps {
			if list := traced(t, step); list.of(record.Upload).bytes()+list.of(record.Download).bytes() <= 4*16 {
				quiet++ // Each of the four loops moved at most an element down and up, in each direction.
			}
		}
		scope.Sync()
		require.Equal(t, want, x)
		require.Equal(t, want, a.Read())
		require.Greater(t, quiet, steps/2, "shares may move, but seldom")
	})
}
