//go:build amd64 || arm64

// Package goroutine tells goroutines apart.
package goroutine

// ID returns a number that no other running goroutine has, or 0 on a processor for which that is not known.
func ID() uintptr
