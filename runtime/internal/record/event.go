package record

import "github.com/nugo-gpu/nugo/runtime/tracefile"

// What the runtime needs of the format, so that it has one package to import.
type (
	Event = tracefile.Event
	Use   = tracefile.Use
	Kind  = tracefile.Kind
)

// The kinds of event that the runtime emits. The package comment says when.
const (
	Declare = tracefile.Declare
	Alloc   = tracefile.Alloc
	Free    = tracefile.Free
	Copy    = tracefile.Copy
	Fill    = tracefile.Fill
	Move    = tracefile.Move
	Launch  = tracefile.Launch
	Wait    = tracefile.Wait
	Read    = tracefile.Read
	Write   = tracefile.Write
	Host    = tracefile.Host
	Build   = tracefile.Build
	Driver  = tracefile.Driver
)

// The values of Dir, Class and Mode.
const (
	Upload, Download = tracefile.Upload, tracefile.Download
	Lazy, Plain      = tracefile.Lazy, tracefile.Plain
	In, Out, InOut   = tracefile.In, tracefile.Out, tracefile.InOut
)
