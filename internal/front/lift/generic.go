package lift

import (
	"go/types"
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/internal/front/source"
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

// substitute is concrete. open has what stands for each local type whose definition is being visited.
func (l *lifter) substitute(t types.Type, open map[*types.Named]*types.Named) types.Type {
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
		if fields, changed := l.substituteVars(slices.Collect(t.Fields()), open); changed {
			return types.NewStruct(fields, nil)
		}
		return t
	case *types.Signature:
		vars, changed := l.substituteVars(slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()), open)
		if n := t.Params().Len(); changed {
			return types.NewSignatureType(nil, nil, nil, types.NewTuple(vars[:n]...), types.NewTuple(vars[n:]...), t.Variadic())
		}
		return t
	case *types.Named:
		return l.substituteNamed(t, open)
	default:
		return t
	}
}

func (l *lifter) substituteVars(vars []*types.Var, open map[*types.Named]*types.Named) (_ []*types.Var, changed bool) {
	for i, v := range vars {
		if t := l.substitute(v.Type(), open); t != types.Unalias(v.Type()) {
			vars[i], changed = types.NewField(v.Pos(), v.Pkg(), v.Name(), t, v.Embedded()), true
		}
	}
	return vars, changed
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

func (l *lifter) substituteNamed(t *types.Named, open map[*types.Named]*types.Named) types.Type {
	if stand := open[t]; stand != nil {
		return stand
	}
	if obj := t.Obj(); obj.Pkg() != nil && obj.Parent() != nil && !isGlobal(obj) {
		// A type declared in a generic function may mention its parameters, and itself. It has no methods to lose.
		inner := map[*types.Named]*types.Named{t: t}
		maps.Copy(inner, open)
		if l.substitute(t.Underlying(), inner) != t.Underlying() {
			inner[t] = types.NewNamed(types.NewTypeName(obj.Pos(), obj.Pkg(), obj.Name(), nil), nil, nil)
			inner[t].SetUnderlying(l.substitute(t.Underlying(), inner))
			return inner[t]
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
