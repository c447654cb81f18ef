package tracetool

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/petri"
	"github.com/nugo-gpu/nugo/runtime/tracefile"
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

// A trip is an upload of bytes that have been on the device before: with the
// download that took them off it, if any, and the host's write in between, if any.
type trip struct{ up, down, write *event }

// mostRemembered bounds the copies of one array that are kept in mind. A cut loop makes one for each piece.
const mostRemembered = 256

// trips finds them all.
func trips(r *run) (all []trip) {
	type history struct {
		copies []*event // the latest of each range
		write  *event
	}
	var past tally[*array, history]
	for _, e := range r.events {
		a := r.arrays[e.Array]
		if a != nil && e.Kind == tracefile.Write {
			past.at(a).write = e
		}
		if a == nil || !isCopy(e) {
			continue
		}
		h, t, again := past.at(a), trip{up: e}, false
		h.copies = slices.DeleteFunc(h.copies, func(c *event) bool {
			if c.Device != e.Device || !meets(c, e.Offset, e.Bytes) {
				return false
			}
			if c.Dir == tracefile.Download {
				t.down = c
			}
			again = again || a.plain && c.Offset == e.Offset && c.Bytes == e.Bytes
			return true
		})
		h.copies = append(h.copies[max(len(h.copies)-mostRemembered, 0):], e)
		if t.down != nil && h.write != nil && h.write.line > t.down.line {
			t.write = h.write
		}
		if e.Dir == tracefile.Upload && (again || t.down != nil) {
			all = append(all, t)
		}
	}
	return all
}

// bouncing finds data that makes a habit of trips. Arrays of one name count together.
func bouncing(r *run) []finding {
	type habit struct {
		sum
		last trip
		most int // trips of the same bytes
	}
	type part struct {
		*array
		offset int64
	}
	type site struct {
		family, pos string
		plain       bool
	}
	var habits tally[site, habit]
	times := map[part]int{}
	for _, t := range trips(r) {
		a := r.arrays[t.up.Array]
		h, p := habits.at(site{a.family, t.up.Pos, a.plain}), part{a, t.up.Offset}
		times[p]++
		h.add(t.up.Bytes, t.up.ran.length())
		if h.last, h.most = t, max(h.most, times[p]); t.down != nil {
			h.bytes, h.time = h.bytes+t.down.Bytes, h.time+t.down.ran.length()
		}
	}
	var all []finding
	for _, s := range habits.keys {
		h := habits.at(s)
		if h.most < often {
			continue
		}
		t := h.last
		text := fmt.Sprintf("%s: %s is uploaded again %s (%s, %s).", short(s.pos), s.family, count(h.n, "time"), size(h.bytes), duration(h.time))
		if t.down != nil {
			text = fmt.Sprintf("%s: %s bounces between host and device: %s it is downloaded here and uploaded again at %s (%s, %s).",
				short(t.down.Pos), s.family, count(h.n, "time"), short(s.pos), size(h.bytes), duration(h.time))
		}
		all = append(all, finding{text + " " + t.remedy(s.plain), h.time})
	}
	return all
}

func (t trip) remedy(plain bool) string {
	switch {
	case t.down == nil:
		return "If it does not change, keep it in a nu.Array (nu.Wrap adopts a slice), which stays on the device."
	case plain:
		return "A plain slice goes back to the host at each call and return. Keep it in a nu.Array (nu.Wrap adopts a slice), and touch it only in marked loops."
	case t.write != nil:
		return fmt.Sprintf("The host takes it for writing at %s. Make that change in a //nu:work loop; if it only looks, use Read or At.", short(t.write.Pos))
	}
	return fmt.Sprintf("The host never changes it; it leaves because: %s. Use fewer arrays at a time, or raise NU_MEMORY.", t.down.Why)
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
		case e.Kind == tracefile.Read || e.Kind == tracefile.Write:
			touch(host, e.Offset, e.Bytes, true)
		case e.Kind == tracefile.Copy && e.Array != 0:
			from, to := host, device
			if e.Dir == tracefile.Download {
				from, to = device, host
			}
			touch(from, e.Offset, e.Bytes, true)
			touch(to, e.Offset, e.Bytes, false)
			waiting[to] = append(waiting[to], e)
		}
		for _, u := range e.Uses {
			touch(side{u.Array, e.Device}, u.Offset, u.Bytes, u.Mode != tracefile.Out)
		}
	}
	type site struct{ pos, dir, name, why string }
	var sites tally[site, sum]
	for _, c := range r.commands {
		// The host's reads of plain memory cannot be seen.
		if a := r.arrays[c.Array]; isCopy(c) && a != nil && !read[c] && (!a.plain || c.Dir == tracefile.Upload) {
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
