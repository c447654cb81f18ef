package tracetool

import (
	"errors"
	"flag"
)

var errSoon = errors.New("drawing the net is not written yet")

func viewCommand(*flag.FlagSet) func(*job) error { return func(*job) error { return errSoon } }
func dot(*run, string) ([]byte, error)           { return nil, errSoon }
func svg(*run, string) ([]byte, error)           { return nil, errSoon }
