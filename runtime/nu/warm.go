package nu

import "github.com/nugo-gpu/nugo/runtime/internal/engine"

// Warm calls f, and makes the marked loops that run meanwhile wait for their kernels and use the device,
// unless they are small. Without it, loops start on goroutines while kernels are built in the background.
//
// A server calls it before it takes requests, with a function that does what a typical request does.
func Warm(f func()) { engine.Warm(f) }
