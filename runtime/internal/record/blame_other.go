//go:build !(linux && amd64)

package record

type blame struct{}

func isProfiling() bool { return false }

func startBlame() *blame { return nil }

func (*blame) end() {}
