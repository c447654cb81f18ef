//go:build nuhost || !linux || !(amd64 || arm64)

package cl

// CanHold says whether Hold can succeed.
const CanHold = false

// Hold keeps the library that has this address loaded for good. It reports whether there is one.
func Hold(uintptr) bool { return false }
