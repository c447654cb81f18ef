package tracetool

import (
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

func count(n int, noun string) string {
	switch {
	case n == 1:
	case noun == "copy":
		noun = "copies"
	case noun == "launch":
		noun = "launches"
	default:
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func scaled(v, step float64, units ...string) string {
	i := 0
	for ; v >= 999.5 && i < len(units)-1; i++ {
		v /= step
	}
	if v >= 100 {
		return fmt.Sprintf("%.0f %s", v, units[i])
	}
	return fmt.Sprintf("%.3g %s", v, units[i])
}

func size(bytes int64) string { return scaled(float64(bytes), 1024, "B", "KiB", "MiB", "GiB", "TiB") }

func duration(ns int64) string { return scaled(float64(ns), 1000, "ns", "us", "ms", "s") }

func rate(perSecond float64) string {
	return scaled(perSecond, 1000, "B/s", "kB/s", "MB/s", "GB/s", "TB/s")
}

func percent(part, whole int64) string {
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(max(whole, 1)))
}

// short drops a position's directory.
func short(pos string) string {
	if pos == "" {
		return "(no position)"
	}
	return path.Base(pos)
}

// printable keeps a name from steering a terminal, or from spoiling XML.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
			return utf8.RuneError
		}
		return r
	}, s)
}

// table prints rows in columns. align has an l or an r for each.
func (j *job) table(align string, rows [][]string) {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			if align[i] == 'l' {
				line += fmt.Sprintf("  %-*s", widths[i], printable(cell))
			} else {
				line += fmt.Sprintf("  %*s", widths[i], printable(cell))
			}
		}
		j.printf("%s\n", strings.TrimRight(line, " "))
	}
}

// paragraph prints text as an item of a list, in lines of about 90 characters.
func (j *job) paragraph(text string) {
	line := "  -"
	for word := range strings.FieldsSeq(printable(text)) {
		if len(line)+len(word) > 90 {
			j.printf("%s\n", line)
			line = "   "
		}
		line += " " + word
	}
	j.printf("%s\n", line)
}

// A tally adds up things by key, and remembers the order in which keys came.
type tally[K comparable, V any] struct {
	keys  []K
	byKey map[K]*V
}

func (t *tally[K, V]) at(key K) *V {
	if t.byKey[key] == nil {
		if t.byKey == nil {
			t.byKey = map[K]*V{}
		}
		t.keys, t.byKey[key] = append(t.keys, key), new(V)
	}
	return t.byKey[key]
}
