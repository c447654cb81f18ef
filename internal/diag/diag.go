// Package diag holds the errors that nugo reports about a user's program.
package diag

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// An Error is one mistake or refusal.
// Printed: file:line:col: cause; remedy
type Error struct {
	Pos    token.Pos
	Cause  string
	Remedy string
	// Calls leads from the construct out to the marked loop, innermost first.
	Calls []Call
}

// A Call is a call of the function Name at Pos.
type Call struct {
	Pos  token.Pos
	Name string
}

// A List is all the errors of a stage.
type List []Error

// Add appends an error.
func (l *List) Add(pos token.Pos, cause, remedy string) {
	*l = append(*l, Error{Pos: pos, Cause: cause, Remedy: remedy})
}

// Format prints e, and a line for each call, with positions as where gives them.
func (e Error) Format(where func(token.Pos) string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s; %s", where(e.Pos), e.Cause, e.Remedy)
	for _, c := range e.Calls {
		fmt.Fprintf(&b, "\n\t%s: in the call of %s", where(c.Pos), c.Name)
	}
	return b.String()
}

// Sorted returns l without repeats, ordered by where each error enters the marked code.
func (l List) Sorted() List {
	entry := func(e Error) token.Pos {
		if len(e.Calls) > 0 {
			return e.Calls[len(e.Calls)-1].Pos
		}
		return e.Pos
	}
	order := func(a, b Error) int {
		return cmp.Or(cmp.Compare(entry(a), entry(b)), cmp.Compare(a.Pos, b.Pos), cmp.Compare(a.Cause, b.Cause))
	}
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, order)
	return slices.CompactFunc(sorted, func(a, b Error) bool { return order(a, b) == 0 })
}
