// Package probe serves the nugo devices command. Its API is not stable.
package probe

import (
	"errors"
	"io"
)

// Report describes the OpenCL devices.
func Report(w io.Writer) error { return errors.ErrUnsupported }
