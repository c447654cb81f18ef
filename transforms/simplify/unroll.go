package simplify

import (
	"fmt"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
)

// Limits on what directives may ask for, far above real use.
const (
	maxFactor = 4096    // copies of one loop's body
	MaxSize   = 200_000 // statements and operations after unrolling
)

// largePrivate is the private memory, in bytes, beyond which the copies of a loop's body share one copy's.
const largePrivate = 16 << 10

// Directed reports whether the user has said how a loop is to be transformed, short of inlining it.
func Directed(s *ir.Stmt) bool {
	i := s.Info
	return i != nil && (i.Declared || i.Unroll > 0 || i.DmineAt != nil || i.TileAt != nil || i.PermuteAt != nil)
}

// unrolledSize estimates a list's size once its short loops are unrolled.
func unrolledSize(list []*ir.Stmt) (n int64) {
	for _, s := range list {
		inner := unrolledSize(s.Body) + unrolledSize(s.Else)
		if trips, ok := s.Trips(); ok && trips <= 32 {
			inner *= trips
		}
		n += inner + int64(ir.Size([]*ir.Stmt{s.WithBody(nil)}))
	}
	return n
}

// IsSmall reports whether a loop is short enough to unroll unasked.
func IsSmall(s *ir.Stmt, trips int64) bool {
	size := trips * unrolledSize(s.Body)
	return !Directed(s) && (trips <= 1 || trips <= 32 && size <= 400 || trips <= 16 && size <= 1500)
}

// UnrollFully simplifies a list, replacing the loops with a constant trip count
// for which want holds by copies of their bodies. If errs is not nil, it does so
// for every loop marked //nu:inline, or says why it cannot.
//
//	for i in 0..2 { B(i) }  =>  B(0); B(1)
func UnrollFully(list []*ir.Stmt, want func(s *ir.Stmt, trips int64) bool, errs *diag.List) []*ir.Stmt {
	z, budget := newSimplifier(list), int64(MaxSize)
	z.expand = func(s *ir.Stmt) bool {
		trips, constant := s.Trips()
		size := int64(ir.Size(s.Body)) + 1
		if errs != nil && s.Info != nil && s.Info.Inline != nil {
			refuse := func(cause, remedy string) bool {
				*errs, budget = append(*errs, s.Info.Inline.Error(cause, remedy)), -1
				return true
			}
			const notConstant = "//nu:inline needs a loop whose trip count is constant"
			switch {
			case budget < 0:
				return true
			case s.Do == ir.Loop:
				body := z.repeated(s.Body, maxFactor)
				for range maxFactor {
					if budget -= size; budget < 0 || ir.Terminates(z.List) || !z.startsKnown(body) {
						break
					}
					z.list(ir.Clone(body, nil, nil))
				}
				return ir.Terminates(z.List) || refuse(notConstant, "use //nu:unroll n")
			case !constant:
				return refuse(notConstant, "use //nu:unroll n")
			case trips > maxFactor || trips*size > budget:
				return refuse(fmt.Sprintf("unrolling %d iterations completely is over the limit of %d copies or %d operations", trips, maxFactor, MaxSize),
					"use //nu:unroll n")
			}
		} else if !constant || !want(s, trips) || trips*size > budget {
			return false
		}
		budget -= trips * size
		body := z.repeated(s.Body, trips)
		for i := range trips {
			z.list(ir.Clone(body, s.Var, ir.Plus(s.Args[0], ir.Long(i))))
		}
		return true
	}
	return z.run(list)
}

// repeated returns what to copy of a loop's body. If the copies' private memory would be large, it adds that once for all.
// Otherwise each has its own, which may become variables.
func (z *simplifier) repeated(body []*ir.Stmt, copies int64) []*ir.Stmt {
	if copies*PrivateBytes(body) <= largePrivate {
		return body
	}
	allocs, rest := ir.HoistAllocs(body)
	z.list(allocs)
	return rest
}

// startsKnown reports whether the first test in a loop's body has a known outcome, so that unrolling may end.
func (z *simplifier) startsKnown(body []*ir.Stmt) bool {
	before, known := z.mark(), false
	z.Nested(func() {
		for _, s := range ir.Clone(body, nil, nil) {
			if s.Do == ir.If {
				known = z.expr(s.Args[0]).Op == ir.Const
				return
			}
			z.stmt(s)
		}
	})
	z.rewind(before)
	return known
}

// Short carries out //nu:inline, and unrolls the loops that are too short to be worth running as loops.
func Short(list []*ir.Stmt, errs *diag.List) []*ir.Stmt {
	return UnrollFully(list, func(s *ir.Stmt, trips int64) bool {
		// A longer loop that writes is better in vector lanes.
		writes := ir.Contains(s.Body, func(x *ir.Stmt) bool { return x.Writes() && x.Mem.Space == ir.Global })
		return IsSmall(s, trips) && (trips < 8 || !writes) && !ir.Contains(s.Body, Directed) &&
			!ir.Contains(s.Body, func(x *ir.Stmt) bool { _, ok := x.Trips(); return x.IsLoop() && !ok && trips > 4 })
	}, errs)
}

// FactorErrors reports the directives that would make more code than a driver can build.
func FactorErrors(list []*ir.Stmt, errs *diag.List) (size int64) {
	for _, s := range list {
		inner := FactorErrors(s.Body, errs) + FactorErrors(s.Else, errs)
		if i := s.Info; i != nil && (i.Unroll > 1 || i.Dmine > 1) {
			if i.Unroll > maxFactor || i.Dmine > maxFactor || inner*int64(max(i.Unroll, 1)*max(i.Dmine, 1)) > MaxSize {
				site := i.Site
				if i.Dmine > i.Unroll {
					site = i.DmineAt
				} else if i.UnrollAt != nil {
					site = i.UnrollAt
				}
				*errs = append(*errs, site.Error(fmt.Sprintf("unrolling this loop is over the limit of %d copies or %d operations", maxFactor, MaxSize),
					"use smaller factors"))
				continue
			}
			inner *= int64(max(i.Unroll, 1) * max(i.Dmine, 1))
		}
		size += inner + int64(ir.Size([]*ir.Stmt{{Args: s.Args}}))
	}
	return size
}
