package bench

import (
	"fmt"
	"math"
	"strings"
)

// A table is written in Markdown. All columns but the first hold numbers.
type table struct{ strings.Builder }

func newTable(headings ...string) *table {
	t := &table{}
	t.add(headings...)
	t.WriteString("|---|" + strings.Repeat("--:|", len(headings)-1) + "\n")
	return t
}

func (t *table) add(cells ...string) { t.WriteString("| " + strings.Join(cells, " | ") + " |\n") }

// figure keeps two or three digits: the machine's noise drowns the rest.
func figure(x float64) string {
	switch {
	case math.IsNaN(x):
		return "-"
	case x >= 20:
		return fmt.Sprintf("%.0f", x)
	case x >= 2:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.2f", x)
}

func ms(seconds float64) string { return figure(seconds * 1e3) }

func times(ratio float64) string { return figure(ratio) + "x" }

func geometricMean(ratios []float64) float64 {
	sum := 0.0
	for _, r := range ratios {
		sum += math.Log(r)
	}
	return math.Exp(sum / float64(len(ratios)))
}

// splice puts text between the lines <!-- bench: name --> and <!-- end --> of a page.
func splice(page, name, text string) (string, error) {
	open, end := "<!-- bench: "+name+" -->\n", "<!-- end -->"
	before, rest, _ := strings.Cut(page, open)
	_, after, ok := strings.Cut(rest, end)
	if !ok {
		return "", fmt.Errorf("the page has no %q followed by %q", open, end)
	}
	return before + open + text + end + after, nil
}
