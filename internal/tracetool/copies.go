package tracetool

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// This file finds copies that the program could do without.

// A trip is an upload of bytes that have been on that device before.
type trip struct {
	up    *event
	downs group  // the downloads that took them off it, if any
	write *event // the host's write in between, if any
	// If the very same range went up before, and both have digests, one of these is set.
	same, changed bool
}

// mostRemembered bounds the downloads of one array that are kept in mind. A cut loop makes one for each piece.
const mostRemembered = 256

// A history is what has happened to an array's bytes.
type history struct {
	sent    map[int]ranges // by device: what was uploaded, and has not been downloaded from any device since
	away    []departure
	digests map[extent]uint32
	write   *event
}

// A departure is a download, some of whose bytes have not been uploaded since.
type departure struct {
	*event
	bytes ranges
}

// arrive takes e's bytes out of the departures that are chosen, and returns those that had any.
func (h *history) arrive(e *event, choose func(*event) bool) (met group) {
	for i, d := range h.away {
		if choose(d.event) && slices.ContainsFunc(d.bytes, e.extent().meets) {
			met, h.away[i].bytes = append(met, d.event), d.bytes.without(e.extent())
		}
	}
	h.away = slices.DeleteFunc(h.away, func(d departure) bool { return len(d.bytes) == 0 })
	return met
}

// trips finds them all.
func trips(r *run) (all []trip) {
	var past tally[*array, history]
	for _, e := range r.events[1:] {
		a := r.arrays[e.Array]
		if a == nil {
			continue
		}
		h := past.at(a)
		if h.sent == nil {
			h.sent, h.digests = map[int]ranges{}, map[extent]uint32{}
		}
		switch {
		case e.Kind == tracefile.Write:
			h.write = e
		case e.Dir == tracefile.Download:
			h.download(e)
		case e.Dir == tracefile.Upload:
			if t, again := h.upload(e); t.downs != nil || again && a.plain {
				all = append(all, t)
			}
		}
	}
	return all
}

func (h *history) download(e *event) {
	for device, sent := range h.sent {
		h.sent[device] = sent.without(e.extent())
	}
	h.arrive(e, anyCommand)
	h.away = append(h.away[max(len(h.away)-mostRemembered, 0):], departure{e, ranges{e.extent()}})
}

func (h *history) upload(e *event) (t trip, again bool) {
	t.up, again = e, h.sent[e.Device].covers(e.extent())
	t.downs = h.arrive(e, func(d *event) bool { return d.Device == e.Device })
	if t.downs != nil && h.write != nil && h.write.line > t.downs[0].line {
		t.write = h.write
	}
	if before := h.digests[e.extent()]; before != 0 && e.Digest != 0 {
		t.same, t.changed = before == e.Digest, before != e.Digest
	}
	h.sent[e.Device], h.digests[e.extent()] = h.sent[e.Device].with(e.extent()), e.Digest
	return t, again
}

// A habit is the trips of one name's arrays to one line, either all with downloads or all without.
type habit struct {
	ups, downs    group
	last          trip
	same, changed int
}

// needlessTrips finds data that bounces, and data that is uploaded again and again.
// It takes from stalls those that are part of a bounce, since one remedy cures both.
func needlessTrips(r *run, stalls map[*event]stall) (all []finding) {
	type site struct {
		name, pos string
		bounces   bool
	}
	var habits tally[site, habit]
	counted := map[*event]bool{} // Several uploads may bring back parts of one download.
	for _, t := range trips(r) {
		h := habits.at(site{r.arrays[t.up.Array].label(), t.up.Pos, t.downs != nil})
		if t.changed && t.downs == nil {
			h.changed++
			continue
		}
		if h.ups, h.last = append(h.ups, t.up), t; t.same {
			h.same++
		}
		for _, d := range t.downs {
			if !counted[d] {
				counted[d], h.downs = true, append(h.downs, d)
			}
		}
	}
	for _, s := range habits.keys {
		h := habits.at(s)
		times, most := r.rounds(h.ups)
		switch {
		case most < often:
		case s.bounces:
			both, stalled := slices.Concat(h.downs, h.ups), int64(0)
			for _, d := range h.downs {
				if s, ok := stalls[d]; ok {
					stalled += s.gain()
					delete(stalls, d)
				}
			}
			all = append(all, finding{fmt.Sprintf("%s: %s bounces between host and device %s: %s here (%s) and %s at %s (%s) take %s, and the waits %s more. %s",
				slices.Concat(h.downs, h.last.downs).where(), s.name, count(times, "time"), count(len(h.downs), "download"), size(h.downs.bytes()),
				count(len(h.ups), "upload"), short(s.pos), size(h.ups.bytes()), duration(both.time()), duration(stalled), h.remedy(r)), both.time() + stalled, both})
		case h.changed == 0 || h.same > h.changed:
			all = append(all, finding{fmt.Sprintf("%s: %s is uploaded again %s: %s (%s) take %s. %s",
				short(s.pos), s.name, count(times, "time"), count(len(h.ups), "upload"), size(h.ups.bytes()), duration(h.ups.time()), h.remedy(r)), h.ups.time(), h.ups})
		}
	}
	return all
}

