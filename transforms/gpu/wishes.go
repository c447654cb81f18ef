package gpu

import "github.com/nugo-gpu/nugo/transforms/schedule"

// Wishes lists a GPU's variants in order of preference. One that applies only where an earlier one does is dropped later.
var Wishes = []schedule.Wish{
	{Name: "gpu-tiled", Pack: true},
	{Name: "gpu-private", Private: true},
	{Name: "gpu"},
	{Name: "gpu-plain-private", Basis: schedule.Hoisted, Private: true},
	{Name: "gpu-checked", Basis: schedule.Checked},
}

// Trials lists the further candidates that tuning tries. Files in the format nugo-tuning-1 know a winner by its name.
var Trials = []schedule.Wish{
	{Name: "gpu-j2", Jam: 2},
	{Name: "gpu-j4", Jam: 4},
	{Name: "gpu-tiled-j2", Pack: true, Jam: 2},
	{Name: "gpu-tiled-j4", Pack: true, Jam: 4},
	{Name: "gpu-tiled-j8", Pack: true, Jam: 8},
}
