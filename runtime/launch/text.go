package launch

import "strings"

// WithText returns c with the Plan and Sources of one section of a generated text file.
// A section starts with a line "== title ==". It holds the plan, and then, for
// each variant, a line "-- name --" and its source. If there is no such
// section, a launch reports that the generated code is out of date.
func (c Code) WithText(text, title string) Code {
	text = strings.ReplaceAll(text, "\r\n", "\n") // a checkout on Windows
	_, section, _ := strings.Cut(text, "\n== "+title+" ==\n")
	section, _, _ = strings.Cut(section, "\n== ")
	parts := strings.Split(section, "\n-- ")
	c.Plan, c.Sources = parts[0], parts[1:]
	for i, part := range c.Sources {
		_, c.Sources[i], _ = strings.Cut(part, "\n")
	}
	return c
}
