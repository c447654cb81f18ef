//go:build !nuhost && (linux || darwin) && (amd64 || arm64)

package cl

import "github.com/ebitengine/purego"

// Supported reports whether this build can load a driver.
const Supported = true

func open(name string) (uintptr, error) {
	return purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

// symbol returns zero for a name that lib lacks.
func symbol(lib uintptr, name string) uintptr {
	address, _ := purego.Dlsym(lib, name)
	return address
}

func invoke(fn uintptr, args []uintptr) uintptr {
	r, _, _ := purego.SyscallN(fn, args...)
	return r
}
