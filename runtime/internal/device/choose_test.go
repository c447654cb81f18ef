package device

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

func opens(*Device) error { return nil }

func TestChoose(t *testing.T) {
	var all []*Device
	for i, info := range []cl.DeviceInfo{
		{Name: "FPGA Emulation Device", Type: cl.Accelerator, Units: 64},
		{Name: "pthread-znver3", Platform: "Portable Computing Language", Type: cl.CPU, Units: 64},
		{Name: "Iris Xe", Type: cl.GPU, Unified: true, Units: 96},
		{Name: "GeForce RTX 4090", Type: cl.GPU, Units: 80},
	} {
		all = append(all, &Device{DeviceInfo: info, Index: i})
	}
	for value, want := range map[string][]int{
		"": {3}, "opencl": {3}, "gpu": {3}, "cpu": {1}, "2": {2}, "iris": {2}, "4090": {3}, "portable": {1}, "1, gpu,3": {1, 3}, "host": nil,
	} {
		used, err := choose(all, value, opens)
		require.NoError(t, err)
		var got []int
		for _, d := range used {
			got = append(got, d.Index)
		}
		require.Equal(t, want, got, value)
	}
	used, _ := choose(all[:2], "", opens)
	require.Equal(t, all[1:2], used)
	_, err := choose(all[:2], "gpu", opens)
	require.ErrorContains(t, err, "1: pthread-znver3 (CPU)")
	_, err = choose(nil, "opencl", opens)
	require.ErrorIs(t, err, ErrNone)
}

func TestDivisionIsTriedOnACPUThatDoesNotPromiseIt(t *testing.T) {
	used, err := Used(&settings.Settings{Device: "cpu"})
	require.NoError(t, err)
	d := used[0]
	d.ExactDivide = false
	require.NoError(t, d.Open())
	require.NoError(t, d.Lacks(&plan.Needs{ExactDivide: true}))

	gpu := &Device{DeviceInfo: cl.DeviceInfo{Name: "a GPU", Type: cl.GPU}}
	require.ErrorContains(t, gpu.Lacks(&plan.Needs{ExactDivide: true}), "fastmath")
}
