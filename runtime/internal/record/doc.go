// Package record writes the trace. The code that does the work calls it, and
// guards each call with [On], so that tracing off costs one atomic load:
//
//	if record.On() {
//		cmd.op = record.Enqueued(&record.Event{Kind: record.Copy, ...}, timer)
//	}
//
// Call [FromEnv] once, before the first event. The recorder fills in ID and T,
// keeps nothing that an event points to, and may be called from any goroutine.
// Emit an event under the lock that orders the work: the file's order is the
// order that "nugo trace check" replays.
//
// # Names
//
// Array is a number from [NewArray], taken whether tracing is on or not, for
// anything that has one host copy and at most one copy on each device: a
// nu.Array for its whole life, or a range of plain memory while it is lent
// (for one launch, one piece, or a function's scope). Offsets count from its first
// byte. Array 0 is the runtime's own memory (scratch, records, fault words,
// constants, row tables): its commands are counted and ordered, but its
// contents are not followed, and Name says what it is.
//
// Stream 0 is a device's default stream. Positive streams are the user's, and
// obey the default stream's rule on their device. Negative streams are the
// runtime's own, ordered against others by After alone. A stream is identified
// by Device and Stream together.
//
// Pos is the plan's position for what a loop causes. Left empty, it becomes
// the nearest caller outside the runtime.
//
// Arrays and commands older than the trace need no care: the first line says
// which they are, and they count as valid and finished.
//
// # Commands: [Enqueued], once for each clEnqueue that succeeded
//
//   - [Copy], for each read or write of a buffer: Array, Name, Dir, Offset,
//     Bytes and Why. Staged says that the device sees only a staging buffer:
//     the host itself copies the array's bytes there before an upload, or
//     from there once it has waited for a download. An upload has its [Digest].
//   - [Fill], for each fill: Array, Name, Offset, Bytes, Why. Filling bytes of
//     a Zero array that nobody has written leaves the host copy valid.
//   - [Move], for each copy within a device: Name, Bytes, Why, and Uses as for
//     a launch, the source [In] and the target [Out].
//   - [Launch], for each kernel: Name, Items, and Uses, with an entry for each
//     range of each array. Every kernel of a loop may list the loop's Uses.
//     A range is [Out] only if it is wholly overwritten, so needs no upload.
//     Steps counts the time steps that it runs at once, and Fused has the plan
//     positions of the other loops in it.
//
// Each has Device, Stream and After: the IDs that Enqueued returned for the
// commands in its wait list (zeros are dropped). Maps, unmaps and markers are
// not commands: a command that waits for a marker lists what the marker waited
// for. The recorder asks each command's [Timer] for its times and writes the
// Done events itself.
//
// # The host: [Emit]
//
//   - [Declare], when an array comes to be: Array, Bytes, Class, and Zero for
//     nu.New; Name and Addr for plain memory, and Kept if nu.Keep holds it.
//     The recorder adds Callers.
//   - [Alloc], when an array gets a buffer, new or pooled: Array, Device, Bytes,
//     and Shared if the buffer is the host's memory. Optional for array 0.
//   - [Free], when it gives the buffer up: Array, Device, Shared, Why, and Last
//     if the array is at its end. Unless Discard is set, no newer data may be
//     lost with it, so downloads come first.
//   - [Read] and [Write], when the host is given an array's bytes, after any
//     download and Wait: Array, Offset, Bytes. Of a run of like accesses with no
//     command on the array between them, only the first is needed, and then
//     covers all that the run may touch. Plain memory gets a Write when it is
//     handed back. A Write has Discard if it overwrites all of its range.
//   - [Wait], after blocking for the device: Dur, Why, and
//     After, the commands waited for (for a stream, its last). This is also
//     when times are collected, so emit it after every wait, and with no Dur
//     when a poll finds a command finished.
//   - [Host], for a loop or kernel that ran on the host: Name, Why, Dur;
//     Steps and Fused as for a launch; Quicker if nothing but its cost kept it there.
//   - [Build], for a program compiled or loaded: Name, Device, Dur.
//   - [Driver], for loading the drivers: Dur.
//
// Build and Driver have Background if the program did not wait for them.
//
// Take t := [Now]() before something that has a Dur, and set Dur to Now()-t.
// Call [NameDevice] when a device is opened, whether tracing is on or not.
package record
