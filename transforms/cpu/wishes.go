package cpu

import "github.com/nugo-gpu/nugo/transforms/schedule"

// Wishes lists a CPU's variants in order of preference. One that applies only where an earlier one does is dropped later.
var Wishes = []schedule.Wish{
	{Name: "cpu-packed-wide", Pack: true, Wide: true},
	{Name: "cpu-packed", Pack: true},
	{Name: "cpu-private", Private: true},
	{Name: "cpu"},
	{Name: "cpu-plain-private", Basis: schedule.Hoisted, Private: true},
	{Name: "cpu-plain", Basis: schedule.Hoisted},
	{Name: "cpu-checked", Basis: schedule.Checked, Scalar: true},
}

// HostWishes is Wishes for goroutines.
var HostWishes = []schedule.Wish{
	{Name: "host-private", Basis: schedule.Hoisted, Private: true},
	{Name: "host", Basis: schedule.Hoisted},
	{Name: "host-checked", Basis: schedule.Checked},
}

// Trials lists the further candidates that tuning tries. Files in the format nugo-tuning-1 know a winner by its name.
var Trials = []schedule.Wish{
	{Name: "cpu-scalar", Scalar: true},
	{Name: "cpu-r1", Registers: 1},
	{Name: "cpu-r2", Registers: 2},
	{Name: "cpu-r4", Registers: 4},
	{Name: "cpu-r8", Registers: 8},
	{Name: "cpu-r2-j2", Registers: 2, Jam: 2},
	{Name: "cpu-scalar-j4", Scalar: true, Jam: 4},
	{Name: "cpu-few", Items: 1},
	{Name: "cpu-private-scalar", Private: true, Scalar: true, Items: 1},
	{Name: "cpu-packed-r2-j4", Pack: true, Registers: 2, Jam: 4},
	{Name: "cpu-packed-r3-j4", Pack: true, Registers: 3, Jam: 4},
	{Name: "cpu-packed-r4-j6", Pack: true, Registers: 4, Jam: 6},
	{Name: "cpu-packed-r4-j12", Pack: true, Registers: 4, Jam: 12},
}
