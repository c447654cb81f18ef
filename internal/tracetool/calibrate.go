package tracetool

import (
	"cmp"
	"slices"
)

// calibrate finds the assumptions under which the run itself was made.
func calibrate(r *run) assumptions {
	a := assumptions{split: 1, overlap: overlapped(r)}
	work, blockers := work(r), r.blockers()
	var gaps, small []int64
	var copies sum
	for _, c := range r.commands {
		if c.ran.end == 0 {
			continue
		}
		ready := c.T - c.Dur
		if b := blockers[c]; b != nil {
			ready = max(ready, b.ran.end)
		}
		gaps = append(gaps, max(c.ran.start-ready, 0))
		if isCopy(c) {
			copies.add(c.Bytes, work[c])
			if c.Bytes <= smallCopy {
				small = append(small, work[c])
			}
		}
	}
	// A longer gap than most is a wait for a busy engine, which the net models itself.
	a.dispatch = quantile(gaps, 0.25)
	if copies.n > 0 {
		// When all copies are small, the two cannot be told apart; each then gets half.
		a.latency = min(quantile(small, 0.5), copies.time/int64(2*copies.n))
		a.bandwidth = float64(copies.bytes) / float64(max(copies.time-int64(copies.n)*a.latency, 1)) * 1e9
	}
	return a
}

// overlapped reports whether copies ran beside kernels nearly as much as they could have.
func overlapped(r *run) bool {
	copying, computing := r.busy(isCopy), r.busy(isCompute)
	together := copying + computing - r.busy(anyCommand)
	return 10*together > 9*min(copying, computing)
}

// smallCopy is a size at which a copy's time is all latency.
const smallCopy = 4096

func quantile(values []int64, q float64) int64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(q*float64(len(values)))]
}

// work returns how long each command would have taken with its engine to
// itself: commands that ran at once on one engine share the time equally. A
// device that did not overlap counts as one engine.
func work(r *run) map[*event]int64 {
	type engine struct {
		device int
		dir    string
	}
	type edge struct {
		time int64
		c    *event
		ends bool
	}
	edges := map[engine][]edge{}
	separate := overlapped(r)
	for _, c := range r.commands {
		e := engine{device: c.Device}
		if separate {
			e.dir = c.Dir
		}
		edges[e] = append(edges[e], edge{c.ran.start, c, false}, edge{c.ran.end, c, true})
	}
	work := map[*event]int64{}
	for _, all := range edges {
		slices.SortStableFunc(all, func(a, b edge) int { return cmp.Compare(a.time, b.time) })
		var share, now, running int64 // share is what a command running all along would have had
		for _, e := range all {
			if running > 0 {
				share += (e.time - now) / running
			}
			if now = e.time; e.ends {
				work[e.c], running = work[e.c]+share, running-1
			} else {
				work[e.c], running = -share, running+1
			}
		}
	}
	return work
}
