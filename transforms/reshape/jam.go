package reshape

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// Jam runs a list once for each value of v, as one. The runs must be independent,
// and free of checks. What is the same for all is done once, and control flow
// that is the same for all is shared. Any other runs for one after another.
//
//	var s = 0; for k { s += a[v][k] * b[k] }  =>  var s0, s1 = 0, 0; for k { t := b[k]; s0 += a[0][k] * t; s1 += a[1][k] * t }
func Jam(list []*ir.Stmt, v *ir.Var, values []*ir.Expr) []*ir.Stmt {
	list = ir.Clone(list, nil, nil)
	j := jammer{varying: analysis.FindVarying(list, func(e *ir.Expr) bool { return e.Var == v })}
	for _, value := range values {
		j.copies = append(j.copies, ir.NewCloner(v, value))
	}
	if len(ir.Escapes(list)) > 0 {
		panic("jam: an iteration leaves the loop")
	}
	return j.list(list)
}

type jammer struct {
	varying *analysis.Varying
	copies  []*ir.Cloner
}

func (j *jammer) list(list []*ir.Stmt) (out []*ir.Stmt) {
	// Loads wait for the statements that use them, so that each copy's stay together and few registers are needed.
	var waiting []*ir.Stmt
	loaded, used := map[*ir.Var]bool{}, false
	flush := func() {
		for _, c := range j.copies {
			out = append(out, c.List(waiting)...)
		}
		waiting, used = nil, false
		clear(loaded)
	}
	for _, s := range list {
		effect := s.Writes() && (s.Do != ir.Store || s.Mem.Space != ir.Local) || s.Do == ir.Reduce || s.Do == ir.Print || s.Do == ir.Fault
		switch {
		case effect || j.varying.Stmt(s):
			uses := s.Do == ir.Let && s.Args[0].Uses(loaded)
			if used && !uses {
				flush()
			}
			if waiting, used = append(waiting, s), uses; s.Do == ir.Load {
				loaded[s.Var] = true
			} else if !uses {
				flush()
			}
		case s.Do == ir.Let || s.Do == ir.Load:
			out = append(out, s)
		default:
			flush()
			out = append(out, s.Inside(j.list))
		}
	}
	flush()
	return out
}

// JamLoop runs n iterations of a loop as one.
func JamLoop(b *ir.Builder, s *ir.Stmt, n int) {
	if n <= 1 {
		b.Add(s)
		return
	}
	split(b, s, n, func(start *ir.Expr) []*ir.Stmt { return Jam(s.Body, s.Var, Steps(start, n, 1)) })
}
