package tracetool

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// about returns the one finding that has the words.
func about(t *testing.T, r *run, words string) finding {
	all := slices.DeleteFunc(advise(r), func(f finding) bool { return !strings.Contains(f.text, words) })
	require.Len(t, all, 1, words)
	return all[0]
}

// added is the sum of the chosen events, straight from the trace's lines.
func added(r *run, choose func(*event) bool) (s sum) {
	chosen := map[int64]bool{}
	for _, e := range r.events {
		if e.Kind == tracefile.Done && chosen[e.ID] {
			s.time += e.Dur
		} else if e.Kind != tracefile.Done && choose(e) {
			s.add(e.Bytes, e.Dur)
			chosen[e.ID] = true
		}
	}
	return s
}

func TestFiguresOfTheExamples(t *testing.T) {
	r := recorded(t, "release1/pipeline")
	first := r.commands[0]
	again := added(r, func(e *event) bool { return e.Dir == tracefile.Upload && e != first })
	f := about(t, r, "uploaded again")
	require.EqualValues(t, 96<<20, again.bytes)
	require.Contains(t, f.text, "signal is uploaded again 3 times: 9 uploads (96 MiB) take "+duration(again.time)+".")
	require.Equal(t, again.time, f.gain)

	r = recorded(t, "release1/bounce")
	first = r.commands[0]
	both := added(r, func(e *event) bool { return isCopy(e) && e != first && !strings.HasSuffix(e.Pos, ":54") })
	f = about(t, r, "bounces")
	require.Contains(t, f.text, "19 times: 19 downloads here (76 MiB) and 19 uploads at main.go:25 (76 MiB) take "+duration(both.time)+",")
	require.Len(t, f.events, both.n)

	r = recorded(t, "release1/heat")
	built := added(r, func(e *event) bool { return e.Kind == tracefile.Build })
	driver := added(r, func(e *event) bool { return e.Kind == tracefile.Driver })
	f = advise(r)[0]
	require.Contains(t, f.text, fmt.Sprintf("%s for 2 builds, and %s to load the driver", duration(built.time), duration(driver.time)))
	var late int64
	for _, name := range []string{"main.plate.step", "main.plate.frame"} {
		i := slices.IndexFunc(r.commands, func(c *event) bool { return c.Name == name })
		late += r.commands[i].ran.start - max(r.commands[i].T, r.commands[i-1].ran.end)
	}
	require.Contains(t, f.text, duration(late)+" more to start 2 new kernels")
	// The driver finished the first kernel while the program built the second.
	require.Greater(t, f.gain, built.time+driver.time)
	require.Less(t, f.gain, built.time+driver.time+late)
}

func TestABounceInPiecesCountsEachByteOnce(t *testing.T) {
	s := newScript()
	s.array(1, "u", "array")
	for range 5 {
		for piece := range int64(4) {
			s.command(tracefile.Event{Kind: tracefile.Copy, Dir: tracefile.Upload, Array: 1, Offset: piece * mb / 4, Bytes: mb / 4}, ms)
		}
		s.launch("k", "rw", 1, 0)
		for piece := range int64(2) {
			s.command(tracefile.Event{Kind: tracefile.Copy, Dir: tracefile.Download, Array: 1, Offset: piece * mb / 2, Bytes: mb / 2}, ms)
		}
		s.wait()
		s.now += 3 * ms
		s.access(tracefile.Write, 1)
	}
	all := advise(load(t, s))
	require.Len(t, all, 1, "the waits are the bounce's")
	require.Contains(t, all[0].text, "4 times: 8 downloads here (3.81 MiB) and 16 uploads at main.go:1 (3.81 MiB) take 24 ms, and the waits 12 ms more")
	require.InEpsilon(t, 36*ms, all[0].gain, 0.001)
}

func TestKeepIsOnlyForDataThatDoesNotChange(t *testing.T) {
	uploads := func(digests ...uint32) []finding {
		s := newScript()
		for i, digest := range digests {
			s.array(int64(i+1), "w", "slice")
			s.command(tracefile.Event{Kind: tracefile.Copy, Dir: tracefile.Upload, Array: int64(i + 1), Bytes: mb, Digest: digest}, ms)
			s.launch("k", "r", int64(i+1), 0)
		}
		s.wait()
		return advise(load(t, s))
	}
	require.Contains(t, uploads(1, 1, 1, 1)[0].String(), "Up to 3 ms. main.go:1: w is uploaded again 3 times: 3 uploads (2.86 MiB) take 3 ms. Its contents were the same")
	require.Contains(t, uploads(0, 0, 0)[0].text, "If it does not change, call nu.Keep(w)")
	require.Contains(t, uploads(1, 1, 1, 3, 3, 3)[0].text, "4 uploads (3.81 MiB) take 4 ms. It had changed for only 1 upload more")
	require.Empty(t, uploads(1, 3, 5, 7))
}

func TestHalosAreNoBounce(t *testing.T) {
	s := newScript()
	s.array(1, "u", "slice")
	s.host(tracefile.Event{Kind: tracefile.Alloc, Array: 1, Device: 1, Bytes: mb})
	for range 5 {
		s.launch("k", "w", 1, 0)
		s.copy(tracefile.Download, 1, 0)
		s.command(tracefile.Event{Kind: tracefile.Copy, Dir: tracefile.Upload, Array: 1, Bytes: mb, Device: 1}, ms)
	}
	require.Empty(t, trips(load(t, s)))
}

func TestAdviceIsRankedByGain(t *testing.T) {
	s := newScript()
	lasting := func(pos string, e tracefile.Event) {
		s.now += e.Dur
		s.at(pos).host(e)
	}
	lasting("main.go:2", tracefile.Event{Kind: tracefile.Build, Dur: 20 * ms})
	lasting("main.go:2", tracefile.Event{Kind: tracefile.Build, Dur: 90 * ms, Background: true})
	for range 11 {
		s.at("main.go:3").launch("k", "w", 0, 0)
		s.wait()
		s.now += ms
	}
	for range 3 {
		lasting("main.go:4", tracefile.Event{Kind: tracefile.Host, Name: "f", Why: "no float64", Dur: 10 * ms})
		lasting("main.go:5", tracefile.Event{Kind: tracefile.Host, Name: "g", Why: "copies cost more", Dur: 20 * ms, Quicker: true})
	}
	lasting("main.go:6", tracefile.Event{Kind: tracefile.Host, Name: "h", Why: "overlap"})
	s.now += 15 * ms
	s.access(tracefile.Read, 0)
	all := advise(load(t, s))
	require.Len(t, all, 4)
	for i, want := range []string{
		"Up to 30 ms. main.go:4: the loop in f stays on the host 3 times (30 ms), because: no float64.",
		"Up to 20 ms. main.go:2: the program waits for set-up: 20 ms for 1 build,",
		"Up to 15 ms. main.go:6: the loop in h stays on the host 1 time (at most 15 ms)",
		"Up to 10 ms. main.go:3: the host waits 10 times (20 ms) because: it needs the result. The device then stands idle for 10 ms.",
	} {
		require.Contains(t, all[i].String(), want)
	}
}
