package petri

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// program returns a net in which one thread does the actions.
func program(hw Hardware, actions ...Action) (*GPU, *Net, func(*Marking) bool) {
	n := New()
	g := NewGPU(n, hw)
	g.Thread(actions...)
	return g, n, g.Idle
}

// The paper's Figure 6: n actions on stream 0, some on streams 1 to 3, k on
// stream 0, and more on the others, form a logical queue of n + 1 + k + 1 steps.
func TestFigure6(t *testing.T) {
	var actions []Action
	for step, streams := range [][]int32{{0}, {0}, {1, 2, 1, 3}, {0}, {0}, {3, 2, 1}} {
		for _, id := range streams {
			actions = append(actions, Action{Op: Launch, Stream: Stream{ID: id}, Bytes: int64(step), Time: time.Second})
		}
	}
	g, n, final := program(Hardware{}, actions...)
	r := n.Start().Search(Query{Final: final, Bad: func(m *Marking) bool {
		// Whatever runs belongs to the earliest unfinished step.
		running := g.running.Tokens(m)
		for _, c := range running {
			if slices.ContainsFunc(append(g.queued.Tokens(m), running...), func(o *command) bool { return o.Bytes < c.Bytes }) {
				return true
			}
		}
		return false
	}})
	require.True(t, r.Complete)
	require.Nil(t, r.Bad)
	require.Nil(t, r.Deadlock)
	require.Equal(t, 3, r.Bounds["running"], "the other streams run concurrently")

	end, rest := n.Start().Simulate(1000)
	require.True(t, rest)
	require.Equal(t, 7*time.Second, end)
}

// Figures 2 and 3: a header, then chunks; only the synchronous copy holds the thread.
func TestChunkedCopy(t *testing.T) {
	for sync, released := range map[bool]time.Duration{true: 11 * time.Second, false: 0} {
		n := New()
		g := NewGPU(n, Hardware{Bandwidth: 100, Header: time.Second, Chunk: 300})
		before, after := NewPlace(n, "before", nil, Dot{}), NewPlace[Dot](n, "after", nil)
		map[bool]func(from, to Place[Dot], a Action){true: g.SyncCopy, false: g.Step}[sync](before, after, Action{Op: Upload, Bytes: 1000})
		m, chunks, at := n.Start(), 0, time.Duration(-1)
		m.Watch = func(s Step) {
			if s.Transition == "send chunk" {
				chunks++
			}
			if at < 0 && len(after.Tokens(m)) > 0 {
				at = s.Time
			}
		}
		end, _ := m.Simulate(100)
		require.Equal(t, []any{4, 11 * time.Second, released}, []any{chunks, end, at})
	}
}

func TestAForgottenCopyIsADeadlock(t *testing.T) {
	x := []Use{{Array: 1, Bytes: 8, Writes: true}}
	actions := []Action{{Op: Declare, Uses: x}, {Op: Allocate, Uses: x}, {Op: Launch, Uses: x}, {Op: Download, Uses: x}, {Op: Read, Uses: x}}
	_, n, final := program(Hardware{}, actions...)
	require.Nil(t, n.Start().Search(Query{Final: final}).Deadlock)
	_, n, final = program(Hardware{}, slices.Delete(actions, 3, 4)...)
	require.Equal(t, []string{"declare", "allocate", "launch", "start kernel", "finish"}, n.Start().Search(Query{Final: final}).Deadlock)
}

// Two uploads, a download and a launch, of a second each, on four streams.
func TestEngines(t *testing.T) {
	for engines, want := range []time.Duration{1, 4, 3, 2} {
		n := New()
		g := NewGPU(n, Hardware{Bandwidth: 1, Engines: engines})
		for i, op := range []Op{Upload, Upload, Download, Launch} {
			g.Thread(Action{Op: op, Stream: Stream{ID: int32(1 + i)}, Bytes: 1, Time: time.Second})
		}
		end, _ := n.Start().Simulate(100)
		require.Equal(t, want*time.Second, end, engines)
	}
}

