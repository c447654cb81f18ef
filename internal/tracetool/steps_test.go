package tracetool

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// The steps are a firing sequence of the net too, though they are not in the trace's order.
func TestStepsReplayOnTheNet(t *testing.T) {
	for _, name := range []string{"release1/bounce", "release1/pipeline", "release1/heat", "runs/goroutines-1", "runs/streams-1"} {
		r := recorded(t, name)
		courses, steps := r.courses()
		require.True(t, slices.IsSortedFunc(steps, func(a, b *step) int { return int(a.time - b.time) }))
		p, do, lines := newReplay(name, r.subject), make([]func() error, len(steps)), 0
		for _, c := range courses {
			if lines++; !c.isCommand() {
				do[c.first().index] = func() error { return nil }
				do[cmp.Or(c.end, c.call).index] = func() error { return p.event(c.event) }
				continue
			}
			do[c.call.index] = func() error { return p.event(c.event) }
			if c.end != nil {
				lines++
				do[c.start.index] = func() error { return p.fire(moment{queued: p.pending[c.ID], done: c.event}) }
				do[c.end.index] = func() error { return p.fire(moment{queued: p.pending[c.ID], done: c.event, ends: true}) }
			}
		}
		require.Equal(t, len(r.events), lines, "every line of %s has a step", name)
		for _, step := range do {
			require.NoError(t, step())
		}
	}
}

// states lists the changes of the page's tokens, each after its step's event.
func states(t *testing.T, s *script) (all []string) {
	p := newPage(load(t, s), "")
	for change := range slices.Chunk(p.Changes, 3) {
		for i, phase := range [][]int{p.Events.Call, p.Events.Start, p.Events.End} {
			if e := slices.Index(phase, change[0]); e >= 0 {
				all = append(all, fmt.Sprint(p.Likes[p.Events.Like[e]].Kind, []string{"", " starts", " ends"}[i], ": ", p.Holdings[change[1]].Place, " ",
					[]string{"gone", "valid", "part", "stale", "awaited", "written", "shared"}[change[2]]))
			}
		}
	}
	return all
}

func TestATokenOutlastsTheCommandsThatUseIt(t *testing.T) {
	s := newScript()
	s.array(1, "x", "slice")
	s.copy(tracefile.Upload, 1, 0)
	s.launch("k", "r", 1, 0)
	s.access(tracefile.Write, 1)
	s.host(tracefile.Event{Kind: tracefile.Free, Array: 1, Last: true})
	s.wait()
	require.Equal(t, []string{
		"array: RAM valid", "alloc: device stale", "upload: device awaited", "upload ends: device valid",
		"launch ends: device stale", "launch ends: device gone", "launch ends: RAM gone",
	}, states(t, s))
}

func TestFusedStepsAndKeptDataAreColours(t *testing.T) {
	s := newScript()
	s.array(1, "w", "slice")
	s.events[len(s.events)-2].Kept = true
	s.command(tracefile.Event{Kind: tracefile.Launch, Name: "f", Steps: 8, Fused: []string{"main.go:9"}}, ms)
	s.wait()
	for _, args := range [][]string{{"export", "-format", "pnml"}, {"export", "-format", "dot"}, {"view", "-o", "-"}} {
		out := ok(t, append(args, s.save(t))...)
		require.Contains(t, out, "kept w")
		require.Contains(t, out, "launch f, 2 loops fused, 8 steps")
	}
}

func TestRangesAgainstBits(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var set ranges
		var bits uint64
		draw := func() (extent, uint64) {
			lo := rapid.Int64Range(0, 20).Draw(r, "lo")
			n := rapid.Int64Range(0, 8).Draw(r, "n")
			return extent{lo, lo + n}, (1<<n - 1) << lo
		}
		for range 20 {
			if e, mask := draw(); rapid.Bool().Draw(r, "add") {
				set, bits = set.with(e), bits|mask
			} else {
				set, bits = set.without(e), bits&^mask
			}
			e, mask := draw()
			require.Equal(r, bits&mask == mask, set.covers(e))
			require.Equal(r, bits == 0, len(set) == 0)
		}
	})
}
