package lift

import (
	"go/types"
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/internal/source"
)

// A binding gives a type parameter of the function around a marked loop its argument.
type binding struct {
	param *types.TypeParam
	t     types.Type
}

// unbound is the panic that asks for a binding.
type unbound struct{ param *types.TypeParam }

// concrete replaces the type parameters in t by the current frame's arguments.
func (l *lifter) concrete(t types.Type) types.Type { return l.substitute(t, nil) }

func (l *lifter) substitute(t types.Type, open []*types.Named) types.Type {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return l.argument(t)
	case *types.Pointer:
		return rebuilt(t, l.substitute(t.Elem(), open), types.NewPointer)
	case *types.Slice:
		return rebuilt(t, l.substitute(t.Elem(), open), types.NewSlice)
	case *types.Array:
		return rebuilt(t, l.substitute(t.Elem(), open), func(e types.Type) *types.Array { return types.NewArray(e, t.Len()) })
	case *types.Struct:
		fields, changed := slices.Collect(t.Fields()), false
		for i, f := range fields {
			if ft := l.substitute(f.Type(), open); ft != types.Unalias(f.Type()) {
				fields[i], changed = types.NewField(f.Pos(), f.Pkg(), f.Name(), ft, f.Embedded()), true
			}
		}
		if changed {
			return types.NewStruct(fields, nil)
		}
		return t
	case *types.Named:
		return l.substituteNamed(t, open)
	default:
		return t
	}
}

func rebuilt[T interface {
	types.Type
	Elem() types.Type
}](t T, elem types.Type, build func(types.Type) T) types.Type {
	if elem == types.Unalias(t.Elem()) {
		return t
	}
	return build(elem)
}

func (l *lifter) substituteNamed(t *types.Named, open []*types.Named) types.Type {
	if obj := t.Obj(); obj.Pkg() != nil && obj.Parent() != obj.Pkg().Scope() && obj.Parent() != nil && !slices.Contains(open, t) {
		// A type declared in a generic function may mention its parameters. It has no methods to lose.
		if u := l.substitute(t.Underlying(), append(open, t)); u != t.Underlying() {
			return u
		}
	}
	args, changed := slices.Collect(t.TypeArgs().Types()), false
	for i, a := range args {
		args[i] = l.substitute(a, open)
		changed = changed || args[i] != types.Unalias(a)
	}
	if !changed {
		return t
	}
	instance, err := types.Instantiate(nil, t.Origin(), args, false)
	if err != nil {
		panic(err)
	}
	return instance
}

func (l *lifter) argument(param *types.TypeParam) types.Type {
	if t := l.frame.types[param]; t != nil {
		return t
	}
	terms, _ := source.Terms(param)
	switch {
	case len(terms) == 1 && param.Underlying().(*types.Interface).NumMethods() == 0, len(terms) > 0 && l.anyType:
		return l.concrete(terms[0])
	case l.anyType:
		return intType
	}
	panic(unbound{param})
}

// choices returns the types for which a loop must be translated. A launch tells them apart by kind.
func (l *lifter) choices(param *types.TypeParam) []types.Type {
	terms, finite := source.Terms(param)
	if used, ok := l.arguments(param, map[*types.TypeParam]bool{}); ok && len(used) > 0 {
		terms, finite = used, true
	} else if ok && !finite {
		terms, finite = []types.Type{intType}, true // nothing calls the function
	}
	byKind := map[string]types.Type{}
	for _, t := range terms {
		kind := reflectKind(t)
		if other := byKind[kind]; other != nil && !types.Identical(t, other) {
			t = t.Underlying()
			finite = finite && types.Identical(t, other.Underlying())
		}
		byKind[kind] = t
	}
	if !finite {
		l.fail(l.unit.Pos, "the loop depends on the type parameter "+param.Obj().Name()+", which does not range over basic types",
			"constrain it with a union such as ~int32 | ~float64")
	}
	var list []types.Type
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		list = append(list, byKind[kind])
	}
	return list
}

// arguments returns the types that a parameter is instantiated with, if no other package can add to them.
func (l *lifter) arguments(param *types.TypeParam, seen map[*types.TypeParam]bool) (list []types.Type, known bool) {
	if seen[param] {
		return nil, true
	}
	seen[param] = true
	owner := l.ownerOf(param)
	if owner == nil || owner.Exported() && l.pkg.Types.Name() != "main" {
		return nil, false
	}
	for id, instance := range l.pkg.Info.Instances {
		if l.pkg.Info.Uses[id] != owner {
			continue
		}
		t := types.Unalias(instance.TypeArgs.At(param.Index()))
		if other, ok := t.(*types.TypeParam); ok {
			more, ok := l.arguments(other, seen)
			if !ok {
				return nil, false
			}
			list = append(list, more...)
		} else {
			list = append(list, t)
		}
	}
	return list, true
}

// ownerOf returns the generic function or type whose instantiation gives a parameter its argument.
func (l *lifter) ownerOf(param *types.TypeParam) types.Object {
	has := func(list *types.TypeParamList) bool {
		return param.Index() < list.Len() && list.At(param.Index()) == param
	}
	scope := l.pkg.Types.Scope()
	for _, name := range scope.Names() {
		obj := scope.Lookup(name)
		switch t := obj.Type().(type) {
		case *types.Signature:
			if has(t.TypeParams()) {
				return obj
			}
		case *types.Named:
			owns := has(t.TypeParams())
			for m := range t.Methods() {
				owns = owns || has(m.Signature().RecvTypeParams())
			}
			if owns && obj == t.Obj() {
				return obj
			}
		}
	}
	return nil
}

// reflectKind returns a type's kind as package reflect prints it.
func reflectKind(t types.Type) string {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return types.Typ[u.Kind()].Name()
	case *types.Struct:
		return "struct"
	case *types.Array:
		return "array"
	case *types.Slice:
		return "slice"
	case *types.Pointer:
		return "ptr"
	case *types.Map:
		return "map"
	case *types.Chan:
		return "chan"
	case *types.Signature:
		return "func"
	}
	return "interface"
}
