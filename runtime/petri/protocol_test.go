package petri

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

var inFlight = flag.Int("inflight", 2, "how many unfinished commands the search of the protocol allows")

// A memory is what the hardware would hold. It knows nothing of validity or
// order: it numbers the values that are written, and moves them when a command
// finishes. A read is stale if it sees another value than a serial run would.
type memory struct {
	Latest, RAM, Device [2]int
	Pending             [3][]effect
	Stale               bool
}

// An effect is a command with the value that it should read, and the one that it writes.
type effect struct {
	Op                 Op
	Array, Want, Makes int
}

const fresh = 99

func (m *memory) issue(a Action) {
	e := effect{Op: a.Op, Array: int(a.Uses[0].Array)}
	if a.Uses[0].Reads || a.Op == Read {
		e.Want = m.Latest[e.Array]
	}
	if a.Uses[0].Writes || a.Op == Write {
		e.Makes, m.Latest[e.Array] = fresh, fresh
	}
	if a.Op < Upload {
		m.apply(e)
	} else {
		m.Pending[a.Stream.ID] = append(slices.Clip(m.Pending[a.Stream.ID]), e)
	}
}

func (m *memory) apply(e effect) {
	at := &m.Device[e.Array]
	switch e.Op {
	case Upload:
		*at = m.RAM[e.Array]
	case Download:
		m.RAM[e.Array] = *at
	case Read, Write:
		at = &m.RAM[e.Array]
	}
	m.Stale = m.Stale || e.Want != 0 && *at != e.Want
	if e.Makes != 0 {
		*at = e.Makes
	}
}

// renumber keeps the values few. Those that nobody wants any more become -1.
func (m *memory) renumber() {
	var wanted [2][]int
	for a, v := range m.Latest {
		wanted[a] = []int{v}
	}
	for s := range m.Pending {
		m.Pending[s] = slices.Clone(m.Pending[s])
		for _, e := range m.Pending[s] {
			wanted[e.Array] = append(wanted[e.Array], e.Want)
		}
	}
	rename := func(a int, v *int) {
		if i := slices.Index(wanted[a], *v); *v != 0 && i >= 0 {
			*v = i + 1
		} else if *v != 0 {
			*v = -1
		}
	}
	for a := range m.Latest {
		rename(a, &m.Latest[a])
		rename(a, &m.RAM[a])
		rename(a, &m.Device[a])
	}
	for _, line := range m.Pending {
		for i := range line {
			rename(line[i].Array, &line[i].Want)
			rename(line[i].Array, &line[i].Makes)
		}
	}
}

// anyAction lists all that a thread can try with two arrays and three streams.
func anyAction() []Action {
	var all []Action
	for array := range int64(2) {
		use := func(reads, writes bool) []Use { return []Use{{Array: array, Bytes: 1, Reads: reads, Writes: writes}} }
		name := fmt.Sprint("array ", array)
		all = append(all, Action{Op: Read, Name: name, Uses: use(false, false)}, Action{Op: Write, Name: name, Uses: use(false, false)})
		for id := range int32(3) {
			afters := [][]Ticket{nil}
			if id > 0 { // The default stream's rule orders every other pair.
				afters = append(afters, []Ticket{{Stream: Stream{ID: 3 - id}}})
			}
			for _, after := range afters {
				for _, a := range []Action{
					{Op: Upload, Uses: use(false, false)}, {Op: Download, Uses: use(false, false)},
					{Op: Launch, Uses: use(true, false)}, {Op: Launch, Uses: use(false, true)}, {Op: Launch, Uses: use(true, true)},
				} {
					a.Stream, a.After, a.Name = Stream{ID: id}, after, fmt.Sprint(name, " on ", id, after)
					all = append(all, a)
				}
			}
		}
	}
	return all
}

// searchProtocol lets a thread do anything that the net allows, for ever, beside a memory.
func searchProtocol(t *testing.T, broken string) Report {
	n := New()
	n.ignored = map[string]bool{broken: true}
	g := NewGPU(n, Hardware{})
	thread := NewPlace(n, "thread", nil, Dot{})
	mem := NewPlace(n, "memory", nil, memory{Latest: [2]int{1, 1}, RAM: [2]int{1, 1}, Device: [2]int{-1, -1}})
	observe := func(tr *transition, admit func(memory) bool, change func(*Firing, *memory)) {
		rule := tr.rule
		tr.arcs = append(tr.arcs, mem.InOut())
		tr.rule = func(f *Firing) {
			if !admit(mem.Read(f, 0)) {
				f.Refuse("enough commands are in flight")
			} else if rule(f); !f.refused {
				m := mem.Take(f, 0)
				change(f, &m)
				m.renumber()
				mem.Put(f, m)
			}
		}
	}
	for _, a := range anyAction() {
		g.Step(thread, thread, a)
		observe(n.transitions[len(n.transitions)-1],
			func(m memory) bool {
				return a.Op < Upload || len(m.Pending[0])+len(m.Pending[1])+len(m.Pending[2]) < *inFlight
			},
			func(_ *Firing, m *memory) { m.issue(a) })
	}
	for _, tr := range []string{"gather", "finish"} {
		observe(n.named[tr], func(memory) bool { return true }, func(f *Firing, m *memory) {
			m.apply(m.Pending[f.Key()][0])
			if m.Pending[f.Key()] = m.Pending[f.Key()][1:]; len(m.Pending[f.Key()]) == 0 {
				m.Pending[f.Key()] = nil
			}
		})
	}
	m := n.Start()
	for array := range int64(2) {
		for _, op := range []Op{Declare, Allocate} {
			require.NoError(t, g.Do(m, Action{Op: op, Uses: []Use{{Array: array, Bytes: 1}}}))
		}
	}
	// The host can nearly always read, which would hide a device that is stuck. So that is bad too.
	stuck := func(m *Marking) bool {
		for _, tr := range []string{"start copy", "send chunk", "gather", "start kernel", "finish"} {
			for key := range int64(3) {
				if m.try(n.named[tr], key) {
					m.firing.undo()
					return false
				}
			}
		}
		return !g.Idle(m)
	}
	return m.Search(Query{Limit: 1e7, Bad: func(m *Marking) bool { return mem.Tokens(m)[0].Stale || stuck(m) }})
}

func TestProtocolHasNoStaleReadOrDeadlock(t *testing.T) {
	r := searchProtocol(t, "")
	require.Nil(t, r.Bad)
	require.Nil(t, r.Deadlock)
	require.True(t, r.Complete)
	require.Equal(t, *inFlight, r.Bounds["queued"])
	t.Log(r.States, "markings")
}

func TestEveryGuardIsNeeded(t *testing.T) {
	for _, guard := range []string{"valid in RAM", "valid on the device", "ordered", "waited", "after", "default stream"} {
		t.Run(guard, func(t *testing.T) {
			r := searchProtocol(t, guard)
			require.NotNil(t, r.Bad)
			t.Logf("%q", r.Bad)
		})
	}
}
