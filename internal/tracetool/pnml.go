package tracetool

import (
	"bytes"
	"fmt"
	"html"
)

// escape makes s text in XML or HTML.
func escape(s string) string { return html.EscapeString(printable(s)) }

// pnml writes the run's place/transition net, with the recorded firing sequence as tool-specific data.
func pnml(r *run, file string) ([]byte, error) {
	u, err := unfold(r, file)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	fmt.Fprintf(&b, `<?xml version="1.0" encoding="UTF-8"?>
<pnml xmlns="http://www.pnml.org/version-2009/grammar/pnml">
<net id="net" type="http://www.pnml.org/version-2009/grammar/ptnet">
<name><text>%s</text></name>
<page id="page">
`, escape(r.events[0].Name))
	for i, name := range u.places.keys {
		fmt.Fprintf(&b, `<place id="p%d"><name><text>%s</text></name>`, i, escape(name))
		if n := u.places.at(name).initial; n > 0 {
			fmt.Fprintf(&b, "<initialMarking><text>%d</text></initialMarking>", n)
		}
		b.WriteString("</place>\n")
	}
	for i, key := range u.transitions.keys {
		fmt.Fprintf(&b, "<transition id=\"t%d\"><name><text>%s</text></name></transition>\n", i, escape(u.transitions.at(key).name))
	}
	u.arcs(func(from, to string, weight int) {
		fmt.Fprintf(&b, `<arc id="%s-%s" source="%[1]s" target="%[2]s">`, from, to)
		if weight > 1 {
			fmt.Fprintf(&b, "<inscription><text>%d</text></inscription>", weight)
		}
		b.WriteString("</arc>\n")
	})
	b.WriteString("</page>\n" + `<toolspecific tool="nugo" version="1"><sequence>`)
	for i, t := range u.sequence {
		if i%16 == 0 {
			b.WriteByte('\n')
		}
		fmt.Fprintf(&b, "t%d ", t)
	}
	b.WriteString("\n</sequence></toolspecific>\n</net>\n</pnml>\n")
	return b.Bytes(), nil
}
