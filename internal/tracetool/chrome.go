package tracetool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// A bar is something that took time, on a lane of the timeline.
type bar struct {
	*event
	interval
	lane int
}

// A lane is a row of the timeline, on which no bars overlap.
type lane struct {
	name   string
	device int // -1 for the host
	stream int
}

// timeline lays out the run: a lane for each stream, and as many for the host as its goroutines need.
func timeline(r *run) (lanes []lane, bars []bar) {
	var byLane tally[lane, []bar]
	host := byLane.at(lane{"host", -1, 0})
	for _, e := range r.events {
		if e.ran.end > 0 {
			l := byLane.at(lane{e.stream().String(), e.Device, e.Stream})
			*l = append(*l, bar{event: e, interval: e.ran})
		}
		if e.Kind != tracefile.Done && e.Dur > 0 {
			*host = append(*host, bar{event: e, interval: interval{e.T - e.Dur, e.T}})
		}
	}
	slices.SortFunc(byLane.keys, func(a, b lane) int {
		if a.stream < 0 || b.stream < 0 { // The runtime's own come last.
			a.stream, b.stream = b.stream, a.stream
		}
		return cmp.Or(cmp.Compare(a.device, b.device), cmp.Compare(a.stream, b.stream))
	})
	for _, l := range byLane.keys {
		var ends []int64
		all := *byLane.at(l)
		slices.SortStableFunc(all, func(a, b bar) int { return cmp.Compare(a.start, b.start) })
		for _, b := range all {
			row := slices.IndexFunc(ends, func(end int64) bool { return end <= b.start })
			if row < 0 {
				row, ends = len(ends), append(ends, 0)
			}
			ends[row], b.lane = b.end, len(lanes)+row
			bars = append(bars, b)
		}
		lanes = append(lanes, slices.Repeat([]lane{l}, len(ends))...)
	}
	return lanes, bars
}

// title says what an event did, in a few words.
func (r *run) title(e *event) string { return strings.TrimSpace(e.verb() + " " + r.subject(e)) }

// chrome writes the timeline in Chrome's trace format, whose times are microseconds.
func chrome(r *run, _ string) ([]byte, error) {
	type entry struct {
		Name  string         `json:"name"`
		Cat   string         `json:"cat,omitempty"`
		Phase string         `json:"ph"`
		Time  float64        `json:"ts"`
		Dur   float64        `json:"dur"`
		Pid   int            `json:"pid"`
		Tid   int            `json:"tid"`
		Args  map[string]any `json:"args"`
	}
	lanes, bars := timeline(r)
	processes := map[int]string{1: "host"}
	var entries []entry
	for i, l := range lanes {
		if l.device >= 0 {
			processes[l.device+2] = fmt.Sprintf("device %d: %s", l.device, r.devices[l.device])
		}
		entries = append(entries, entry{Name: "thread_name", Phase: "M", Pid: l.device + 2, Tid: i + 1, Args: map[string]any{"name": l.name}})
	}
	for _, pid := range slices.Sorted(maps.Keys(processes)) {
		entries = append(entries, entry{Name: "process_name", Phase: "M", Pid: pid, Args: map[string]any{"name": processes[pid]}})
	}
	for _, b := range bars {
		args := map[string]any{"pos": b.Pos, "why": b.Why, "bytes": b.Bytes, "items": b.Items, "line": b.line}
		maps.DeleteFunc(args, func(_ string, v any) bool { return v == "" || v == int64(0) })
		entries = append(entries, entry{
			r.title(b.event), string(b.Kind), "X", float64(b.start) / 1e3, float64(b.length()) / 1e3, lanes[b.lane].device + 2, b.lane + 1, args,
		})
	}
	data, err := json.Marshal(map[string]any{"displayTimeUnit": "ns", "traceEvents": entries})
	return append(data, '\n'), err
}
