//go:build !amd64 && !arm64

package goroutine

// ID returns 0: it is not known where this processor keeps the goroutine.
func ID() uintptr { return 0 }
