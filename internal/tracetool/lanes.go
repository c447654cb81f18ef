package tracetool

import (
	"cmp"
	"fmt"
	"slices"
)

// A bar is something on a lane of the timeline.
type bar struct {
	*event
	interval
	lane int
	call bool // it is the instant at which the host did or queued it
}

// A lane is a row of the timeline, on which no bars overlap.
type lane struct {
	name   string
	device int // -1 for the host
	rank   int // among its device's
}

// streamName says in words which queue of its device a command is in.
func streamName(stream int) string {
	switch {
	case stream == 0:
		return "default stream"
	case stream < 0:
		return fmt.Sprint("piece queue ", -stream)
	}
	return fmt.Sprint("stream ", stream)
}

// queueName is streamName, with the device if the run has several.
func (r *run) queueName(c *event) string {
	if len(r.devices) > 1 {
		return fmt.Sprintf("device %d, %s", c.Device, streamName(c.Stream))
	}
	return streamName(c.Stream)
}

func (r *run) laneOf(b bar) lane {
	switch {
	case b.call:
		return lane{"host calls", -1, 0}
	case b.Background:
		return lane{"background", -1, 2}
	case !b.isCommand():
		return lane{"host", -1, 1}
	case b.Stream < 0: // The runtime's own come last.
		return lane{r.queueName(b.event), b.Device, 1<<31 - b.Stream}
	}
	return lane{r.queueName(b.event), b.Device, b.Stream}
}

// layOut gives each stream a lane, and the host as many as its goroutines need.
// It returns the bars in order of lane, and then of time.
func (r *run) layOut(all []bar) (lanes []lane, bars []bar) {
	var byLane tally[lane, []bar]
	for _, b := range all {
		l := byLane.at(r.laneOf(b))
		*l = append(*l, b)
	}
	slices.SortFunc(byLane.keys, func(a, b lane) int { return cmp.Or(cmp.Compare(a.device, b.device), cmp.Compare(a.rank, b.rank)) })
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
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(a.lane, b.lane) })
	return lanes, bars
}
