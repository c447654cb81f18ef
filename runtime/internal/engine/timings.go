package engine

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// timings are what has been measured of one loop's launches of about one size and shape.
type timings struct {
	built   atomic.Bool // the device can run them without a wait
	pending atomic.Bool // it soon will
	isLaden atomic.Bool // finding its rows took as long as running it

	mu       sync.Mutex
	at       [places]timing
	launches int

	// The seconds lost by leaving the data where it is, those gained since it last moved, and the moves in a row that did not pay.
	regret, earned float64
	wasted         int
}

// A timing is what has been measured in one place.
type timing struct {
	rate    float64 // seconds for each operation
	samples int     // since it was last put on trial
	spent   float64 // the seconds of those samples
	idle    float64 // seconds that launches have spent elsewhere since its last sample
	trials  int
}

const (
	// trialLength launches in a row make a trial, since the first finds cold caches and sleeping threads.
	trialLength = 3
	// Short ones go on for this many seconds, in which the threads wake.
	trialTime = 1e-3
	// A sample this long needs no second.
	reliable = 0.02
	// A place that has lost is tried again once this many of its launches would have fitted in the time since; then more and more rarely.
	patience = 32
)

func (m *timing) onTrial() bool { return m.samples < trialLength || m.spent < trialTime }

// price returns about what a trial takes, with launches of this cost.
func (m *timing) price(cost float64) float64 { return max(m.rate*cost, trialTime) }

// expect returns the seconds that some work has been measured to take in a place, or zero.
func (t *timings) expect(p place, cost int64) float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.at[p].rate * float64(cost)
}

// wantsOriginal reports whether a launch of this cost should run as the original loop.
func (t *timings) wantsOriginal(cost int64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	// A launch must be bound to take up what a job in the background has finished.
	return (!t.pending.Load() || device.IsBusy()) && t.pick(float64(cost), true, math.Inf(1)) == asOriginal
}

// favourOriginal reports whether the original loop has stayed the quickest for so long that goroutines have lost several trials.
func (t *timings) favourOriginal() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.at[asOriginal].spent > 8*patience*trialTime && t.at[asOriginal].rate < t.at[onGoroutines].rate
}

// pick returns the place for a launch of this cost: one that is on trial, or else the quickest.
// least is what the device would take at best; it is not tried unless that could win.
func (t *timings) pick(cost float64, original bool, least float64) place {
	best := onGoroutines
	if t.at[best].rate == 0 {
		return best
	}
	for _, p := range [...]place{asOriginal, onDevice} {
		if m := &t.at[p]; (p == onDevice || original) && m.rate > 0 && m.rate < t.at[best].rate {
			best = p
		}
	}
	lead := t.at[best].rate * cost
	if m := &t.at[best]; m.idle == 0 && m.onTrial() && m.rate*cost < trialTime {
		return best // one trial at a time
	}
	for p := range places {
		m := &t.at[p]
		var due bool
		switch own := m.rate * cost; {
		case p == best || p == asOriginal && !original:
		case p == onDevice && m.rate == 0:
			due = least < lead
		case m.rate == 0:
			// Trying plain Go loses at most what the other cores would have gained, and nothing if they seem to gain nothing.
			due = best == onGoroutines && (m.idle >= max(lead*float64(patience/2*runtime.GOMAXPROCS(0)), 2*trialTime) ||
				t.isLaden.Load() || lead > cost*perOperation && !t.at[best].onTrial())
		case m.onTrial() && m.idle == 0 && own < reliable && (m.samples == 1 || own < 2*lead):
			due = true
		default:
			due = m.idle >= m.price(cost)*float64(int(patience)<<min(m.trials-1, 6))
		}
		if due {
			return p
		}
	}
	return best
}

// choose picks between goroutines and the device, for a launch of which work of this cost is left.
// moving is the seconds that it takes to
// bring the data to each place. held says that the other place would be quicker if the data were there.
func (t *timings) choose(whole, cost int64, least float64, moving *[places]float64) (_ place, held bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	want := t.pick(float64(whole), false, least)
	other := onGoroutines + onDevice - want
	here, there := t.at[other].rate*float64(cost), t.at[want].rate*float64(cost)
	gain := max(here-there, here/patience) // a trial too must wait its turn
	if moving[want] <= moving[other] {
		t.earned += gain
		return want, false
	}
	// The data may have to come straight back. So it moves at once only if this launch or
	// the last stay repays both ways, and otherwise when leaving it has lost as much, or more after wasted moves.
	price := 2 * moving[want]
	if t.earned >= price {
		t.wasted = 0
	} else if t.regret += gain; gain < price && t.regret < price*float64(int(1)<<min(t.wasted, 6)) {
		return other, true
	} else {
		t.wasted++
	}
	t.regret, t.earned = 0, 0
	return want, false
}

// wantsSample reports whether the next launch on the device should be waited for, to be timed.
func (t *timings) wantsSample() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	const every = 64
	return t.at[onDevice].onTrial() || t.at[onDevice].idle > 0 || t.launches%every == 0
}

// isSettled reports whether the first trial of the device is over, if there is to be one.
func (t *timings) isSettled() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	m := &t.at[onDevice]
	return m.samples == 0 || !m.onTrial() || m.idle > 0
}

// add notes that work of this cost has taken these seconds in p. If they are zero, it was not timed.
// It returns the seconds as measured or expected, and how many the host would have needed.
func (t *timings) add(p place, cost, seconds float64) (took, onHost float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	m := &t.at[p]
	if rate := seconds / cost; seconds == 0 {
		seconds = m.rate * cost
	} else {
		if m.rate == 0 || m.idle >= m.price(cost)*patience { // what was measured so long ago no longer counts
			*m = timing{rate: rate, trials: m.trials + 1}
		}
		if m.onTrial() {
			m.rate = min(m.rate, rate)
		} else {
			m.rate += (min(rate, 2*m.rate) - m.rate) / 8 // one launch that was descheduled must not decide
		}
		if m.samples, m.spent = m.samples+1, m.spent+seconds; m.spent > m.price(cost)*patience {
			m.trials = 1 // it has won
		}
	}
	t.launches++
	for i := range t.at {
		t.at[i].idle += seconds
	}
	m.idle = 0
	onHost = t.at[onGoroutines].rate
	if plain := t.at[asOriginal].rate; plain > 0 {
		onHost = min(onHost, plain)
	}
	return seconds, onHost * cost
}
