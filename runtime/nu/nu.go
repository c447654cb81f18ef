// Package nu is the library of programs that use nugo: arrays that stay on a
// device, explicit kernels, streams and devices.
//
// Everything here also works under plain go build, and with no OpenCL driver.
//
// # Arrays
//
// An [Array] has a copy on the host and one on the device, and is copied only
// when the other side needs newer data. Marked loops and kernels use the
// device's copy. Goroutines may share an array for reading; a launch that
// writes one must not race with another use of it.
//
// # Kernels
//
// A function marked //nu:kernel takes a [Thread] and gets a generated launcher,
// which takes a [Config]. [Compile] builds a kernel from OpenCL C instead.
// Neither kind of launch waits.
//
// # Failures
//
// A failure is an [*Error]: returned where there is an error result, and a panic elsewhere.
package nu

// An Error is a failure of a device, or a misuse of this package.
type Error struct {
	Op  string // what was being done, with its position if it is a loop or kernel
	Err error
}

func (e *Error) Error() string { return "nu: " + e.Op + ": " + e.Err.Error() }

// Unwrap returns e.Err.
func (e *Error) Unwrap() error { return e.Err }

func wrap(op string, err error) error {
	if err == nil {
		return nil
	}
	return &Error{op, err}
}

func must(op string, err error) {
	if err != nil {
		panic(&Error{op, err})
	}
}
