//go:build nuhost || !(linux || darwin || windows) || !(amd64 || arm64)

package cl

import "errors"

// Supported reports whether this build can load a driver.
const Supported = false

func open(string) (uintptr, error) { return 0, errors.ErrUnsupported }

func symbol(uintptr, string) uintptr { return 0 }

func invoke(uintptr, []uintptr) uintptr { panic("cl: no driver can have been loaded") }
