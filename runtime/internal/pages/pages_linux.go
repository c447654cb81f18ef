package pages

import (
	"bytes"
	"os"
	"sync"
	"syscall"
)

// onRequest reports whether the system leaves huge pages to each program. Otherwise it gives them unasked, or is not to.
var onRequest = sync.OnceValue(func() bool {
	setting, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled") // absent without them
	return bytes.Contains(setting, []byte("[madvise]"))
})

// collapse fails before Linux 6.1, when memory is short, and under GODEBUG=disablethp=1.
func collapse(page []byte) error {
	const madvCollapse = 25
	return syscall.Madvise(page, madvCollapse)
}
