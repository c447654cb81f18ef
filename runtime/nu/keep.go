package nu

import (
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/nugo-gpu/nugo/runtime/internal/engine"
)

// Keep promises that, until release is called, the program will not change the elements of any slice
// or array of numbers that the values lead to now, through pointers, fields, elements, interfaces
// and maps. Marked loops then upload that memory once, for all functions and goroutines.
//
// A slice that a marked loop may write stops being kept. Any other change gives
// wrong results on a device with its own memory; with NU_CHECK=1 it is a panic, in the next
// loop that reads the slice or in release. Calling release again does nothing.
func Keep(values ...any) (release func()) {
	_, file, line, _ := runtime.Caller(1)
	end := engine.Keep(values, fmt.Sprintf("%s:%d", filepath.Base(file), line))
	return func() { must("Keep", end()) }
}
