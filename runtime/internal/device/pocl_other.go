//go:build !linux

package device

func placePoCLCache(string) (notes []string) { return nil }

func (*Device) roomToBuild() error { return nil }

// threadStack returns the size of the stacks of a driver's threads. macOS gives this much, and Windows more.
func threadStack() int64 { return 512 << 10 }

func finishPoCLBuilds() {}
