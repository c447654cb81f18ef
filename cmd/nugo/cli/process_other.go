//go:build !unix

package cli

import "os"

var forwarded = []os.Signal{os.Interrupt}

// fromTerminal reports true: a console sends an interrupt to all its processes.
func fromTerminal(os.Signal) bool { return true }
