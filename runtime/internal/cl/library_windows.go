//go:build !nuhost && (amd64 || arm64)

package cl

import (
	"os"
	"path/filepath"
	"syscall"
)

// Supported reports whether this build can load a driver.
const Supported = true

// open looks only in the system's folder, so that a stray DLL in the working directory is not run.
func open(name string) (uintptr, error) {
	lib, err := syscall.LoadLibrary(filepath.Join(os.Getenv("SystemRoot"), "System32", name))
	return uintptr(lib), err
}

// symbol returns zero for a name that lib lacks.
func symbol(lib uintptr, name string) uintptr {
	address, _ := syscall.GetProcAddress(syscall.Handle(lib), name)
	return address
}

func invoke(fn uintptr, args []uintptr) uintptr {
	r, _, _ := syscall.SyscallN(fn, args...)
	return r
}
