//go:build nuhost || !(linux || darwin) || !(amd64 || arm64)

package cl

func sigaction(int, *action, *action) {}

func banSigaction() {}

func isMainThread() bool { return false }
