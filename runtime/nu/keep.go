package nu

import (
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/nugo-gpu/nugo/runtime/internal/engine"
)

// Keep promises that, until release is called, the program will not change the elements of any slice
// or array of numbers that the values lead to now, through pointers, fields, elements, interfaces
// and maps. Nor will it change the maps and the objects behind pointers that marked loops read there,
// but for the fields of a struct that one of the values points to directly.
// Marked loops then upload that memory once, for all functions and goroutines.
//
// What a marked loop may write stops being kept. Any other change gives
// wrong results; with NU_CHECK=1 it is a panic, in the next
// loop that reads the memory or, for a slice, in release. Calling release again does nothing.
func Keep(values ...any) (release func()) {
	_, file, line, _ := runtime.Caller(1)
	end := engine.Keep(values, fmt.Sprintf("%s:%d", filepath.Base(file), line))
	return func() { must("Keep", end()) }
}