func TestALaunchReadsUnlessItSaysOtherwise(t *testing.T) {
	g, n, _ := program(Hardware{})
	m, x := n.Start(), []Use{{Array: 1, Bytes: 8}}
	require.NoError(t, g.Do(m, Action{Op: Declare, Uses: x}))
	require.NoError(t, g.Do(m, Action{Op: Allocate, Uses: x}))
	require.ErrorContains(t, g.Do(m, Action{Op: Launch, Uses: x}), "stale read")
	require.True(t, g.Idle(m), "the refused action is gone")
}

func TestMistakesInBuildingPanic(t *testing.T) {
	g, n, _ := program(Hardware{})
	dots, numbers := NewPlace[Dot](n, "dots", nil), NewPlace[int](n, "numbers", nil)
	for want, mistake := range map[string]func(){
		`there are two places named "dots"`:                      func() { NewPlace[Dot](n, "dots", nil) },
		`there are two transitions named "launch"`:               func() { n.Add("launch", nil, dots.In()) },
		`the fusion place "dots" has another colour`:             func() { Fusion[int](n, "dots", nil) },
		`the first arc of "t" must lead from a place`:            func() { n.Add("t", nil, dots.Out()) },
		`an arc of "t" does not come from a place of this net`:   func() { n.Add("t", nil, NewPlace[Dot](New(), "p", nil).In()) },
		`"t" needs a rule, because "numbers" does not hold dots`: func() { n.Add("t", nil, dots.In(), numbers.Out()) },
		`"read" has no Uses, so no array`:                        func() { g.Thread(Action{Op: Read}) },
		`there is no action Op(77)`:                              func() { g.Step(dots, dots, Action{Op: 77}) },
	} {
		require.PanicsWithValue(t, "petri: "+want, mistake)
	}
}

func TestAnUnboundedQueueReachesTheLimit(t *testing.T) {
	n := New()
	thread := NewPlace(n, "thread", nil, Dot{})
	NewGPU(n, Hardware{}).Step(thread, thread, Action{Op: Launch})
	r := n.Start().Search(Query{Limit: 50})
	require.False(t, r.Complete)
	require.Equal(t, 50, r.States)
	require.Greater(t, r.Bounds["queued"], 10)
	_, rest := n.Start().Simulate(50)
	require.False(t, rest)
}

func TestARefusedFiringChangesNothing(t *testing.T) {
	n := New()
	numbers := NewPlace(n, "numbers", func(v int) int64 { return int64(v % 2) }, 1, 2, 3)
	n.Add("halve", func(f *Firing) {
		v := numbers.Take(f, f.Key())
		if numbers.Put(f, v/2); v%2 != 0 {
			f.Refuse("%d is odd", v)
		}
	}, numbers.InOut())
	n.Add("copy", func(f *Firing) { numbers.Put(f, 0) }, numbers.In())
	m := n.Start()
	require.EqualError(t, m.Fire("halve", 1), "halve is not enabled: 1 is odd")
	require.Equal(t, []int{2, 1, 3}, numbers.Tokens(m))
	require.NoError(t, m.Fire("halve", 0))
	require.Equal(t, []int{1, 3, 1}, numbers.Tokens(m))
	require.ErrorContains(t, m.Fire("halve", 0), `no token on "numbers"`)
	require.PanicsWithValue(t, `petri: "copy" has no arc for its use of "numbers"`, func() { _ = m.Fire("copy", 1) })
}

func TestSpansAgreeWithBytes(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var set spans
		var bytes [24]bool
		for range 12 {
			lo := rapid.Int64Range(0, 24).Draw(r, "lo")
			s := span{lo, rapid.Int64Range(lo, 24).Draw(r, "hi")}
			gap, missing := set.missing(s)
			require.Equal(r, slices.Contains(bytes[s.lo:s.hi], false), missing, fmt.Sprint(set, s))
			require.False(r, missing && slices.Contains(bytes[gap.lo:gap.hi], true))
			add := rapid.Bool().Draw(r, "add")
			if set = set.without(s); add {
				set = set.with(s)
			}
			for i := s.lo; i < s.hi; i++ {
				bytes[i] = add
			}
		}
	})
}
