package tracetool

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/petri"
)

// serialStreams finds a device whose streams hid under a tenth of the time that they could have.
func serialStreams(r *run) []finding {
	var all []finding
	blockers := r.blockers()
	for _, device := range slices.Sorted(maps.Keys(r.devices)) {
		chosen := func(c *event) bool { return c.Device == device && c.Stream != 0 }
		streams := map[petri.Stream]int64{}
		var causes tally[string, int]
		var total, longest int64
		var previous, barrier *event
		var events []*event
		for _, e := range r.events {
			if e.blocks() || e.isCommand() && e.Device == device && e.Stream == 0 {
				barrier = cmp.Or(barrier, e)
			}
			if !e.isCommand() || !chosen(e) {
				continue
			}
			streams[e.stream()] += e.ran.length()
			total, longest = total+e.ran.length(), max(longest, streams[e.stream()])
			if previous != nil && previous.Stream != e.Stream {
				*causes.at(whySerial(e, previous, barrier, blockers[e]))++
			}
			previous, barrier, events = e, nil, append(events, e)
		}
		could, did := total-longest, total-r.busy(chosen)
		if len(streams) < 2 || did*10 >= could {
			continue
		}
		cause := slices.MaxFunc(causes.keys, func(a, b string) int { return cmp.Compare(*causes.at(a), *causes.at(b)) })
		all = append(all, finding{fmt.Sprintf("%s: %d streams of device %d failed to overlap: they ran together for %s of a possible %s. %s",
			short(previous.Pos), len(streams), device, duration(did), duration(could), cause), could, events})
	}
	return all
}

// whySerial says why e did not run beside the previous command, of another stream.
func whySerial(e, previous, barrier, blocker *event) string {
	switch {
	case barrier != nil && barrier.blocks() && e.Stream < 0:
		return fmt.Sprintf("They are pieces of a cut loop, and the runtime waits between them because: %s. More device memory, or fewer pieces, may help.", barrier.Why)
	case barrier != nil && barrier.blocks():
		return fmt.Sprintf("The host waits between them, at %s. Queue every stream's work before waiting for any.", short(barrier.Pos))
	case barrier != nil:
		return fmt.Sprintf("A %s on the default stream comes between them, at %s, and waits for all streams. Give it a stream too.", barrier.verb(), short(barrier.Pos))
	case blocker != nil && blocker.Stream != e.Stream && blocker.Stream != 0:
		return "They wait for each other, as uses of one array must. Give each stream arrays of its own."
	case previous.ran.end <= e.T:
		return "Each finished before the host queued the next. Give the streams larger pieces of work."
	}
	return "Nothing orders them, so the device ran them one at a time, as it does when one command fills it."
}
