package tracetool

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// This file finds time in which the device could have worked: builds, waits, and loops on the host.

// lateBuilds returns how long each kernel's first launch on a device was held up, if that was long enough to be the driver compiling.
func (r *run) lateBuilds() map[*event]int64 {
	type built struct {
		kernel
		device int
	}
	late, seen, delays := map[*event]int64{}, map[built]bool{}, delays(r)
	for _, c := range r.commands {
		k := built{kernelOf(c), c.Device}
		if c.Kind == tracefile.Launch && !seen[k] && delays[c] >= compiling {
			late[c] = delays[c]
		}
		seen[k] = true
	}
	return late
}

// builds adds up the set-up that the program waited for. Builds of several goroutines may overlap, and count once.
func builds(r *run) []finding {
	var driver, programs, launches group
	var held []interval
	var finishing int64
	late := r.lateBuilds()
	for _, e := range r.events {
		switch {
		case late[e] > 0:
			launches.add(e)
			finishing, held = finishing+late[e], append(held, interval{e.ran.start - late[e], e.ran.start})
			continue
		case !e.setsUp():
			continue
		case e.Kind == tracefile.Driver:
			driver.add(e)
		default:
			programs.add(e)
		}
		held = append(held, interval{e.T - e.Dur, e.T})
	}
	all := slices.Concat(programs, launches, driver)
	if len(all) == 0 {
		return nil
	}
	text := fmt.Sprintf("%s: the program waits for set-up: %s for %s, and %s to load the driver.",
		all.where(), duration(programs.time()), count(len(programs), "build"), duration(driver.time()))
	if launches != nil {
		text += fmt.Sprintf(" The driver takes %s more to start %s.", duration(finishing), count(len(launches), "new kernel"))
	}
	text += " Later runs load kernels from the cache, so keep NU_CACHE's folder between them. " +
		"With NU_DEVICE unset, goroutines run a loop while it is built; a server can call nu.Warm."
	return []finding{{text, busy(map[int][]interval{0: held}), all}}
}

// A stall is a wait after which the device had nothing to do for a time.
type stall struct {
	wait *event
	idle int64
}

// gain is what going straight on could have saved, which is no more than the host waited.
func (s stall) gain() int64 { return min(s.idle, s.wait.Dur) }

// stalls returns them by the command that was waited for.
func (r *run) stalls() map[*event]stall {
	all, gaps := map[*event]stall{}, r.gaps()
	for _, e := range r.events {
		if c := r.latest(e, nil); e.blocks() && gaps[c] > 0 {
			all[c] = stall{e, gaps[c]}
		}
	}
	return all
}

// waits finds lines at which the host often stalls.
func waits(r *run, stalls map[*event]stall) (all []finding) {
	type site struct{ pos, why string }
	type total struct {
		waits      group
		idle, gain int64
	}
	var sites tally[site, total]
	for _, c := range r.commands {
		if s, ok := stalls[c]; ok {
			t := sites.at(site{s.wait.Pos, s.wait.Why})
			t.waits, t.idle, t.gain = append(t.waits, s.wait), t.idle+s.idle, t.gain+s.gain()
		}
	}
	for _, k := range sites.keys {
		if t := sites.at(k); len(t.waits) > often {
			all = append(all, finding{fmt.Sprintf("%s: the host waits %s (%s) because: %s. The device then stands idle for %s. "+
				"Queue the next loops before using this result, or use it less often.",
				short(k.pos), count(len(t.waits), "time"), duration(t.waits.time()), k.why, duration(t.idle)), t.gain, t.waits})
		}
	}
	return all
}

// gaps returns, for each command that left its device idle, the time until the next began. Set-up is no gap.
func (r *run) gaps() map[*event]int64 {
	var setUps []int // their lines
	for _, e := range r.events {
		if e.setsUp() {
			setUps = append(setUps, e.line)
		}
	}
	gaps, last, late := map[*event]int64{}, map[int]*event{}, r.lateBuilds()
	for _, c := range r.inOrderOfStart() {
		before := last[c.Device]
		if before != nil && c.line > before.line && late[c] == 0 {
			if i, _ := slices.BinarySearch(setUps, before.line); i == len(setUps) || setUps[i] > c.line {
				gaps[before] = max(c.ran.start-before.ran.end, 0)
			}
		}
		if before == nil || c.ran.end >= before.ran.end {
			last[c.Device] = c
		}
	}
	return gaps
}

// hostLoops finds loops that something kept off the device. The original loop
// runs after the runtime has returned, so all that is known is when the next event came.
func hostLoops(r *run) (all []finding) {
	type site struct{ pos, name, why string }
	type loop struct {
		runs  group
		bound int64
	}
	var sites tally[site, loop]
	next := r.span.end
	for _, e := range slices.Backward(r.events) {
		if e.Kind == tracefile.Host && !e.Quicker {
			l := sites.at(site{e.Pos, e.Name, e.Why})
			l.runs, l.bound = append(l.runs, e), l.bound+cmp.Or(e.Dur, max(next-e.T, 0))
		}
		if e.Kind != tracefile.Done && e.T > 0 && !e.Background {
			next = e.T - e.Dur
		}
	}
	for _, k := range sites.keys {
		l := sites.at(k)
		took := duration(l.bound)
		if l.bound > l.runs.time() {
			took = "at most " + took
		}
		all = append(all, finding{fmt.Sprintf("%s: the loop in %s stays on the host %s (%s), because: %s. "+
			"A device may run it faster: nugo explain shows what it needs, and nu.Warm builds its kernel ahead of time.",
			short(k.pos), k.name, count(len(l.runs), "time"), took, k.why), l.bound, l.runs})
	}
	return all
}
