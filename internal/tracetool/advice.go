package tracetool

import (
	"cmp"
	"fmt"
	"slices"
)

// A finding is advice, with the most time that following it could gain, and the events that its figures come from.
type finding struct {
	text   string
	gain   int64
	events group
}

func (f finding) String() string { return fmt.Sprintf("Up to %s. %s", duration(f.gain), f.text) }

// often is how many times something must happen again before that is a habit of the program.
const often = 2

// advise returns what could be done better, with the most to gain first.
func advise(r *run) []finding {
	setUp := builds(r)
	// A first run is mostly set-up, which must not hide what every run pays.
	rest := r.span.length()
	for _, f := range setUp {
		rest -= f.gain
	}
	stalls := r.stalls()
	found := slices.Concat(needlessTrips(r, stalls), unread(r), serialStreams(r))
	for _, f := range slices.Concat(setUp, waits(r, stalls), hostLoops(r)) {
		if f.gain > rest/50 { // Every program waits and builds a little.
			found = append(found, f)
		}
	}
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(b.gain, a.gain) })
	return found
}

// A group is some events.
type group []*event

func (g *group) add(e *event) { *g = append(*g, e) }

func (g group) bytes() (total int64) {
	for _, e := range g {
		total += e.Bytes
	}
	return total
}

func (g group) time() (total int64) {
	for _, e := range g {
		total += e.took()
	}
	return total
}

// where lists the events' lines, or the first few.
func (g group) where() string {
	const most = 3
	var lines tally[string, struct{}]
	text := ""
	for _, e := range g {
		lines.at(e.Pos)
	}
	for i, pos := range lines.keys {
		switch {
		case i == most:
			return fmt.Sprint(text, " and ", len(lines.keys)-most, " more")
		case i > 0:
			text += ", "
		}
		text += short(pos)
	}
	return text
}
