//go:build !linux && !darwin

package record

import (
	"io"
	"os"
)

// create starts a trace's file.
func create(name string) (io.Writer, error) {
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o666)
}
