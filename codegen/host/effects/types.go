package effects

import (
	"go/types"
	"slices"
)

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// everyTerm reports whether ok holds for t or, if t is a type parameter, for all that it can be.
func everyTerm(t types.Type, ok func(types.Type) bool) bool {
	switch u := t.Underlying().(type) {
	case *types.Interface:
		return slices.ContainsFunc(slices.Collect(u.EmbeddedTypes()), func(t types.Type) bool { return everyTerm(t, ok) })
	case *types.Union:
		return !slices.ContainsFunc(slices.Collect(u.Terms()), func(term *types.Term) bool { return !everyTerm(term.Type(), ok) })
	}
	return ok(t)
}

// Core returns t's underlying type or, for a type parameter, the one that all its types have. Otherwise it is nil.
func Core(t types.Type) (u types.Type) {
	if _, ok := types.Unalias(t).(*types.TypeParam); !ok {
		return t.Underlying()
	}
	if !everyTerm(t, func(term types.Type) bool {
		if u == nil {
			u = term.Underlying()
		}
		return types.Identical(u, term.Underlying())
	}) {
		return nil
	}
	return u
}

func isBasic(t types.Type) bool { return everyTerm(t, is[*types.Basic]) }

// contains reports whether a value of type t has a part, other than an array or struct, for which ok holds.
func contains(t types.Type, ok func(types.Type) bool) bool {
	seen := map[types.Type]bool{} // without it, nested structs cost as much as they are large
	var visit func(types.Type) bool
	visit = func(t types.Type) bool {
		if seen[t] {
			return false
		}
		seen[t] = true
		if _, isParam := types.Unalias(t).(*types.TypeParam); isParam {
			return !everyTerm(t, func(term types.Type) bool { return !visit(term) })
		}
		switch u := t.Underlying().(type) {
		case *types.Array:
			return visit(u.Elem())
		case *types.Struct:
			return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return visit(f.Type()) })
		case *types.Tuple:
			return slices.ContainsFunc(slices.Collect(u.Variables()), func(f *types.Var) bool { return visit(f.Type()) })
		}
		return ok(t)
	}
	return visit(t)
}

func isNumber(t types.Type) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&(types.IsNumeric|types.IsBoolean) != 0
}

// IsFloat reports whether t is a floating-point type, or a type parameter that can be no other.
func IsFloat(t types.Type) bool {
	if _, isParam := types.Unalias(t).(*types.TypeParam); !isParam && types.IsInterface(t) {
		return false
	}
	return everyTerm(t, func(term types.Type) bool {
		b, ok := term.Underlying().(*types.Basic)
		return ok && (b.Kind() == types.Float32 || b.Kind() == types.Float64)
	})
}

// HoldsNumbers reports whether a value of type t may have numbers in it.
func HoldsNumbers(t types.Type) bool { return contains(t, isNumber) }

// refers reports whether a value of type t may lead to memory that a device can write.
func refers(t types.Type) bool {
	return contains(t, func(t types.Type) bool { return !is[*types.Basic](t) })
}

// IsFlatSlice reports whether t is a slice whose elements are only numbers.
func IsFlatSlice(t types.Type) bool {
	s, ok := Core(t).(*types.Slice)
	return ok && !contains(s.Elem(), func(t types.Type) bool { return !isNumber(t) })
}

// CallsBody reports whether a range over t may run its body as a function.
func CallsBody(t types.Type) bool {
	_, isFunc := Core(t).(*types.Signature)
	return isFunc || Core(t) == nil && !isBasic(t)
}
