package tracetool

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The net is the same for every run, since arrays and streams are colours. So
// Graphviz lays it out ahead of time, and nugo neither carries nor needs it.
//
//go:generate go test -run TestLayout -update

//go:embed web/net.json web/net.css web/view.css web/view.html web/*.js
var web embed.FS

func asset(name string) string {
	data, err := web.ReadFile("web/" + name)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// A layout is the output of "dot -Tjson0". Its y axis points up, and sizes are in inches.
type layout struct {
	BB      string
	Objects []struct{ Name, Pos, Width, Height string }
	Edges   []struct {
		Tail, Head int
		Pos        string
	}
}

func numbers(list string) (all []float64) {
	for field := range strings.SplitSeq(list, ",") {
		if v, err := strconv.ParseFloat(field, 64); err == nil {
			all = append(all, v)
		}
	}
	return all
}

const rowHeight = 19.5 // points, of a transition in a box or a token in a place

// svg draws the figure. The viewer finds nodes and arcs by their data attributes.
func (f *figure) svg() string {
	var l layout
	if err := json.Unmarshal([]byte(asset("net.json")), &l); err != nil {
		panic(err)
	}
	bb := numbers(l.BB)
	b := new(bytes.Buffer)
	fmt.Fprintf(b, `<svg xmlns="http://www.w3.org/2000/svg" id="net" role="group" aria-label="The Petri net" viewBox="-8 %g %g %g">`+"\n", -bb[3]-8, bb[2]+16, bb[3]+16)
	fmt.Fprintf(b, "<style>%s</style>\n", asset("net.css"))
	b.WriteString(`<marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" ` +
		`orient="auto-start-reverse"><path d="M0 .8L8 4L0 7.2z"/></marker>` + "\n")
	for _, e := range l.Edges {
		f.drawArc(b, l.Objects[e.Tail].Name, l.Objects[e.Head].Name, e.Pos)
	}
	for _, o := range l.Objects {
		at := numbers(o.Pos)
		w, h := 72*numbers(o.Width)[0], 72*numbers(o.Height)[0]
		fmt.Fprintf(b, `<g transform="translate(%.1f %.1f)" `, at[0]-w/2, -at[1]-h/2)
		if n := f.nodes.at(o.Name); n.rows == nil {
			drawPlace(b, o.Name, n, w, h)
		} else {
			drawBox(b, o.Name, n, w, h)
		}
		b.WriteString("</g>\n")
	}
	return b.String() + "</svg>\n"
}

// drawArc draws a Graphviz spline, always from the place to the box.
func (f *figure) drawArc(b *bytes.Buffer, place, box, spline string) {
	var points, first, last []string
	for field := range strings.FieldsSeq(spline) {
		at := numbers(field)
		switch point := fmt.Sprintf("%g %g", at[0], -at[1]); field[0] {
		case 's': // the tips of arrows
			first = []string{point}
		case 'e':
			last = []string{point}
		default:
			points = append(points, point)
		}
	}
	if f.nodes.at(place).rows != nil {
		place, box, first, last = box, place, last, first
		slices.Reverse(points)
	}
	d := "M" + strings.Join(append(first, points[0]), "L") + "C" + strings.Join(points[1:], " ")
	if last != nil {
		d += "L" + last[0]
	}
	a, class := f.edges.at([2]string{place, box}), "arc"
	if a.Takes {
		class += " takes"
	}
	if a.Puts {
		class += " puts"
	}
	if room(place) > 0 {
		class += " main"
	}
	fmt.Fprintf(b, `<path class="%s" data-place="%s" data-box="%s" d="%s"/>`+"\n", class, place, box, d)
}

// squeeze returns the attributes that fit text into a width, if it looks too long.
func squeeze(text string, width float64) string {
	if 5.6*float64(len(text)) <= width {
		return ""
	}
	return fmt.Sprintf(` textLength="%.0f" lengthAdjust="spacingAndGlyphs"`, width)
}

func drawPlace(b *bytes.Buffer, name string, n *node, w, h float64) {
	fmt.Fprintf(b, `class="place" data-place="%s" data-room="%d" data-width="%.1f">`, name, room(name), w)
	if room(name) == 0 {
		fmt.Fprintf(b, `<ellipse cx="%.1f" cy="%.1f" rx="%.1[1]f" ry="%.1[2]f"/><text x="%.1[1]f" y="%.1[3]f">%s</text>`, w/2, h/2, h/2-4, name)
		return
	}
	fmt.Fprintf(b, `<rect width="%.1f" height="%.1f" rx="26"/><text class="title" x="%.1f" y="14">%s</text>`, w, h, w/2, name)
	for i, line := range n.lines(name)[1:] {
		fmt.Fprintf(b, `<text x="%.1f" y="%.1f"%s>%s</text>`, w/2, 35+rowHeight*float64(i), squeeze(line, w-20), escape(line))
	}
}

func drawBox(b *bytes.Buffer, name string, n *node, w, h float64) {
	fmt.Fprintf(b, `class="box"><rect width="%.1f" height="%.1f"/>`, w, h)
	lines, y, height := n.lines(name), 0.0, h
	if len(n.rows) > 1 {
		y, height, lines = h-rowHeight*float64(len(n.rows)), rowHeight, lines[1:]
		fmt.Fprintf(b, `<text class="title" x="%.1f" y="%.1f">%s</text>`, w/2, y/2, name)
	}
	for i, row := range n.rows {
		fmt.Fprintf(b, `<g class="transition" data-transition="%s"><rect y="%.1f" width="%.1f" height="%.1f"/><text x="%.1f" y="%.1f"%s>%s</text></g>`,
			row, y, w, height, w/2, y+height/2, squeeze(lines[i], w-6), lines[i])
		y += height
	}
}

func svg(r *run, file string) ([]byte, error) {
	f, err := figureOf(r, file)
	return []byte(f.svg()), err
}
