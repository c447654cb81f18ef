package tracetool

import (
	"cmp"
	"math"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// Parameters are all that the timed net is told about the devices. No
// command's own time is among them, so the net has to work out who waits for whom.
type parameters struct {
	bandwidth float64 // bytes a second
	latency   int64   // of a copy
	dispatch  int64   // from a command's being ready, on an idle device, to its start
	engines   int     // as in petri.Hardware
	kernels   map[kernel]cost
	split     int
}

// A kernel is one variant of one loop, or the fills.
type kernel struct{ name, pos, variant string }

func kernelOf(c *event) kernel {
	switch {
	case c.Kind == tracefile.Fill:
		return kernel{}
	case c.Why == "": // Hand-written: the position is the caller's.
		return kernel{name: c.Name}
	}
	return kernel{c.Name, c.Pos, c.Why}
}

// A cost is the time of a launch, as a straight line in the bytes that it uses.
type cost struct{ fixed, perByte float64 }

func bytesUsed(c *event) float64 {
	total := float64(c.Bytes)
	for _, u := range c.Uses {
		total += float64(u.Bytes)
	}
	return total
}

// time returns how long c takes with an engine to itself.
func (p parameters) time(c *event) float64 {
	if isCopy(c) {
		return float64(p.latency) + float64(c.Bytes)/max(p.bandwidth, 1)*1e9
	}
	k := p.kernels[kernelOf(c)]
	return k.fixed + k.perByte*bytesUsed(c)
}

// calibrate finds the run's own parameters. Nothing tells how many engines a
// device has, so it takes the fewest under which the model comes closest.
func calibrate(r *run) (best parameters, model outcome, err error) {
	actual := measured(r)
	for engines := 1; engines <= 3; engines++ {
		p := fit(r, engines)
		o, err := simulate(r, p)
		if err != nil {
			return p, o, err
		}
		if engines == 1 || o.distance(actual) < model.distance(actual)-0.01 {
			best, model = p, o
		}
		if model.distance(actual) <= 0.01 {
			break
		}
	}
	return best, model, nil
}

// fit finds the other parameters, for a number of engines.
func fit(r *run, engines int) parameters {
	p := parameters{split: 1, engines: engines, kernels: map[kernel]cost{}}
	work, delays := work(r, engines), delays(r)
	var copies []*event
	var launches tally[kernel, []*event]
	var delayed sum
	for _, c := range r.inOrderOfStart() {
		if isCopy(c) {
			copies = append(copies, c)
		} else {
			all := launches.at(kernelOf(c))
			*all = append(*all, c)
		}
		if delays[c] < compiling {
			delayed.add(0, delays[c])
		}
	}
	p.dispatch = delayed.time / int64(max(delayed.n, 1))
	p.latency, p.bandwidth = fitBus(copies, work)
	for k, all := range launches.byKey {
		p.kernels[k] = fitKernel(*all, work)
	}
	return p
}

// smallCopy is a size at which a copy's time is all latency.
const smallCopy = 4096

func fitBus(copies []*event, work map[*event]int64) (latency int64, bandwidth float64) {
	if len(copies) == 0 {
		return 0, 0
	}
	var all sum
	var small []int64
	for _, c := range copies {
		if all.add(c.Bytes, work[c]); c.Bytes <= smallCopy {
			small = append(small, work[c])
		}
	}
	// When all copies are small, the two cannot be told apart; each then gets half.
	latency = min(median(small), all.time/int64(2*all.n))
	return latency, float64(all.bytes) / float64(max(all.time-int64(all.n)*latency, 1)) * 1e9
}

func median(values []int64) int64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// fitKernel fits by least squares, with neither term negative.
func fitKernel(launches []*event, work map[*event]int64) cost {
	var bytes, time, spread, together float64
	for _, c := range launches {
		bytes, time = bytes+bytesUsed(c), time+float64(work[c])
	}
	bytes, time = bytes/float64(len(launches)), time/float64(len(launches))
	for _, c := range launches {
		x := bytesUsed(c) - bytes
		spread, together = spread+x*x, together+x*(float64(work[c])-time)
	}
	if together <= 0 || spread < 1 {
		return cost{fixed: time}
	}
	perByte := min(together/spread, time/bytes)
	return cost{fixed: time - perByte*bytes, perByte: perByte}
}

// misfit returns how far the commands' times lie from what the parameters give, as a part of the whole.
func misfit(r *run, p parameters) (off, whole int64) {
	for c, time := range work(r, p.engines) {
		off, whole = off+int64(math.Abs(p.time(c)-float64(time))), whole+time
	}
	return off, whole
}

// compiling is a delay so long that the driver must have been compiling, as some
// do at a kernel's first launch. Like a build, it is taken as it was recorded.
const compiling = 10_000_000

// delays returns how long each command kept an idle device waiting.
func delays(r *run) map[*event]int64 {
	delays, idleFrom := map[*event]int64{}, map[int]int64{}
	for _, c := range r.inOrderOfStart() {
		delays[c] = max(c.ran.start-max(c.T, idleFrom[c.Device]), 0)
		idleFrom[c.Device] = max(idleFrom[c.Device], c.ran.end)
	}
	return delays
}

// work returns how long each command would have taken with its engine to
// itself: commands that ran at once on one engine share the time equally.
func work(r *run, engines int) map[*event]int64 {
	type engine struct {
		device int
		copies bool
		dir    string
	}
	type edge struct {
		time int64
		c    *event
		ends bool
	}
	edges := map[engine][]edge{}
	for _, c := range r.inOrderOfStart() {
		e := engine{device: c.Device, copies: engines > 1 && isCopy(c)}
		if engines > 2 {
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