// rounds counts how often the uploads send their arrays, in all and at most for one. The pieces of a cut loop are one round.
func (r *run) rounds(ups group) (total, most int) {
	type progress struct {
		sent   ranges
		rounds int
	}
	var arrays tally[*array, progress]
	firstDevice := map[*array]int{}
	for _, e := range ups {
		a := r.arrays[e.Array]
		p := arrays.at(a)
		if p.rounds == 0 {
			firstDevice[a] = e.Device
		}
		if e.Device != firstDevice[a] { // The others get their copies in the same rounds.
			continue
		}
		if p.rounds == 0 || p.sent.covers(e.extent()) {
			p.sent, p.rounds, total = nil, p.rounds+1, total+1
		}
		p.sent, most = p.sent.with(e.extent()), max(most, p.rounds)
	}
	return total, most
}

func (h *habit) remedy(r *run) string {
	t, a := h.last, r.arrays[h.last.up.Array]
	keep := fmt.Sprintf("call nu.Keep(%s) once it is filled in. It then stays on the device until you release it.", a.family)
	if a.owner != "" {
		keep = fmt.Sprintf("call nu.Keep(%s) once it is filled in, after %s. It then stays on the device until you release it.", a.family, short(a.owner))
	}
	switch {
	case t.downs == nil && a.kept:
		return "It is kept, but does not stay: keep it for longer, use fewer arrays at a time, or raise NU_MEMORY."
	case t.downs == nil && h.changed > 0:
		return fmt.Sprintf("It had changed for only %s more. Between changes, %s", count(h.changed, "upload"), keep)
	case t.downs == nil && h.same > 0:
		return "Its contents were the same wherever the trace can compare them, so " + keep
	case t.downs == nil:
		return "If it does not change, " + keep
	case a.plain:
		return fmt.Sprintf("It comes back because: %s. Hold it in a nu.Array (nu.Wrap adopts a slice), and touch it only in marked loops.", t.downs[0].Why)
	case t.write != nil:
		return fmt.Sprintf("The host takes it for writing at %s. Make that change in a //nu:work loop; if it only looks, use Read or At.", short(t.write.Pos))
	}
	return fmt.Sprintf("The host never changes it; it leaves because: %s. Use fewer arrays at a time, or raise NU_MEMORY.", t.downs[0].Why)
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
			read[c] = reads && c.extent().meets(extent{offset, offset + bytes})
			return read[c] || offset <= c.Offset && c.Offset+c.Bytes <= offset+bytes
		})
	}
	for _, e := range r.events {
		host, device := side{e.Array, -1}, side{e.Array, e.Device}
		switch {
		case e.Kind == tracefile.Read || e.Kind == tracefile.Write:
			touch(host, e.Offset, e.Bytes, !e.Discard)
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
	var sites tally[site, group]
	for _, c := range r.commands {
		// The host's reads of plain memory cannot be seen.
		if a := r.arrays[c.Array]; isCopy(c) && a != nil && !read[c] && (!a.plain || c.Dir == tracefile.Upload) {
			sites.at(site{c.Pos, c.Dir, a.label(), c.Why}).add(c)
		}
	}
	var all []finding
	for _, k := range sites.keys {
		g := *sites.at(k)
		all = append(all, finding{fmt.Sprintf("%s: nothing read %s of %s (%s, %s), made because: %s. Remove the call that asks for it, or Free the array once it is not needed.",
			short(k.pos), count(len(g), k.dir), k.name, size(g.bytes()), duration(g.time()), k.why), g.time(), g})
	}
	return all
}
