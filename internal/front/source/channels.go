package source

import "go/types"

// IsChannel reports whether t is a channel type. A marked loop over one is a loop over each batch of its values in turn.
func IsChannel(t types.Type) bool {
	_, ok := t.Underlying().(*types.Chan)
	return ok
}
