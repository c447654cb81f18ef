package petri

import (
	"fmt"
	"time"
)

// An Op is a type of action.
type Op uint8

// The actions. From Upload to Launch they are commands, which go into a stream.
const (
	Declare  Op = iota // makes the RAM token of the one Use's array, of its Bytes
	Allocate           // reads the RAM token, and puts one of equal size on the device
	Free               // takes the device token
	Read               // by the host
	Write              // by the host
	Wait               // holds the thread until After has finished
	Upload
	Download
	Fill
	Launch
)

var opNames = [...]string{"declare", "allocate", "free", "read", "write", "wait", "upload", "download", "fill", "launch"}

func (o Op) String() string {
	if int(o) >= len(opNames) {
		return fmt.Sprintf("Op(%d)", o)
	}
	return opNames[o]
}

// An Action is something that a thread does.
type Action struct {
	Op   Op
	Name string // for people; Declare, or else Allocate, gives it to the array
	// Stream is where a command goes. For Allocate and Free, only its Device counts.
	Stream Stream
	// After lists the commands that a command or a Wait waits for.
	After []Ticket
	// Uses are the bytes concerned. A command with none is ordered and timed, but touches no array.
	Uses []Use

	Bytes int64         // that a copy moves; zero means those of its Uses
	Time  time.Duration // that a launch or fill takes the device
	Pause time.Duration // that the thread takes before its next action

	Zero    bool // Declare: the array starts as zeros, so a Fill can stand for an upload
	Staged  bool // Upload, Download: the thread, not the device, touches RAM, before or after the copy
	Discard bool // Free: the contents may be lost. Write: every byte is overwritten
	Last    bool // Free: with its last buffer the array leaves the net
}

func (a Action) String() string {
	if a.Name == "" {
		return a.Op.String()
	}
	return a.Op.String() + " " + a.Name
}

// checked panics at an action that would do nothing, or the wrong thing, unnoticed.
func (a *Action) checked() *Action {
	if a.Op > Launch {
		panic(fmt.Sprint("petri: there is no action ", a.Op))
	}
	if a.Op < Wait && len(a.Uses) == 0 {
		panic(fmt.Sprintf("petri: %q has no Uses, so no array", a))
	}
	return a
}

// A Use is a range of an array's bytes. Only a launch needs Reads and Writes:
// Writes alone says that every byte is overwritten, and neither counts as Reads.
type Use struct {
	Array         int64
	Offset, Bytes int64
	Reads, Writes bool
	// Shared names the buffer that is the host's own memory, which fuses the two
	// places. A command needs it only if the array has both kinds on the device.
	Shared bool
}

// A Stream is a queue of a device. ID 0 is the default stream, which waits for
// all earlier work of the positive ones, as they wait for it. Negative ones are
// outside that rule.
type Stream struct {
	Device uint16
	ID     int32
}

func (s Stream) String() string {
	if s.Device == 0 {
		return fmt.Sprint("stream ", s.ID)
	}
	return fmt.Sprint("stream ", s.ID, " of device ", s.Device)
}

// Key returns the key that binds the device's transitions to this stream:
// Device in the high 32 bits, and ID in the low.
func (s Stream) Key() int64 { return int64(s.Device)<<32 | int64(uint32(s.ID)) }

func streamOf(key int64) Stream { return Stream{uint16(key >> 32), int32(key)} }

// A Ticket names a stream's nth command, counting from 1. With Number 0 it
// names the stream's latest command at the time of the action.
type Ticket struct {
	Stream Stream
	Number int64
}
