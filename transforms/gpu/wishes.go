package gpu

import "github.com/nugo-gpu/nugo/transforms/schedule"

// Wishes lists a GPU's variants in order of preference. Most apply only to some kinds of loop, and to some sizes.
var Wishes = []schedule.Wish{
	{Name: "gpu-tiled", Pack: true},
	{Name: "gpu-tiled-small", Pack: true, WishOnGPU: schedule.WishOnGPU{Smaller: 1}},
	{Name: "gpu-tiled-tiny", Pack: true, WishOnGPU: schedule.WishOnGPU{Smaller: 2}},
	{Name: "gpu-group", WishOnGPU: schedule.WishOnGPU{Team: groupItems}},
	{Name: "gpu-team", WishOnGPU: schedule.WishOnGPU{Team: 32}},
	{Name: "gpu-staged", Pack: true, WishOnGPU: schedule.WishOnGPU{Line: true}},
	{Name: "gpu-streamed", WishOnGPU: schedule.WishOnGPU{Stream: true}},
	{Name: "gpu-blocked", WishOnGPU: schedule.WishOnGPU{Blocked: true}},
	{Name: "gpu-private", Private: true},
	{Name: "gpu"},
	{Name: "gpu-plain-private", Basis: schedule.Hoisted, Private: true},
	{Name: "gpu-checked", Basis: schedule.Checked},
}

// Trials lists the further candidates that tuning tries. Files in the format nugo-tuning-1 know a winner by its name.
var Trials = []schedule.Wish{
	{Name: "gpu-j2", Jam: 2},
	{Name: "gpu-j4", Jam: 4},
	{Name: "gpu-j8", Jam: 8},
	{Name: "gpu-tiled-j2", Pack: true, Jam: 2},
	{Name: "gpu-tiled-j4", Pack: true, Jam: 4},
	{Name: "gpu-tiled-j8", Pack: true, Jam: 8},
	{Name: "gpu-staged-j2", Pack: true, Jam: 2, WishOnGPU: schedule.WishOnGPU{Line: true}},
	{Name: "gpu-staged-j4", Pack: true, Jam: 4, WishOnGPU: schedule.WishOnGPU{Line: true}},
	{Name: "gpu-team-8", Jam: 1, WishOnGPU: schedule.WishOnGPU{Team: 8}},
	{Name: "gpu-team-32", Jam: 1, WishOnGPU: schedule.WishOnGPU{Team: 32}},
	{Name: "gpu-team-32-j4", Jam: 4, WishOnGPU: schedule.WishOnGPU{Team: 32}},
	{Name: "gpu-team-128", Jam: 1, WishOnGPU: schedule.WishOnGPU{Team: 128}},
	{Name: "gpu-team-256", Jam: 1, WishOnGPU: schedule.WishOnGPU{Team: 256}},
}
