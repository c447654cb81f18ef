package engine

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// A world says how many seconds a launch takes in each place, and how many it takes to move its data.
type world struct {
	takes   [places]float64
	move    float64
	bounces bool // the host takes the data back after each launch
}

// simulate returns the mean time of n launches, over what the best single place would take.
func (w world) simulate(t *timings, n int) float64 {
	const cost = 1e6
	var sum float64
	data := onGoroutines
	for range n {
		at := asOriginal
		if data != onGoroutines || !t.wantsOriginal(cost) {
			var moving [places]float64
			moving[onGoroutines+onDevice-data] = w.move
			at, _ = t.choose(cost, cost, perLaunch, &moving)
			if sum += moving[at]; w.bounces {
				sum += moving[at]
			} else {
				data = at
			}
		}
		t.add(at, cost, w.takes[at])
		sum += w.takes[at]
	}
	best := min(w.takes[asOriginal], w.takes[onGoroutines])
	if !w.bounces {
		best = min(best, w.takes[onDevice])
	}
	return sum / float64(n) / best
}

func TestLaunchesFindTheQuickestPlace(t *testing.T) {
	for name, w := range map[string]world{
		"the device":             {takes: [places]float64{2e-4, 1e-4, 2e-5}},
		"goroutines":             {takes: [places]float64{2e-4, 1e-4, 1e-3}},
		"plain Go":               {takes: [places]float64{2e-4, 1e-3, 1e-3}},
		"a card, once moved to":  {takes: [places]float64{2e-4, 1e-4, 2e-5}, move: 2e-3},
		"the host, with a visit": {takes: [places]float64{2e-4, 1e-4, 2e-5}, move: 2e-3, bounces: true},
	} {
		require.Less(t, w.simulate(new(timings), 20000), 1.2, name)
	}
}

func TestTimingsFollowAChange(t *testing.T) {
	var measured timings
	world{takes: [places]float64{2e-4, 1e-4, 1e-3}}.simulate(&measured, 1000)
	require.Less(t, world{takes: [places]float64{2e-4, 1e-4, 5e-5}}.simulate(&measured, 20000), 1.3)
}

func TestShortRunsComeToBuildTheirKernel(t *testing.T) {
	config := &settings.Settings{Cache: t.TempDir()}
	// start begins a run of a program whose loop takes these seconds.
	start := func(seconds float64) (*history, urgency) {
		allSpent.Store(0)
		h := new(history)
		u := h.urgency(config, "loop", seconds)
		if u == needed {
			h.noteUnfinished()
		}
		return h, u
	}
	var got []urgency
	for _, seconds := range []float64{0.1, 0.1, 0.3, 0.001, 0.1, 0.3, 0.3, 0.3} {
		_, u := start(seconds)
		got = append(got, u)
	}
	require.Equal(t, []urgency{notYet, notYet, notYet, notYet, welcome, needed, needed, overdue}, got)

	h, _ := start(0.3)
	h.noteBuilt(false)
	h, u := start(0.3)
	require.Equal(t, needed, u, "nobody waits for a kernel that is in the cache")

	class := h.class(1, 1)
	class.built.Store(true)
	for range 10 {
		h.note(class, onGoroutines, 1, 0.01)
		h.note(class, onDevice, 1, 0.011)
	}
	_, u = start(0.3)
	require.Equal(t, notYet, u, "the device was no quicker")
	_, u = start(2)
	require.Equal(t, needed, u)
}

func TestRunsThatAreTooShortStopTrying(t *testing.T) {
	config := &settings.Settings{Cache: t.TempDir()}
	var got []urgency
	for _, seconds := range []float64{0.3, 0.1, 0.1, 0.1, 0.1, 0.1, 0.3, -1, 0.1} {
		allSpent.Store(0)
		h := new(history)
		if seconds < 0 {
			h.open(config, "loop")
			h.noteBuilt(false)
			continue
		}
		h.urgency(config, "loop", seconds) // a run asks at every launch
		got = append(got, h.urgency(config, "loop", seconds))
	}
	require.Equal(t, []urgency{notYet, welcome, welcome, welcome, notYet, notYet, needed, welcome}, got)
}

func TestNobodyWaitsForAMinorLoop(t *testing.T) {
	config := &settings.Settings{Cache: t.TempDir()}
	var got []urgency
	for range 9 {
		allSpent.Store(1.2e9)
		got = append(got, new(history).urgency(config, "loop", 0.05))
	}
	require.Equal(t, []urgency{welcome, welcome, welcome, welcome, welcome, welcome, notYet, notYet, notYet}, got)
}

func TestStoredLedgerIsStillRead(t *testing.T) {
	config := &settings.Settings{Cache: t.TempDir()}
	var first, second history
	first.open(config, "loop")
	first.noteUseless()
	sample, err := os.ReadFile("../../../testdata/formats/placement-1")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(first.shelf.Path(first.key), sample, 0o666))
	second.open(config, "loop")
	require.Equal(t, ledger{Unfinished: 3, NoGain: true}, second.ledger)
}
