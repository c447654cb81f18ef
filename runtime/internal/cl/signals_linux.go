//go:build !nuhost && (amd64 || arm64)

package cl

import (
	"syscall"
	"unsafe"
)

// sigaction fails only for signals that nobody can handle.
func sigaction(n int, set, get *action) {
	const maskSize = 8
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(n), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)), maskSize, 0, 0)
}
