package host

import (
	"go/types"
	"slices"
)

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

func isSliceOfBasic(t types.Type) bool {
	s, ok := t.Underlying().(*types.Slice)
	return ok && everyTerm(s.Elem(), is[*types.Basic])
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

// isSequence reports whether a range over t yields indices, and perhaps elements of an array or slice.
func isSequence(t types.Type) bool {
	return everyTerm(t, func(t types.Type) bool {
		return is[*types.Basic](t) || is[*types.Slice](t) || is[*types.Array](t) || is[*types.Pointer](t)
	})
}

// holds reports whether a value of type t has numbers in it, and whether some are inside an array.
func holds(t types.Type) (numbers, inArray bool) {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Info()&(types.IsNumeric|types.IsBoolean) != 0, false
	case *types.Array:
		numbers, _ = holds(u.Elem())
		return numbers, numbers
	case *types.Struct:
		for field := range u.Fields() {
			n, a := holds(field.Type())
			numbers, inArray = numbers || n, inArray || a
		}
	case *types.Interface:
		if _, ok := types.Unalias(t).(*types.TypeParam); ok && !everyTerm(t, is[*types.Slice]) {
			return true, !everyTerm(t, is[*types.Basic])
		}
	}
	return numbers, inArray
}

// lastPointee returns the type behind the last pointer that selecting a field follows, or nil.
func lastPointee(sel *types.Selection) (base types.Type) {
	t := sel.Recv()
	for _, i := range sel.Index() {
		if ptr, ok := t.Underlying().(*types.Pointer); ok {
			t, base = ptr.Elem(), ptr.Elem()
		}
		t = t.Underlying().(*types.Struct).Field(i).Type()
	}
	return base
}
