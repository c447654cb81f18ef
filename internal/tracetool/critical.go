package tracetool

import (
	"cmp"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

const (
	inDriver = "waiting for the driver or a busy device"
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
	blockers, ends := r.blockers(), r.inOrderOfStart()
	lateBuilds := r.lateBuilds()
	byEnd := func(c *event, t int64) int { return cmp.Compare(c.ran.end, t) }
	slices.SortStableFunc(ends, func(a, b *event) int { return byEnd(a, b.ran.end) })
	// ahead returns what c started after: what it had to wait for, or else what kept its device busy.
	ahead := func(c *event) *event {
		i, _ := slices.BinarySearchFunc(ends, c.ran.start+1, byEnd)
		for ready := readyAt(c, blockers[c]); i > 0 && ends[i-1].ran.end > ready; i-- {
			if b := ends[i-1]; b.Device == c.Device && b.ran.start < c.ran.start {
				return b
			}
		}
		if b := blockers[c]; b != nil && b.ran.end > c.T && b.ran.start < c.ran.start {
			return b
		}
		return nil
	}
	// onDevice follows c and what it waited for, back to a command that waited only for the host.
	onDevice := func(c *event) {
		for {
			back(c.ran.end, inDriver, "")
			back(c.ran.start, c.verb()+" "+r.family(c), c.Pos)
			if delay := lateBuilds[c]; delay > 0 {
				back(c.ran.start-delay, "the driver finishing its build of "+c.Name, c.Pos)
			}
			before := ahead(c)
			if before == nil {
				back(c.T, inDriver, "")
				return
			}
			c = before
		}
	}
	if i := slices.IndexFunc(r.commands, func(c *event) bool { return c.ran.end == now }); i >= 0 && now > 0 {
		onDevice(r.commands[i])
	}
	for _, e := range slices.Backward(r.events) {
		if e.Kind == tracefile.Done || e.Dur == 0 || e.Background || e.T-e.Dur >= now {
			continue
		}
		back(e.T, onHost, "")
		c := r.latest(e, nil)
		switch {
		case e.blocks() && c != nil && c.ran.end > e.T-e.Dur:
			onDevice(c)
		case e.Kind == tracefile.Host:
			back(e.T-e.Dur, "loop on the host, in "+e.Name, e.Pos)
		case e.Kind == tracefile.Driver:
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
