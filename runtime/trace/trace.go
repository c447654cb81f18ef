// Package trace records what nugo's runtime does: every allocation, copy, fill,
// launch, wait and free, with its Go position and, for a copy, why it was
// needed. Setting NU_TRACE to a file's name records a whole run, and
// "nugo trace" explains one. A trace is JSON Lines, one event a line.
package trace

import (
	"io"

	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// Start records the whole program's events to w until stop is called, beside
// any other trace. It writes whole lines, and never from two goroutines at once.
// A run of commands may reach w only with the next wait or host access, or at stop.
// An error from w ends the trace and leaves the computation alone; stop returns it.
//
// Commands that are still running at stop have no times, so call nu.Wait first.
func Start(w io.Writer) (stop func() error) { return record.Start(w) }
