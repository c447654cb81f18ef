//go:build nuhost || !(linux || darwin) || !(amd64 || arm64)

package cl

func sigaction(int, *action, *action) {}

func banSigaction() {}

// BlockSIGPIPE is needed only on Linux, where PoCL-Remote runs.
func BlockSIGPIPE() (unblock func()) { return func() {} }

func isMainThread() bool { return false }
