package host

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// edits are changes to a file's text. One that lies inside another is dropped.
type edits struct {
	file   *token.File
	text   []byte
	mark   func(token.Pos) string
	list   []edit
	sorted bool
}

type edit struct {
	start, end token.Pos
	text       string
}

// insert adds text at pos, after what was inserted there before.
func (es *edits) insert(pos token.Pos, text string) { es.add(edit{pos, pos, text}) }

func (es *edits) replace(n ast.Node, text string) { es.add(edit{n.Pos(), n.End(), text}) }

func (es *edits) add(e edit) { es.list, es.sorted = append(es.list, e), false }

// apply returns the edited text from start to end, with each edit in brackets if asked.
func (es *edits) apply(start, end token.Pos, brackets bool) string {
	if !es.sorted {
		slices.SortStableFunc(es.list, func(a, b edit) int {
			// At one place: insertions, then the widest replacement.
			return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(min(a.end-a.start, 1), min(b.end-b.start, 1)), cmp.Compare(b.end, a.end))
		})
		es.sorted = true
	}
	var b strings.Builder
	first, _ := slices.BinarySearchFunc(es.list, start, func(e edit, pos token.Pos) int { return cmp.Compare(e.start, pos) })
	for _, e := range es.list[first:] {
		if e.start > end {
			break
		}
		if e.start >= start && e.end <= end {
			b.Write(es.text[es.file.Offset(start):es.file.Offset(e.start)])
			if brackets {
				e.text = bracket(e.text, es.mark(e.start), es.text[es.file.Offset(e.start):es.file.Offset(e.end)])
			}
			b.WriteString(e.text + " " + es.mark(e.end))
			start = e.end
		}
	}
	b.Write(es.text[es.file.Offset(start):es.file.Offset(end)])
	return b.String()
}
