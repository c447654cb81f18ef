package tracetool

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/runtime/petri"
)

// A figure is the net as it is drawn. Transitions that differ only by the type
// of action are one subnet, drawn as a box with a row for each.
type figure struct {
	nodes tally[string, node]
	edges tally[[2]string, petri.Arc] // by place and box
}

// A node is a place, or a box of transitions.
type node struct {
	rows []string // a box's transitions
	// What a run did there: the tokens that a place held, or the firings of each row.
	held  tally[string, int]
	fired map[string]int
}

// boxOf names the box in which a transition is drawn.
func boxOf(transition string) string {
	switch transition {
	case "declare", "allocate", "free", "read", "write":
		return "host access"
	case "upload", "download", "fill", "launch":
		return "enqueue"
	}
	return transition
}

// room returns how many tokens a place is drawn to show by name.
func room(place string) int {
	return map[string]int{"RAM": 6, "device": 6, "queued": 5, "bus": 2, "running": 2}[place]
}

func newFigure() *figure {
	f := new(figure)
	net := petri.New()
	petri.NewGPU(net, petri.Hardware{})
	for _, a := range net.Arcs() {
		name := boxOf(a.Transition)
		if box := f.nodes.at(name); !slices.Contains(box.rows, a.Transition) {
			box.rows, box.fired = append(box.rows, a.Transition), map[string]int{}
		}
		f.nodes.at(a.Place)
		e := f.edges.at([2]string{a.Place, name})
		e.Takes, e.Puts = e.Takes || a.Takes, e.Puts || a.Puts
	}
	return f
}

// figureOf returns the figure with what the run did at each node.
func figureOf(r *run, file string) (*figure, error) {
	f := newFigure()
	return f, r.replay(file, func(s petri.Step, _ *event) {
		f.nodes.at(boxOf(s.Transition)).fired[s.Transition]++
		for _, t := range s.Put {
			if room(t.Place) > 0 {
				name, _ := chip(t)
				*f.nodes.at(t.Place).held.at(name)++
			}
		}
	})
}

// chip splits a token's text into its name and its state.
func chip(t petri.Token) (name, state string) {
	text := fmt.Sprint(t.Value)
	for _, state := range []string{"stale", "part", "shared", "sent"} {
		if name, ok := strings.CutSuffix(text, " ("+state+")"); ok {
			return name, state
		}
	}
	return text, ""
}

// lines returns the text inside a node.
func (n *node) lines(name string) []string {
	var lines []string
	if len(n.rows) != 1 {
		lines = append(lines, name)
	}
	for _, row := range n.rows {
		if times := n.fired[row]; times > 0 {
			row = fmt.Sprint(row, " ×", times)
		}
		lines = append(lines, row)
	}
	held := slices.Clone(n.held.keys)
	slices.SortStableFunc(held, func(a, b string) int { return cmp.Compare(*n.held.at(b), *n.held.at(a)) })
	if most := room(name); len(held) > most {
		held = append(held[:most-1], fmt.Sprint("and ", len(held)-most+1, " more"))
	}
	return append(lines, held...)
}

func quoteDOT(lines ...string) string {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	for i, l := range lines {
		lines[i] = escaper.Replace(printable(l))
	}
	return `"` + strings.Join(lines, `\n`) + `"`
}

// hints put the host on the left and the device on the right, in the order in which a command travels.
const hints = `  rankdir=LR; nodesep=0.3; ranksep=0.62;
  node [fontname="sans-serif", fontsize=11];
  edge [arrowsize=0.7];
`

// column returns a node's place in that order.
func column(name string) int {
	return slices.IndexFunc([][]string{
		{programPlace, threadPlace, "RAM", "device"},
		{"host access", "enqueue", "wait"},
		{"queued", "stream counter", "logical counter"},
		{startCopy, startKernel},
		{"bus", "running", "finished", "logical finished"},
		{gather, finish, sendChunk},
	}, func(names []string) bool { return slices.Contains(names, name) })
}

// dot returns the figure in Graphviz's language.
func (f *figure) dot() []byte {
	b := bytes.NewBufferString("digraph net {\n" + hints)
	for _, name := range f.nodes.keys {
		n := f.nodes.at(name)
		lines := n.lines(name)
		shape, width, height := "shape=ellipse, fixedsize=true", 1.45, 0.66
		if n.rows != nil {
			shape, width, height = "shape=box", 1.3, 0.16+0.27*float64(len(lines))
		} else if room(name) > 0 {
			shape, width, height = "shape=box, style=rounded", 2.3, 0.5+0.28*float64(room(name))
		}
		fmt.Fprintf(b, "  %s [%s, width=%.2f, height=%.2f, label=%s];\n", quoteDOT(name), shape, width, height, quoteDOT(lines...))
	}
	for _, ends := range f.edges.keys {
		a, from, to := f.edges.at(ends), ends[0], ends[1]
		head, tail := a.Takes, a.Puts
		if column(from) > column(to) {
			from, to, head, tail = to, from, tail, head
		}
		style := map[[2]bool]string{
			{true, true}: "dir=both", {true, false}: "dir=forward", {false, true}: "dir=back", {false, false}: "dir=none, style=dashed",
		}[[2]bool{head, tail}]
		if room(ends[0]) > 0 {
			style += ", weight=8"
		}
		fmt.Fprintf(b, "  %s -> %s [%s, minlen=%d];\n", quoteDOT(from), quoteDOT(to), style, column(to)-column(from))
	}
	b.WriteString("}\n")
	return b.Bytes()
}

func dot(r *run, file string) ([]byte, error) {
	f, err := figureOf(r, file)
	return f.dot(), err
}
