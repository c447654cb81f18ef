package tracetool

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/petri"
	"github.com/nugo-gpu/nugo/runtime/trace"
)

// A finding is advice, with the time that is at stake.
type finding struct {
	text string
	time int64
}

// advise returns what could be done better, the most costly first.
func advise(r *run) []string {
	found := slices.Concat(bouncing(r), unread(r), serialStreams(r))
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(b.time, a.time) })
	var texts []string
	for _, f := range found {
		texts = append(texts, f.text)
	}
	return texts
}

func meets(e *event, offset, bytes int64) bool {
	return max(e.Offset, offset) < min(e.Offset+e.Bytes, offset+bytes)
}

// often is how many times data must come back before that is a habit of the program.
const often = 2

// bouncing finds bytes that are uploaded after they have been on the device before.
func bouncing(r *run) []finding {
	type history struct{ up, down, write *event }
	type trips struct {
		sum
		history
	}
	var found tally[*array, trips]
	last := map[*array]*history{}
	for _, e := range r.events {
		a := r.arrays[e.Array]
		if a == nil || e.Kind != trace.Copy && e.Kind != trace.Write {
			continue
		}
		if last[a] == nil {
			last[a] = new(history)
		}
		h := last[a]
		switch {
		case e.Kind == trace.Write:
			h.write = e
		case e.Dir == trace.Download:
			h.down = e
		default:
			back := h.down != nil && h.down.Device == e.Device && meets(h.down, e.Offset, e.Bytes)
			again := a.plain && h.up != nil && h.up.Device == e.Device && h.up.Offset == e.Offset && h.up.Bytes == e.Bytes
			if back || again {
				t := found.at(a)
				t.add(e.Bytes, e.ran.length())
				if t.history = (history{e, nil, h.write}); back {
					t.down, t.bytes, t.time = h.down, t.bytes+h.down.Bytes, t.time+h.down.ran.length()
				}
			}
			*h = history{up: e}
		}
	}
	var all []finding
	for _, a := range found.keys {
		t := found.at(a)
		if t.n < often {
			continue
		}
		text := fmt.Sprintf("%s: %s is uploaded again %d times (%s, %s).", short(t.up.Pos), a.name, t.n, size(t.bytes), duration(t.time))
		if t.down != nil {
			text = fmt.Sprintf("%s: %s bounces between host and device: %d times it is downloaded here and uploaded again at %s (%s, %s).",
				short(t.down.Pos), a.name, t.n, short(t.up.Pos), size(t.bytes), duration(t.time))
		}
		switch {
		case a.plain && t.down == nil:
			text += " If it does not change, keep it in a nu.Array (nu.Wrap adopts a slice), which stays on the device."
		case a.plain:
			text += " A plain slice goes back to the host at each call and return. Keep it in a nu.Array (nu.Wrap adopts a slice), and touch it only in marked loops."
		case t.write != nil:
			text += fmt.Sprintf(" The host takes it for writing at %s. Make that change in a //nu:work loop; if it only looks, use Read or At.", short(t.write.Pos))
		default:
			text += fmt.Sprintf(" The host never changes it; it leaves because: %s. Use fewer arrays at a time, or raise NU_MEMORY.", t.down.Why)
		}
		all = append(all, finding{text, t.time})
	}
	return all
}

// unread finds copies whose bytes nothing read where they arrived.
func unread(r *run) []finding {
	type side struct {
		array  int64
		device int // -1 for the host
	}
	waiting := map[side][]*event{}
	read := map[*event]bool{}
	// touch settles the copies that an access reads, or wholly overwrites.
	touch := func(s side, offset, bytes int64, reads bool) {
		waiting[s] = slices.DeleteFunc(waiting[s], func(c *event) bool {
			read[c] = reads && meets(c, offset, bytes)
			return read[c] || offset <= c.Offset && c.Offset+c.Bytes <= offset+bytes
		})
	}
	for _, e := range r.events {
		host, device := side{e.Array, -1}, side{e.Array, e.Device}
		switch {
		case e.Kind == trace.Read || e.Kind == trace.Write:
			touch(host, e.Offset, e.Bytes, true)
		case e.Kind == trace.Copy && e.Array != 0:
			from, to := host, device
			if e.Dir == trace.Download {
				from, to = device, host
			}
			touch(from, e.Offset, e.Bytes, true)
			touch(to, e.Offset, e.Bytes, false)
			waiting[to] = append(waiting[to], e)
		}
		for _, u := range e.Uses {
			touch(side{u.Array, e.Device}, u.Offset, u.Bytes, u.Mode != "w")
		}
	}
	type site struct{ pos, dir, name, why string }
	var sites tally[site, sum]
	for _, c := range r.commands {
		// The host's reads of plain memory cannot be seen.
		if a := r.arrays[c.Array]; isCopy(c) && a != nil && !read[c] && (!a.plain || c.Dir == trace.Upload) {
			sites.at(site{c.Pos, c.Dir, a.family, c.Why}).add(c.Bytes, c.ran.length())
		}
	}
	var all []finding
	for _, k := range sites.keys {
		s := sites.at(k)
		all = append(all, finding{fmt.Sprintf("%s: nothing read %s of %s (%s, %s), made because: %s. Remove the call that asks for it, or Free the array once it is not needed.",
			short(k.pos), count(s.n, k.dir), k.name, size(s.bytes), duration(s.time), k.why), s.time})
	}
	return all
}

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
			previous, barrier = e, nil
		}
		could, did := total-longest, total-r.busy(chosen)
		if len(streams) < 2 || did*10 >= could {
			continue
		}
		cause := slices.MaxFunc(causes.keys, func(a, b string) int { return cmp.Compare(*causes.at(a), *causes.at(b)) })
		all = append(all, finding{fmt.Sprintf("%s: %d streams of device %d failed to overlap: they ran together for %s of a possible %s. %s",
			short(previous.Pos), len(streams), device, duration(did), duration(could), cause), could})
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
