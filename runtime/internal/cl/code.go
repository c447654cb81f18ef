package cl

import "runtime"

// Call calls a function that takes a pointer and two integers.
func Call(fn uintptr, p []uint64, a, b int64) {
	f := newFrame()
	f.args[0], f.args[1], f.args[2] = first(p), uintptr(a), uintptr(b)
	invoke(fn, f.args[:3])
	f.free()
	runtime.KeepAlive(p)
}
