package launch

import (
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

// A Rest is where the original loop is to start.
type Rest struct {
	// Done counts the iterations that have run, and Offset is what they have added to the index.
	Done, Offset int64
}

// Skip reports whether the next iteration of a loop that starts from the beginning has run.
func (r *Rest) Skip() bool {
	r.Done--
	return r.Done >= 0
}

// Advance returns an index plus an offset.
func Advance[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](index T, offset int64) T {
	return index + T(offset)
}

// RunInOrder is Run for a loop whose order matters. If it returns false, the results
// count all the same, and the caller must run the rest of the original loop.
func (l *Loop) RunInOrder(o Options, roots ...Arg) (done bool, check *Check, rest Rest) {
	o.Scope.close()
	o.Scope.Confirm()
	if coherence.AnyKept() {
		l.honourKeep(roots)
	}
	if o.On == nil && o.Scope.held().IsEmpty() && l.loop.IsSmall(rootsOf(roots)) {
		return false, nil, rest
	}
	done, c, at, failure := l.loop.RunInOrder(o.Scope.held(), o.stream(), o.Split, rootsOf(roots))
	if failure != nil {
		panic((*nu.Error)(failure))
	}
	return done, (*Check)(c), Rest(at)
}
