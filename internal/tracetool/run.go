package tracetool

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/runtime/petri"
	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// An event is a trace's event, with its line. A command also gets its device times.
type event struct {
	*tracefile.Event
	line int
	ran  interval
}

func (e *event) isCommand() bool {
	return e.Kind == tracefile.Copy || e.Kind == tracefile.Fill || e.Kind == tracefile.Move || e.Kind == tracefile.Launch
}

// blocks reports whether the host spent e.Dur waiting for the device.
func (e *event) blocks() bool { return e.Dur > 0 && e.Kind == tracefile.Wait }

// setsUp reports whether the program spent e.Dur loading a driver or building a kernel.
func (e *event) setsUp() bool {
	return (e.Kind == tracefile.Build || e.Kind == tracefile.Driver) && !e.Background
}

// lasts reports whether e is the end of something that took the host time.
func (e *event) lasts() bool { return e.Dur > 0 && e.Kind != tracefile.Done && !e.isCommand() }

func (e *event) extent() extent { return extent{e.Offset, e.Offset + e.Bytes} }

// took returns how long e took: a command, the device; anything else, the host.
func (e *event) took() int64 {
	if e.isCommand() {
		return e.ran.length()
	}
	return e.Dur
}

func (e *event) stream() petri.Stream {
	return petri.Stream{Device: uint16(e.Device), ID: int32(e.Stream)}
}

// verb tells uploads from downloads, and is otherwise the kind.
func (e *event) verb() string { return cmp.Or(e.Dir, string(e.Kind)) }

// each reads the trace, keeping nothing.
func (j *job) each(visit func(*event) error) error {
	f, err := os.Open(j.file)
	if err != nil {
		return fmt.Errorf("%s: %w; record a trace with NU_TRACE=%[1]s", j.file, pathless(err))
	}
	defer func() { _ = f.Close() }() // It was only read.
	for r := tracefile.NewReader(snapshot(f)); ; {
		e, err := r.Next()
		bad, damaged := errors.AsType[*tracefile.Error](err)
		switch {
		case damaged:
			return fmt.Errorf("%s:%d: %s", j.file, bad.Line, bad.Msg)
		case errors.Is(err, io.EOF):
			if r.Truncated() {
				j.cutShort = r.Line()
				j.warnf("%s:%d: warning: the trace is cut short here; using the events before this line", j.file, r.Line())
			}
			return nil
		case err != nil:
			return fmt.Errorf("%s: %w", j.file, pathless(err))
		}
		if err := visit(&event{Event: e, line: r.Line()}); err != nil {
			return err
		}
	}
}

// snapshot keeps behind a program that is still writing f. That fills in the
// file's last block of spaces, so the block must be the last read, and in one piece.
func snapshot(f *os.File) io.Reader {
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		return bufio.NewReaderSize(io.LimitReader(f, info.Size()), 1<<20)
	}
	return f
}

// A run is a whole trace.
type run struct {
	events   []*event
	commands []*event
	byID     map[int64]*event
	arrays   map[int64]*array
	devices  map[int]string
	span     interval
	sources  sources
}

func (j *job) load() (*run, error) {
	r := &run{byID: map[int64]*event{}, arrays: map[int64]*array{}, devices: map[int]string{}, sources: sources{}}
	err := j.each(func(e *event) error {
		r.events = append(r.events, e)
		switch {
		case e.Kind == tracefile.Host:
			// The first release had no key for this.
			e.Quicker = e.Quicker || strings.Contains(e.Why, "it is too small to repay")
		case e.Kind == tracefile.Device:
			r.devices[e.Device] = e.Name
		case e.isCommand():
			r.commands, r.byID[e.ID] = append(r.commands, e), e
		case e.Kind == tracefile.Done && r.byID[e.ID] != nil && e.T > 0:
			r.byID[e.ID].ran = interval{e.T, e.T + e.Dur}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.span = interval{r.events[0].T, r.events[0].T}
	for _, e := range r.events {
		r.span.end = max(r.span.end, e.T, e.ran.end)
	}
	r.nameArrays()
	return r, nil
}

// An interval is a stretch of the trace's clock. The zero value is "unknown".
type interval struct{ start, end int64 }

func (i interval) length() int64 { return i.end - i.start }

// busy adds up, for each device, how long at least one of its intervals lasts.
func busy(byDevice map[int][]interval) (total int64) {
	for _, all := range byDevice {
		slices.SortFunc(all, func(a, b interval) int { return cmp.Compare(a.start, b.start) })
		var reached int64
		for _, i := range all {
			total += max(i.end-max(i.start, reached), 0)
			reached = max(reached, i.end)
		}
	}
	return total
}

// busy returns how long devices were running one of the chosen commands.
func (r *run) busy(choose func(*event) bool) int64 {
	all := map[int][]interval{}
	for _, c := range r.commands {
		if choose(c) {
			all[c.Device] = append(all[c.Device], c.ran)
		}
	}
	return busy(all)
}

// inOrderOfStart returns the commands that have times.
func (r *run) inOrderOfStart() []*event {
	timed := slices.DeleteFunc(slices.Clone(r.commands), func(c *event) bool { return c.ran.end == 0 })
	slices.SortStableFunc(timed, func(a, b *event) int { return cmp.Compare(a.ran.start, b.ran.start) })
	return timed
}

func anyCommand(*event) bool { return true }
func isCopy(e *event) bool   { return e.Kind == tracefile.Copy }

// blockers returns, for each command, the last to finish of those that it had to wait for.
func (r *run) blockers() map[*event]*event {
	blockers, last := map[*event]*event{}, map[petri.Stream]*event{}
	for _, c := range r.commands {
		blockers[c], last[c.stream()] = r.latest(c, last[c.stream()]), c
	}
	return blockers
}

// readyAt returns when c had nothing more to wait for.
func readyAt(c, blocker *event) int64 {
	if blocker == nil {
		return c.T
	}
	return max(c.T, blocker.ran.end)
}

// latest returns the last to finish of other and the earlier commands in e.After; possibly nil.
func (r *run) latest(e, other *event) *event {
	for _, id := range e.After {
		if c := r.byID[id]; c != nil && c.line < e.line && (other == nil || c.ran.end > other.ran.end) {
			other = c
		}
	}
	return other
}
