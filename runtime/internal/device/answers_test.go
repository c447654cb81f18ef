package device

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cache"
	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

func cpu(t *testing.T, s settings.Settings) *Device {
	s.Device = "cpu"
	used, err := Used(&s)
	require.NoError(t, err)
	return used[0]
}

func TestWrongAnswersAreFound(t *testing.T) {
	d := cpu(t, settings.Settings{})
	for topic, fault := range map[string][2]string{
		longLoop: {"n < turns", "n < min(turns, 65535u)"},
		"a product that must not be fused with a sum": {"f * f - (f + f - 1.0f)", "fma(f, f, 1.0f - f - f)"},
	} {
		wrong, err := d.ask(strings.Replace(questionsSource, fault[0], fault[1], 1))
		require.NoError(t, err)
		require.Equal(t, topic, wrong)
	}
}

func TestVerdictIsKept(t *testing.T) {
	dir := t.TempDir()
	d := cpu(t, settings.Settings{Cache: dir})
	shelf, key := cache.Shelf{Root: dir, Folder: "devices", Format: "nugo-device-1"}, cache.Key(d.Identity(), questionsSource)
	require.Equal(t, "right", string(shelf.Load(key)))

	sample, err := os.ReadFile("../../../testdata/formats/device-1")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(shelf.Path(key), sample, 0o666))
	_, err = Used(&settings.Settings{Device: "0", Cache: dir})
	require.ErrorContains(t, err, "gives a wrong result for a long loop")
}

func TestUnfitDevicesArePassedOver(t *testing.T) {
	all := []*Device{{DeviceInfo: cl.DeviceInfo{Name: "sound", Type: cl.CPU, Units: 2}}, {DeviceInfo: cl.DeviceInfo{Name: "broken", Type: cl.CPU, Units: 8}, Index: 1}}
	errWrong := errors.New("wrong")
	open := func(d *Device) error { return []error{nil, errWrong}[d.Index] }
	for _, value := range []string{"", "opencl", "cpu"} {
		used, err := choose(all, value, open)
		require.NoError(t, err)
		require.Equal(t, all[:1], used)
	}
	for _, value := range []string{"1", "broken", "0,1"} {
		_, err := choose(all, value, open)
		require.ErrorIs(t, err, errWrong)
	}
	used, err := choose(all[1:], "", open)
	require.NoError(t, err)
	require.Empty(t, used)
}

func TestDenormalsMayBeWaived(t *testing.T) {
	d, needs := &Device{settings: new(settings.Settings)}, &plan.Needs{Denormals: true}
	require.ErrorContains(t, d.Lacks(needs), "NU_DENORMALS=flush")
	d.settings.Flush = true
	require.NoError(t, d.Lacks(needs))
	require.Error(t, d.Lacks(&plan.Needs{ExactDivide: true}), "it waives nothing else")
}
