// Package tracefile reads and writes the lines of a trace, for the runtime and
// for "nugo trace". The format is stable, and docs/tracing.md describes it; this API is not.
package tracefile

// Format and Version are in a trace's first line. Fields of no concern to a
// replay may be added without a new version. Version 2 added Move, and Discard
// on a Write; a trace of version 1 is also one of version 2.
const (
	Format  = "nugo-trace"
	Version = 2
)

// A Kind says what an event is.
type Kind string

// The kinds of event. Copy, Fill, Move and Launch are commands, which a device runs.
const (
	Header  Kind = "trace"
	Device  Kind = "device"
	Declare Kind = "array"
	Alloc   Kind = "alloc"
	Free    Kind = "free"
	Copy    Kind = "copy"
	Fill    Kind = "fill"
	Move    Kind = "move"
	Launch  Kind = "launch"
	Done    Kind = "done"
	Wait    Kind = "wait"
	Read    Kind = "read"
	Write   Kind = "write"
	Host    Kind = "host"
	Build   Kind = "build"
	Driver  Kind = "driver"
)

// The directions of a copy.
const (
	Upload   = "upload"
	Download = "download"
)

// The classes of array.
const (
	Lazy  = "array" // a nu.Array
	Plain = "slice" // a range of plain memory
)

// The ways in which a launch uses a range.
const (
	In    = "r"  // only read
	Out   = "w"  // wholly overwritten, and not read first
	InOut = "rw" // read and written, or written in part
)

// An Event is one line of a trace. Times are nanoseconds since the program began.
type Event struct {
	Kind Kind  `json:"kind"`
	ID   int64 `json:"id,omitempty"`  // of a command; in a Done, the command that finished
	T    int64 `json:"t,omitempty"`   // when the host got here; in a Done, when the device began
	Dur  int64 `json:"dur,omitempty"` // how long the host took, up to T; in a Done, the device, from T

	Device int     `json:"device,omitempty"`
	Stream int     `json:"stream,omitempty"`
	After  []int64 `json:"after,omitempty"`

	Array  int64  `json:"array,omitempty"`
	Name   string `json:"name,omitempty"`
	Dir    string `json:"dir,omitempty"`
	Offset int64  `json:"offset,omitempty"`
	Bytes  int64  `json:"bytes,omitempty"`
	Items  int64  `json:"items,omitempty"` // work-items
	Uses   []Use  `json:"uses,omitempty"`

	Steps int64    `json:"steps,omitempty"` // time steps that a launch or a host loop runs at once, if over one
	Fused []string `json:"fused,omitempty"` // positions of the other loops that it runs

	Class   string `json:"class,omitempty"`
	Addr    uint64 `json:"addr,omitempty"` // tells that two plain arrays are the same memory
	Zero    bool   `json:"zero,omitempty"`
	Shared  bool   `json:"shared,omitempty"`
	Staged  bool   `json:"staged,omitempty"`
	Discard bool   `json:"discard,omitempty"`
	Last    bool   `json:"last,omitempty"`
	Kept    bool   `json:"kept,omitempty"` // the array is memory given to nu.Keep

	Background bool `json:"background,omitempty"` // the program went on during a Build or Driver
	Quicker    bool `json:"quicker,omitempty"`    // a Host loop stayed there because that was expected to be quicker

	Digest uint32 `json:"digest,omitempty"` // of an upload's bytes; it tells whether they have changed

	Why string `json:"why,omitempty"` // for people: "the loop reads it, and the host's copy is newer"
	Pos string `json:"pos,omitempty"`
	// Callers are the user's lines that led to a Declare, innermost first. They lead to the array's owner.
	Callers []string `json:"callers,omitempty"`

	// Only the Header has these. Its ID and Array are the last taken before it.
	Format  string `json:"format,omitempty"`
	Version int    `json:"version,omitempty"`
}

// A Use is a range of an array that a launch touches.
type Use struct {
	Array  int64  `json:"array"`
	Name   string `json:"name,omitempty"`
	Mode   string `json:"mode"`
	Offset int64  `json:"offset,omitempty"`
	Bytes  int64  `json:"bytes"`
	Shared bool   `json:"shared,omitempty"` // used in place, in the host's memory
}
