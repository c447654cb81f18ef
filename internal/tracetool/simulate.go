package tracetool

import (
	"errors"
	"math"
	"time"

	"github.com/nugo-gpu/nugo/runtime/petri"
)

// An outcome is how long a run takes, and how long of that a device is at work.
type outcome struct{ elapsed, device int64 }

func measured(r *run) outcome { return outcome{r.span.length(), r.busy(anyCommand)} }

// distance returns the larger of o's two errors, as a part of the actual time.
func (o outcome) distance(actual outcome) float64 {
	off := func(a, b int64) float64 { return math.Abs(float64(a-b)) / float64(max(b, 1)) }
	return max(off(o.device, actual.device), off(o.elapsed, actual.elapsed))
}

// simulate runs the trace's commands and waits on the timed net.
func simulate(r *run, p parameters) (outcome, error) {
	net, s := petri.New(), schedule(r, p)
	gpu := petri.NewGPU(net, petri.Hardware{Bandwidth: p.bandwidth, Header: time.Duration(p.latency + p.dispatch), Engines: p.engines})
	gpu.Thread(s.actions...)

	atWork, began := map[int][]interval{}, map[int64]int64{}
	m := net.Start()
	m.Watch = func(step petri.Step) {
		switch now, stream := int64(step.Time), step.Key; step.Transition {
		case sendChunk:
			began[stream] = now - p.latency
		case startKernel:
			began[stream], s.idle[stream] = now+s.idle[stream][0], s.idle[stream][1:]
		case gather, finish:
			device := int(stream >> 32)
			atWork[device] = append(atWork[device], interval{began[stream], now})
		}
	}
	end, _ := m.Simulate(math.MaxInt)
	if !gpu.Idle(m) {
		return outcome{}, errors.New("the timed net stops before the end of the trace; see what nugo trace check says")
	}
	return outcome{int64(end), busy(atWork)}, nil
}
