// Package normalize turns lifted IR into the form that all later passes expect: pointers resolved, and locals in variables.
package normalize

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// maxPrivate bounds the bytes of an iteration's own arrays.
const maxPrivate = 256 << 10

// maxOperations bounds lifted code, and so the time that its translation takes.
const maxOperations = 1_000_000

// Func resolves the pointers of a lifted function, keeps in variables what
// it can, and reports the errors that only show then. It replaces f.Body.
func Func(f *ir.Func, watch pass.Watch) diag.List {
	after := func(name string, list []*ir.Stmt) {
		watch.See(pass.Stage{Variant: "normalize", Pass: name, Program: pass.Sequential(list, prove.Terms{Distinct: f.Distinct})})
	}
	if ir.Size(f.Body) > maxOperations {
		return diag.List{f.Site.Error(fmt.Sprintf("with its calls inlined, this code has over %d operations", maxOperations), "split it into several loops")}
	}
	after("lift", f.Body)
	var errs diag.List
	// Each round may make offsets constant, and so reveal more pointers.
	list := f.Body
	for round, changed := 0, true; changed && round < 8; round++ {
		list = resolve(f, list, false)
		errs = append(errs, accessErrors(f, list, false)...) // before promote hides a write to a mirror
		list = unrollOverPrivate(simplify.List(list))
		list, changed = simplify.Promote(f, resolve(f, list, false))
		after("promote", list)
	}
	list = simplify.List(list)
	if errs = append(errs, accessErrors(f, list, true)...); len(errs) > 0 {
		return errs
	}
	if ir.Contains(list, func(s *ir.Stmt) bool { return s.Tag != nil }) {
		// The load and the store of an update must end up in the same branch.
		list, _ = prove.MarkUpdates(analysis.NewGraph(f), list, func(u *ir.Stmt) bool { return u.Mem == nil })
	}
	list = simplify.List(resolve(f, list, true))
	list, _ = simplify.Promote(f, list)
	f.Body = simplify.List(list)
	after("normalize", f.Body)
	return slices.Concat(reductionErrors(f), sizeErrors(f))
}

// Reread returns the targets of the reductions whose running values a normalized function reads.
func Reread(f *ir.Func) (targets []*ir.Param) {
	reads := ir.Reads(f.Body)
	for _, r := range f.Reductions {
		if !r.Carries() && slices.ContainsFunc(r.Targets, func(t *ir.Param) bool { return reads[t.Var] > 0 }) {
			targets = append(targets, r.Targets...)
		}
	}
	return targets
}

// reductionErrors refuses code that was lifted with a reduction where it needs a running value.
func reductionErrors(f *ir.Func) (errs diag.List) {
	for _, t := range Reread(f) {
		site := f.Site
		if len(t.Reads) > 0 {
			site = t.Reads[0]
		}
		errs = append(errs, site.Error("this reads "+t.Name+", which the loop updates, so it depends on earlier iterations", "read it after the loop"))
	}
	return errs
}

func sizeErrors(f *ir.Func) (errs diag.List) {
	var total int64
	ir.Walk(f.Body, func(s *ir.Stmt) {
		if s.Do == ir.Alloc && total <= maxPrivate {
			if total += s.Mem.Size; total > maxPrivate {
				site := f.Site
				if s.Site != nil {
					site = s.Site
				}
				errs = append(errs, site.Error(fmt.Sprintf("each iteration would need over %d KiB of its own memory", maxPrivate>>10),
					"use a pointer or a slice instead of copying an array, or cut each iteration's part from a slice made before the loop"))
			}
		}
	})
	return errs
}

// unrollOverPrivate unrolls the short loops that index private memory or a constant table, which may then disappear.
func unrollOverPrivate(list []*ir.Stmt) []*ir.Stmt {
	return simplify.UnrollFully(list, func(s *ir.Stmt, trips int64) bool {
		counter := analysis.FindVarying(s.Body, func(e *ir.Expr) bool { return e.Var == s.Var })
		indexes := ir.Contains(s.Body, func(x *ir.Stmt) bool {
			return x.IsAccess() && (x.Mem == nil || x.Mem.Space == ir.Private || x.Mem.Operand != nil && x.Mem.Operand.Data != nil) && counter.Expr(x.Args[0])
		})
		return indexes && !ir.Contains(s.Body, simplify.Directed) && (simplify.IsSmall(s, trips) || s.Info != nil && s.Info.Inline != nil && trips*int64(ir.Size(s.Body)) <= simplify.MaxSize)
	}, nil)
}
