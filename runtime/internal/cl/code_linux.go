//go:build !nuhost && (amd64 || arm64)

package cl

import (
	"runtime"

	"github.com/ebitengine/purego"
)

// CanHold says whether Hold can succeed.
const CanHold = true

// Hold keeps the library that has this address loaded for good. It reports whether there is one.
func Hold(address uintptr) bool {
	const noLoad = 4
	find, open := symbol(purego.RTLD_DEFAULT, "dladdr"), symbol(purego.RTLD_DEFAULT, "dlopen")
	info := make([]uintptr, 4) // a Dl_info, which starts with the file's name
	defer runtime.KeepAlive(info)
	return find != 0 && open != 0 && int32(invoke(find, []uintptr{address, first(info)})) != 0 && invoke(open, []uintptr{info[0], purego.RTLD_NOW | noLoad}) != 0
}
