package source

import (
	"go/types"
	"slices"
	"sync"
)

// pointerful remembers HasPointers for each *types.Struct, since nesting can double the fields at every level.
var pointerful sync.Map

// HasPointers reports whether a value of type t is more than numbers and bools.
func HasPointers(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Info()&(types.IsBoolean|types.IsNumeric) == 0
	case *types.Array:
		return u.Len() > 0 && HasPointers(u.Elem())
	case *types.Struct:
		has, known := pointerful.Load(u)
		if !known {
			has = slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return HasPointers(f.Type()) })
			pointerful.Store(u, has)
		}
		return has.(bool)
	}
	return true
}

// Terms returns the underlying types that a constraint or type parameter allows, and whether they are finitely many.
func Terms(t types.Type) (terms []types.Type, finite bool) {
	switch u := t.Underlying().(type) {
	case *types.Union:
		for term := range u.Terms() {
			more, ok := Terms(term.Type())
			if !ok {
				return nil, false
			}
			terms = append(terms, more...)
		}
		return terms, true
	case *types.Interface:
		for embedded := range u.EmbeddedTypes() {
			more, ok := Terms(embedded)
			if ok && finite {
				more = intersect(terms, more)
			}
			if ok {
				terms, finite = more, true
			}
		}
		return terms, finite
	default:
		return []types.Type{u}, true
	}
}

func intersect(a, b []types.Type) (both []types.Type) {
	for _, x := range a {
		for _, y := range b {
			if types.Identical(x, y) {
				both = append(both, x)
			}
		}
	}
	return both
}
