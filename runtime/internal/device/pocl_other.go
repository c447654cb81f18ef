//go:build !linux

package device

func placePoCLCache(string) (notes []string) { return nil }
