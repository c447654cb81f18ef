//go:build !nuhost && (amd64 || arm64)

package cl

import (
	"runtime"
	"syscall"
	"unsafe"
)

// sigaction fails only for signals that nobody can handle.
func sigaction(n int, set, get *action) {
	const maskSize = 8
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(n), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)), maskSize, 0, 0)
}

// banSigaction makes the calling thread's attempts to set a handler succeed and do nothing, through a seccomp filter.
func banSigaction() {
	const (
		noNewPrivileges, filterMode = 38, 2
		load, jumpIfEqual, result   = 0x20, 0x15, 0x06
		number, arch, newAction     = 0, 4, 24 // offsets in struct seccomp_data
		allow, returnZero           = 0x7fff0000, 0x00050000
	)
	native := map[string]uint32{"amd64": 0xc000003e, "arm64": 0xc00000b7}[runtime.GOARCH]
	filter := []syscall.SockFilter{
		{Code: load, K: arch},
		{Code: jumpIfEqual, K: native, Jf: 6},
		{Code: load, K: number},
		{Code: jumpIfEqual, K: syscall.SYS_RT_SIGACTION, Jf: 4},
		{Code: load, K: newAction},
		{Code: jumpIfEqual, K: 0, Jf: 3},
		{Code: load, K: newAction + 4},
		{Code: jumpIfEqual, K: 0, Jf: 1},
		{Code: result, K: allow},
		{Code: result, K: returnZero},
	}
	program := syscall.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_PRCTL, noNewPrivileges, 1, 0, 0, 0, 0); errno == 0 {
		_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_SECCOMP, filterMode, uintptr(unsafe.Pointer(&program)))
	}
}

// BlockSIGPIPE blocks that signal in the threads that the caller starts before it calls unblock.
// Go lets it kill the process when a driver's thread writes to a server that has died.
func BlockSIGPIPE() (unblock func()) {
	const block, set, maskSize = 0, 2, 8
	change := func(how uintptr, mask uint64) (before uint64) {
		_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, how, uintptr(unsafe.Pointer(&mask)), uintptr(unsafe.Pointer(&before)), maskSize, 0, 0)
		return before
	}
	runtime.LockOSThread()
	before := change(block, 1<<(syscall.SIGPIPE-1))
	return func() {
		change(set, before)
		runtime.UnlockOSThread()
	}
}

func isMainThread() bool { return syscall.Gettid() == syscall.Getpid() }
