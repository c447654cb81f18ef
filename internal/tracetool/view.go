package tracetool

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A page is the viewer's data. web/view.js describes it too.
type page struct {
	Name    string             `json:"name"`
	Facts   []string           `json:"facts"`
	Advice  []string           `json:"advice"`
	Length  int64              `json:"length"`
	Frames  []frame            `json:"frames"`
	Lanes   []string           `json:"lanes"`
	Slices  []slice            `json:"slices"`
	Sources map[string]excerpt `json:"sources"` // by position
}

// A slice is one bar of the timeline, or Count that lie too close to tell apart.
type slice struct {
	Lane  int    `json:"lane"`
	Start int64  `json:"start"`
	End   int64  `json:"end"`
	Kind  string `json:"kind"`
	Title string `json:"title"`
	Pos   string `json:"pos"`
	Line  int    `json:"line"`
	Count int    `json:"count"`
}

// An excerpt is the source around a position.
type excerpt struct {
	First int      `json:"first"`
	At    int      `json:"at"`
	Lines []string `json:"lines"`
}

func viewCommand(flags *flag.FlagSet) func(*job) error {
	out := flags.String("o", "", "")
	return func(j *job) error {
		r, err := j.load()
		if err != nil {
			return err
		}
		p := page{Name: cmp.Or(r.events[0].Name, filepath.Base(j.file)), Advice: advise(r), Length: r.span.length(), Facts: facts(r)}
		if p.Frames, err = tell(r, j.file); err != nil {
			j.warnf("%v\nwarning: the net's steps end at that event", err)
		}
		p.Advice = p.Advice[:min(len(p.Advice), mostRows)]
		p.addTimeline(r)
		p.addSources()
		data, err := json.Marshal(p) // It escapes <, so no name can end the script element.
		if err != nil {
			return err
		}
		html := strings.NewReplacer(
			"{{title}}", escape(p.Name), "/*style*/", asset("view.css"), "<!--net-->", newFigure().svg(),
			"{{data}}", string(data), "/*script*/", asset("timeline.js")+asset("view.js"),
		).Replace(asset("view.html"))
		name := cmp.Or(*out, strings.TrimSuffix(j.file, ".jsonl")+".html")
		if name != "-" {
			j.printf("wrote %s; open it in a browser\n", name)
		}
		return j.save(name, []byte(html))
	}
}

func facts(r *run) []string {
	var by tally[string, sum]
	for _, c := range r.commands {
		by.at(c.verb()).add(c.Bytes, 0)
	}
	all := []string{fmt.Sprintf("%s, device busy %s", duration(r.span.length()), duration(r.busy(anyCommand)))}
	for _, verb := range by.keys {
		fact := count(by.at(verb).n, verb)
		if by.at(verb).bytes > 0 {
			fact += " (" + size(by.at(verb).bytes) + ")"
		}
		all = append(all, fact)
	}
	for _, d := range slices.Sorted(maps.Keys(r.devices)) {
		all = append(all, r.devices[d])
	}
	return all
}

// mostSlices bounds the page. Beyond it, like bars that start within one such part of the run are merged.
const mostSlices = 4000

func (p *page) addTimeline(r *run) {
	lanes, bars := timeline(r)
	for _, l := range lanes {
		p.Lanes = append(p.Lanes, l.name)
	}
	type group struct {
		lane int
		verb string
		part int64
	}
	var groups tally[group, slice]
	for i, b := range bars {
		g := group{b.lane, b.verb(), int64(i)}
		if len(bars) > mostSlices {
			g.part = (b.start - r.span.start) / (r.span.length()/mostSlices + 1)
		}
		s := groups.at(g)
		if s.Count == 0 {
			*s = slice{Lane: b.lane, Start: b.start - r.span.start, Kind: b.verb(), Title: r.title(b.event), Pos: b.Pos, Line: b.line}
		}
		s.End, s.Count = b.end-r.span.start, s.Count+1
	}
	for _, g := range groups.keys {
		p.Slices = append(p.Slices, *groups.at(g))
	}
}

// addSources copies a few lines around each position, from the Go files that are still there.
func (p *page) addSources() {
	const before, after = 2, 6
	p.Sources = map[string]excerpt{}
	files := map[string][]string{}
	for _, f := range p.Frames {
		name, number, _ := strings.Cut(f.Pos, ".go:")
		at, err := strconv.Atoi(number)
		if err != nil {
			continue
		}
		if _, ok := files[name]; !ok {
			files[name] = sourceLines(name + ".go")
		}
		if lines := files[name]; at >= 1 && at <= len(lines) {
			first := max(at-before, 1)
			p.Sources[f.Pos] = excerpt{first, at, lines[first-1 : min(at+after, len(lines))]}
		}
	}
}

func sourceLines(name string) []string {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil // The viewer says that the source is not at hand.
	}
	return strings.Split(strings.ReplaceAll(string(text), "\r", ""), "\n")
}
