//go:build !nuhost && (amd64 || arm64)

package cl

import (
	"runtime"

	"github.com/ebitengine/purego"
)

// sigaction fails only for signals that nobody can handle.
func sigaction(n int, set, get *action) {
	if fn := symbol(purego.RTLD_DEFAULT, "sigaction"); fn != 0 {
		invoke(fn, []uintptr{uintptr(n), heap(set), heap(get)})
	}
	runtime.KeepAlive(set)
	runtime.KeepAlive(get)
}

// banSigaction has nothing to do: macOS compiles in another process.
func banSigaction() {}

// BlockSIGPIPE is needed only on Linux, where PoCL-Remote runs.
func BlockSIGPIPE() (unblock func()) { return func() {} }

func isMainThread() bool { return false }
