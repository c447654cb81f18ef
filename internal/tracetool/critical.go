package tracetool

import (
	"cmp"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/trace"
)

const (
	inDriver = "the driver, between commands"
	onHost   = "the host's own work"
)

// A stretch is one kind of thing on the critical path.
type stretch struct{ what, pos string }

// criticalPath walks back from the end of the run, always to whatever held
// things up, and adds up the time by what was going on. The times add up to the run's.
func criticalPath(r *run) *tally[stretch, int64] {
	var path tally[stretch, int64]
	now := r.span.end
	back := func(to int64, what, pos string) {
		if to = max(to, r.span.start); to < now {
			*path.at(stretch{what, pos}) += now - to
			now = to
		}
	}
	blockers := r.blockers()
	// onDevice follows c and what it waited for, back to a command that waited only for the host.
	onDevice := func(c *event) {
		for ; ; c = blockers[c] {
			back(c.ran.end, inDriver, "")
			back(c.ran.start, c.verb()+" "+r.family(c), c.Pos)
			if queuedAt := c.T - c.Dur; blockers[c] == nil || blockers[c].ran.end <= queuedAt {
				back(queuedAt, inDriver, "")
				return
			}
		}
	}
	if i := slices.IndexFunc(r.commands, func(c *event) bool { return c.ran.end == now }); i >= 0 && now > 0 {
		onDevice(r.commands[i])
	}
	for _, e := range slices.Backward(r.events) {
		if e.Kind == trace.Done || e.Dur == 0 || e.T-e.Dur >= now {
			continue
		}
		back(e.T, onHost, "")
		c := r.latest(e, nil)
		if e.Sync {
			c = e
		}
		switch {
		case e.blocks() && c != nil && c.ran.end > e.T-e.Dur:
			onDevice(c)
		case e.Kind == trace.Host:
			back(e.T-e.Dur, "loop on the host, in "+e.Name, e.Pos)
		case e.Kind == trace.Driver:
			back(e.T-e.Dur, "loading the driver", "")
		default:
			back(e.T-e.Dur, string(e.Kind)+" "+e.Name, e.Pos)
		}
	}
	back(r.span.start, onHost, "")
	slices.SortStableFunc(path.keys, func(a, b stretch) int { return cmp.Compare(*path.at(b), *path.at(a)) })
	return &path
}

func (j *job) criticalPath(r *run) {
	path := criticalPath(r)
	var rows [][]string
	for _, s := range path.keys {
		if len(rows) == mostRows || *path.at(s) < r.span.length()/100 {
			break
		}
		row := []string{percent(*path.at(s), r.span.length()), duration(*path.at(s)), s.what, ""}
		if s.pos != "" {
			row[3] = short(s.pos)
		}
		rows = append(rows, row)
	}
	if len(rows) > 0 {
		j.printf("\nCritical path\n")
		j.table("rrll", rows)
		j.more(len(path.keys) - len(rows))
	}
}
