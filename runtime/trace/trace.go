// Package trace records what nugo's runtime does, and reads it back: every
// allocation, copy, fill, launch, wait and free, with its Go position and, for
// a copy, why it was needed. Setting NU_TRACE to a file's name records a whole
// run; "nugo trace" explains one.
package trace

import (
	"io"

	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// Start records the whole program's events to w until stop is called, beside
// any other trace. It writes whole lines, and never from two goroutines at once.
// An error from w ends the trace and leaves the computation alone; stop returns it.
//
// Commands that are still running at stop have no times, so call nu.Wait first.
func Start(w io.Writer) (stop func() error) { return record.Start(w) }

// An Event is one line of a trace. Its fields are the line's keys, capitalised:
//
//	Kind                Kind
//	ID, T, Dur          int64 // times in nanoseconds
//	Device, Stream      int
//	After               []int64
//	Array               int64
//	Name, Dir           string
//	Offset, Bytes       int64
//	Items               int64
//	Uses                []Use
//	Class               string
//	Addr                uint64
//	Zero, Shared        bool
//	Sync, Staged        bool
//	Discard, Last       bool
//	Why, Pos            string
//	Format              string
//	Version             int
//
// docs/tracing.md says what each means for each kind.
type Event = record.Event

// A Use is a range of an array that a launch touches: Array, Name, Offset,
// Bytes, Shared, and a Mode of "r", "w" (wholly overwritten) or "rw".
type Use = record.Use

// A Kind says what an event is.
type Kind = record.Kind

// The kinds of event. Copy, Fill and Launch are commands, which a device runs.
const (
	Header  = record.Header  // the first line
	Device  = record.Device  // names a device
	Declare = record.Declare // an array comes to be
	Alloc   = record.Alloc   // it gets a buffer on a device
	Free    = record.Free    // it gives the buffer up
	Copy    = record.Copy
	Fill    = record.Fill
	Launch  = record.Launch
	Done    = record.Done   // a command has finished; has the device's times
	Wait    = record.Wait   // the host waited for commands
	Read    = record.Read   // the host was given an array to look at
	Write   = record.Write  // or to change
	Host    = record.Host   // a loop ran on the host
	Build   = record.Build  // a program was compiled or loaded
	Driver  = record.Driver // the drivers were loaded
)

// The values of a copy's Dir.
const (
	Upload   = record.Upload
	Download = record.Download
)
