package tracetool

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// pprof writes the run's time and bytes by source line, for "go tool pprof".
// Unlike a CPU profile, it has the time of a GPU or of another machine.
func pprof(r *run, _ string) ([]byte, error) {
	p := &profile.Profile{
		SampleType: []*profile.ValueType{
			{Type: "time", Unit: "nanoseconds"}, {Type: "waiting", Unit: "nanoseconds"}, {Type: "copied", Unit: "bytes"}, {Type: "events", Unit: "count"},
		},
		DefaultSampleType: "time", DurationNanos: r.span.length(),
	}
	type site struct{ what, pos string }
	var sites tally[site, [4]int64]
	for _, e := range r.events {
		if !e.isCommand() && !e.lasts() {
			continue
		}
		values := sites.at(site{strings.TrimSpace(e.verb() + " " + r.family(e)), e.Pos})
		if values[3]++; e.Kind == tracefile.Wait {
			values[1] += e.Dur
		} else {
			values[0] += e.took()
		}
		if isCopy(e) {
			values[2] += e.Bytes
		}
	}
	for i, s := range sites.keys {
		file, number, _ := strings.Cut(s.pos, ".go:")
		line, _ := strconv.ParseInt(number, 10, 64) // Without a position, it is line 0.
		f := &profile.Function{ID: uint64(i + 1), Name: fmt.Sprint(s.what, " at ", short(s.pos)), Filename: cmp.Or(file, "unknown") + ".go", StartLine: line}
		at := &profile.Location{ID: f.ID, Line: []profile.Line{{Function: f, Line: line}}}
		p.Function, p.Location = append(p.Function, f), append(p.Location, at)
		p.Sample = append(p.Sample, &profile.Sample{Location: []*profile.Location{at}, Value: sites.at(s)[:]})
	}
	var b bytes.Buffer
	err := p.Write(&b)
	return b.Bytes(), err
}
