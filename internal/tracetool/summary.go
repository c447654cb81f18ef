package tracetool

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// mostRows keeps a table to a screen.
const mostRows = 20

// A sum adds up like events.
type sum struct {
	n           int
	bytes, time int64
}

func (s *sum) add(bytes, time int64) { s.n, s.bytes, s.time = s.n+1, s.bytes+bytes, s.time+time }

func summary(j *job) error {
	r, err := j.load()
	if err != nil {
		return err
	}
	j.totals(r)
	j.byLine(r)
	j.byArray(r)
	j.reasons(r, "Why data was copied", tracefile.Copy)
	j.reasons(r, "Loops that stayed on the host", tracefile.Host)
	j.criticalPath(r)
	j.printf("\nAdvice\n")
	advice := advise(r)
	for _, a := range advice[:min(len(advice), mostRows)] {
		j.paragraph(a.String())
	}
	j.more(len(advice) - mostRows)
	if len(advice) == 0 {
		j.printf("  None: no copy was needless, no streams failed to overlap, and waits, builds and host loops cost little.\n")
	}
	return nil
}

func (j *job) more(leftOut int) {
	if leftOut > 0 {
		j.printf("  and %d smaller\n", leftOut)
	}
}

func (j *job) totals(r *run) {
	var by tally[string, sum]
	shared, untimed := false, 0
	for _, e := range r.events {
		by.at(e.verb()).add(e.Bytes, 0)
		shared = shared || e.Shared
		if e.isCommand() && e.ran.end == 0 {
			untimed++
		}
	}
	j.printf("%s: %s, device time %s\n", printable(cmp.Or(r.events[0].Name, j.file)), duration(r.span.length()), duration(r.busy(anyCommand)))
	for _, d := range slices.Sorted(maps.Keys(r.devices)) {
		j.printf("  device %d: %s\n", d, printable(r.devices[d]))
	}
	up, down := by.at(tracefile.Upload), by.at(tracefile.Download)
	j.printf("  %s, %s (%s), %s (%s), %s\n", count(by.at(string(tracefile.Launch)).n, "launch"), count(up.n, "upload"), size(up.bytes),
		count(down.n, "download"), size(down.bytes), count(by.at(string(tracefile.Fill)).n, "fill"))
	if untimed > 0 {
		j.printf("  The times leave out %s not seen to finish, or not timed by the driver; nu.Wait before the end includes the former.\n", count(untimed, "command"))
	}
	if shared {
		j.printf("  The device shares the host's memory. NU_ZEROCOPY=0 shows the copies that a GPU would make.\n")
	}
}

func (j *job) byLine(r *run) {
	type line struct {
		compute, up, down, wait, host, setUp sum
		launches                             int
	}
	var lines tally[string, line]
	for _, e := range r.events {
		switch {
		case e.Dir == tracefile.Upload:
			lines.at(e.Pos).up.add(e.Bytes, e.ran.length())
		case e.Dir == tracefile.Download:
			lines.at(e.Pos).down.add(e.Bytes, e.ran.length())
		case e.isCommand():
			lines.at(e.Pos).compute.add(0, e.ran.length())
		case e.Kind == tracefile.Host && e.Dur > 0:
			lines.at(e.Pos).host.add(0, e.Dur)
		case e.setsUp():
			lines.at(e.Pos).setUp.add(0, e.Dur)
		}
		if e.Kind == tracefile.Launch {
			lines.at(e.Pos).launches++
		}
		if e.blocks() {
			lines.at(e.Pos).wait.add(0, e.Dur)
		}
	}
	if len(lines.keys) == 0 {
		return
	}
	cost := func(pos string) int64 {
		l := lines.at(pos)
		return max(l.compute.time+l.up.time+l.down.time, l.wait.time) + l.host.time
	}
	slices.SortStableFunc(lines.keys, func(a, b string) int { return cmp.Compare(cost(b), cost(a)) })
	cell := func(n int, text string) string {
		if n == 0 {
			return "-"
		}
		return text
	}
	rows := [][]string{{"line", "launches", "kernels", "up", "down", "copying", "waiting", "host loops", "set-up"}}
	for _, pos := range lines.keys[:min(len(lines.keys), mostRows)] {
		l := lines.at(pos)
		rows = append(rows, []string{
			short(pos), cell(l.launches, fmt.Sprint(l.launches)), cell(l.compute.n, duration(l.compute.time)),
			cell(l.up.n, size(l.up.bytes)), cell(l.down.n, size(l.down.bytes)), cell(l.up.n+l.down.n, duration(l.up.time+l.down.time)),
			cell(l.wait.n, duration(l.wait.time)), cell(l.host.n, duration(l.host.time)), cell(l.setUp.n, duration(l.setUp.time)),
		})
	}
	j.printf("\nBy source line\n")
	j.table("lrrrrrrrr", rows)
	j.more(len(lines.keys) - mostRows)
}

// byArray lists the arrays that were copied. Those of one name and owner count together.
func (j *job) byArray(r *run) {
	type key struct{ name, owner string }
	type traffic struct{ up, down group }
	var arrays tally[key, traffic]
	for _, c := range r.commands {
		if a := r.arrays[c.Array]; a != nil && c.Dir == tracefile.Upload {
			arrays.at(key{a.family, a.owner}).up.add(c)
		} else if a != nil && c.Dir == tracefile.Download {
			arrays.at(key{a.family, a.owner}).down.add(c)
		}
	}
	if len(arrays.keys) == 0 {
		return
	}
	moved := map[key]int64{}
	for k, t := range arrays.byKey {
		moved[k] = t.up.bytes() + t.down.bytes()
	}
	slices.SortStableFunc(arrays.keys, func(a, b key) int { return cmp.Compare(moved[b], moved[a]) })
	rows := [][]string{{"array", "declared at", "up", "down", "copying"}}
	for _, k := range arrays.keys[:min(len(arrays.keys), mostRows)] {
		t := arrays.at(k)
		rows = append(rows, []string{k.name, short(k.owner), size(t.up.bytes()), size(t.down.bytes()), duration(t.up.time() + t.down.time())})
	}
	j.printf("\nBy array\n")
	j.table("llrrr", rows)
	j.more(len(arrays.keys) - mostRows)
}

func (j *job) reasons(r *run, title string, kind tracefile.Kind) {
	type reason struct{ pos, dir, name, why string }
	var reasons tally[reason, sum]
	for _, e := range r.events {
		if e.Kind == kind {
			reasons.at(reason{e.Pos, e.Dir, r.family(e), e.Why}).add(e.Bytes, e.Dur)
		}
	}
	if len(reasons.keys) == 0 {
		return
	}
	slices.SortStableFunc(reasons.keys, func(a, b reason) int {
		return cmp.Or(cmp.Compare(reasons.at(b).bytes, reasons.at(a).bytes), cmp.Compare(reasons.at(b).time, reasons.at(a).time))
	})
	var rows [][]string
	for _, k := range reasons.keys[:min(len(reasons.keys), mostRows)] {
		s := reasons.at(k)
		what, amount := k.name, duration(s.time)
		if kind == tracefile.Copy {
			what, amount = k.dir+" "+k.name, size(s.bytes)
		} else if s.time == 0 {
			amount = "untimed"
		}
		rows = append(rows, []string{short(k.pos), fmt.Sprint(s.n, " x"), what, amount, k.why})
	}
	j.printf("\n%s\n", title)
	j.table("lrlrl", rows)
	j.more(len(reasons.keys) - mostRows)
}
