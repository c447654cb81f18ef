package petri

import "slices"

// This file orders the uses of one array across streams. Two commands that
// meet at a byte, one of them writing, must be ordered by their streams or by
// After, however the device happens to schedule them; the host must wait.

// A clock holds, for some streams, the last command that is sure to have
// finished before something starts. It is never changed in place.
type clock []Ticket

func (c clock) covers(t Ticket) bool {
	return slices.ContainsFunc(c, func(u Ticket) bool { return u.Stream == t.Stream && u.Number >= t.Number })
}

func (c clock) join(other ...Ticket) clock {
	for _, t := range other {
		if !c.covers(t) {
			c = append(slices.DeleteFunc(slices.Clone(c), func(u Ticket) bool { return u.Stream == t.Stream }), t)
		}
	}
	return c
}

// A touch is a command's use of one copy of an array, and leads to the earlier
// ones from the same stream.
type touch struct {
	by      Ticket
	what    *Action
	span    span
	writes  bool
	earlier *touch
}

// touches has the latest touch from each stream that may still be at work.
type touches []*touch

// ordered is the guard against races, for a command or, if c is nil, the host.
func (g *GPU) ordered(f *Firing, st *storage, c *command, s span, writes bool) {
	for _, t := range st.touches {
		if c != nil && t.by.Stream == c.Stream {
			continue
		}
		done := g.finished.Read(f, t.by.Stream.Key()).number
		for ; t != nil && t.by.Number > done && (c == nil || !c.before.covers(t.by)); t = t.earlier {
			if t.span.meets(s) && (writes || t.writes) {
				name := "ordered"
				if c == nil {
					name = "waited"
				}
				f.guard(name, "broken order: nothing waits for %q on %v, which also uses %v of %s", t.what, t.by.Stream, t.span, st.name)
				return
			}
		}
	}
}

func (g *GPU) touch(f *Firing, st *storage, c *command, s span, writes bool) {
	g.ordered(f, st, c, s, writes)
	g.note(f, st, c, s, writes)
}

// note records that c uses s. What it writes is valid from now on.
func (g *GPU) note(f *Firing, st *storage, c *command, s span, writes bool) {
	if writes {
		st.valid = st.valid.with(s)
	}
	latest := &touch{by: c.ticket, what: c.Action, span: s, writes: writes}
	all := touches{latest}
	for _, t := range st.touches {
		switch {
		case g.isFinished(f, t.by):
		case t.by.Stream != c.Stream:
			all = append(all, t)
		default:
			// Whoever must wait for a touch that this one covers must wait for this one.
			for t != nil && s.lo <= t.span.lo && t.span.hi <= s.hi && (writes || !t.writes) {
				t = t.earlier
			}
			latest.earlier = t
		}
	}
	st.touches = all
}
