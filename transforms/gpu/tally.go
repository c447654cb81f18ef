package gpu

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
)

// Tally lets the turns of an inner loop meet in an iteration's own histogram, so that a team can share them. Floats must keep their order.
//
//	for k { t := h[i][b[k]]; h[i][b[k]] = t + 1 }  =>  for k { h[i][b[k]] += 1 }
func Tally(d draft.Draft) draft.Draft {
	list := reshape.Nested(d.Grid, d.Body)
	a, scattered := analysis.Analyze(d.Graph, list), map[*ir.Expr]bool{}
	for _, x := range a.Accesses {
		if x.Do != ir.Store || x.Mem.Space != ir.Global || len(x.Loops) == len(d.Grid) {
			continue
		}
		if _, steady := a.Stride(x.Args[0], x.Loops[len(x.Loops)-1]); !steady && !a.FromIndices(x.Args[0]) {
			scattered[x.Args[0]] = true
		}
	}
	if len(scattered) > 0 {
		list, distinct := prove.MarkUpdates(d.Graph, list, func(u *ir.Stmt) bool {
			t := u.Moved()
			atomic := t.Size() == 4 || t.Size() == 8 && t.IsInt() && u.Op == ir.Add // on every device
			return scattered[u.Args[0]] && u.Mem.Space == ir.Global && atomic && (t.IsInt() || d.Func.FastMath)
		})
		d.Body, d.Distinct = nest.BodyOf(list, d.Grid), d.Distinct || distinct
	}
	return d
}
