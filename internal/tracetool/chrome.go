package tracetool

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// recordedBars returns what took time, at the times that the trace gives.
func (r *run) recordedBars() (bars []bar) {
	for _, e := range r.events {
		if e.ran.end > 0 {
			bars = append(bars, bar{event: e, interval: e.ran})
		} else if e.lasts() {
			bars = append(bars, bar{event: e, interval: interval{e.T - e.Dur, e.T}})
		}
	}
	return bars
}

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
	lanes, bars := r.layOut(r.recordedBars())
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
