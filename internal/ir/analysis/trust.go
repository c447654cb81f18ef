package analysis

import (
	"github.com/nugo-gpu/nugo/internal/ir"
)

// A Trust is a write that nothing but the user's word keeps from meeting another iteration's access.
type Trust struct {
	// Loop is the one whose iterations the user has declared independent.
	Loop *ir.Stmt
	// Write and Other are on the same Mem, and may be one statement. Their Sites outlast later passes.
	Write, Other *ir.Stmt
}

func (t Trust) String() string {
	at := func(s *ir.Stmt) string {
		if s.Site == nil {
			return s.Mem.Name
		}
		return s.Describe() + " at " + s.Site.Where
	}
	if t.Write.Site == t.Other.Site {
		return at(t.Write) + " is another element in each iteration"
	}
	return at(t.Write) + " is not the element of " + at(t.Other) + " in another iteration"
}

// Trusts returns those of a loop's conflicts that are neither tested exactly at launch nor atomic, one for each pair of sites.
// Stores of one constant, and flags, are left out, since their order cannot matter.
func Trusts(loop *ir.Stmt, conflicts []Conflict) (list []Trust) {
	seen := map[[2]*ir.Site]bool{}
	for _, c := range conflicts {
		t := Trust{loop, c.From.Stmt, c.To.Stmt}
		if !t.Write.Writes() {
			t.Write, t.Other = t.Other, t.Write
		}
		pair := [2]*ir.Site{t.Write.Site, t.Other.Site}
		alike := t.Write.Do == ir.Store && t.Other.Do == ir.Store && t.Write.Args[1].Op == ir.Const && ir.Same(t.Write.Args[1], t.Other.Args[1])
		alike = alike || pair[0] != nil && pair[1] != nil && pair[0].Flag && pair[1].Flag
		if !c.Tested() && !alike && (t.Write.Do != ir.Atomic || t.Other.Do != ir.Atomic) && !seen[pair] {
			list = append(list, t)
			seen[pair], seen[[2]*ir.Site{pair[1], pair[0]}] = true, true
		}
	}
	return list
}
