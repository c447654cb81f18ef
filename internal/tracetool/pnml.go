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
		if u.places.at(name).marked {
			b.WriteString("<initialMarking><text>1</text></initialMarking>")
		}
		b.WriteString("</place>\n")
	}
	for i, key := range u.transitions.keys {
		fmt.Fprintf(&b, "<transition id=\"t%d\"><name><text>%s</text></name></transition>\n", i, escape(u.transitions.at(key).name))
	}
	for i, key := range u.transitions.keys {
		for _, p := range u.transitions.at(key).pre {
			fmt.Fprintf(&b, `<arc id="p%d-t%d" source="p%[1]d" target="t%[2]d"/>`+"\n", p, i)
		}
		for _, p := range u.transitions.at(key).post {
			fmt.Fprintf(&b, `<arc id="t%d-p%d" source="t%[1]d" target="p%[2]d"/>`+"\n", i, p)
		}
	}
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
