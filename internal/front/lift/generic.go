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
	// byKind says that t stands for every type with its underlying type. names, if any, tell t from the others of its kind.
	byKind bool
	names  []string
}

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
	case *types.Map:
		if key, elem := l.substitute(t.Key(), open), l.substitute(t.Elem(), open); key != types.Unalias(t.Key()) || elem != types.Unalias(t.Elem()) {
			return types.NewMap(key, elem)
		}
		return t
	case *types.Interface:
		var methods []*types.Func
		changed := false
		for m := range t.Methods() {
			sig := l.substitute(m.Type(), open).(*types.Signature)
			changed = changed || sig != m.Type()
			methods = append(methods, types.NewFunc(m.Pos(), m.Pkg(), m.Name(), types.NewSignatureType(nil, nil, nil, sig.Params(), sig.Results(), sig.Variadic())))
		}
		if changed {
			return types.NewInterfaceType(methods, nil).Complete()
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
	case l.frame.strict:
	case len(terms) > 0 && l.anyType:
		return l.concrete(terms[0])
	case len(terms) == 1 && !hasMethods(param) && !l.exact[param]:
		return l.standIn(param, l.concrete(terms[0]))
	case l.anyType:
		return intType
	}
	panic(unbound{param})
}

func hasMethods(param *types.TypeParam) bool {
	return param.Underlying().(*types.Interface).NumMethods() > 0
}

// standIn returns the type for a parameter of which only the underlying type is known.
func (l *lifter) standIn(param *types.TypeParam, t types.Type) types.Type {
	if l.standIns[param] == nil {
		l.standIns[param] = types.NewNamed(types.NewTypeName(param.Obj().Pos(), nil, param.Obj().Name(), nil), t.Underlying(), nil)
	}
	return l.standIns[param]
}

func (l *lifter) isStandIn(t types.Type) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(l.standIns)), func(n *types.Named) bool { return n == t })
}

// exactly starts the unit again if some types hold a stand-in, since an interface can tell that from the real argument.
func (l *lifter) exactly(list ...types.Type) {
	for _, t := range list {
		for param, standIn := range l.standIns {
			if t == standIn {
				l.exact[param] = true
				panic(inexact{})
			}
		}
		switch t := types.Unalias(t).(type) {
		case *types.Named:
			l.exactly(slices.Collect(t.TypeArgs().Types())...)
		case *types.Struct:
			for i := 0; len(l.standIns) > 0 && i < t.NumFields(); i++ {
				l.exactly(t.Field(i).Type())
			}
		case interface{ Elem() types.Type }:
			l.exactly(t.Elem())
		}
	}
}

func sortedParams(bound map[*types.TypeParam]types.Type) []*types.TypeParam {
	return slices.SortedFunc(maps.Keys(bound), func(a, b *types.TypeParam) int { return int(a.Obj().Pos() - b.Obj().Pos()) })
}

// choices returns the bindings for which a loop must be translated. A launch tells them apart by kind or, if that is not enough, by name.
// Unless they are closed, the program may never use some of them.
func (l *lifter) choices(param *types.TypeParam) (list []binding, closed bool) {
	used, closed := l.arguments(param, l.bindings, map[*types.TypeParam]bool{})
	if terms, finite := source.Terms(param); closed && len(used) == 0 && !finite {
		used = []types.Type{intType} // nothing calls the function
	} else if len(used) == 0 && finite {
		used, closed = terms, false
	} else if len(used) == 0 {
		return l.byName(param, l.guessedArguments(param)), false
	}
	byKind := map[string][]types.Type{}
	for _, t := range used {
		if kind := reflectKind(t); !slices.ContainsFunc(byKind[kind], func(u types.Type) bool { return types.Identical(t, u) }) {
			byKind[kind] = append(byKind[kind], t)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		same := byKind[kind]
		alike := !slices.ContainsFunc(same, func(t types.Type) bool { return !types.Identical(t.Underlying(), same[0].Underlying()) })
		switch {
		case closed && len(same) == 1:
			list = append(list, binding{param: param, t: same[0]})
		case alike && !l.exact[param] && (!closed || !hasMethods(param)):
			list = append(list, binding{param: param, t: same[0].Underlying(), byKind: true})
		default:
			list = append(list, l.byName(param, same)...)
		}
	}
	return list, closed
}

func (l *lifter) byName(param *types.TypeParam, same []types.Type) (list []binding) {
	for _, t := range same {
		if list = append(list, binding{param: param, t: t, names: l.spellings(t)}); l.spellings(t) == nil {
			l.fail(l.unit.Pos, "the type parameter "+param.Obj().Name()+" may be "+l.typeName(t)+", which a launch cannot tell from others of its kind",
				"declare that type at package level")
		}
	}
	slices.SortFunc(list, func(a, b binding) int { return slices.Compare(a.names, b.names) })
	return list
}

// arguments returns the types that a parameter is instantiated with, if no other package can add to them.
// It counts only the instantiations that agree with some bindings.
func (l *lifter) arguments(param *types.TypeParam, bound []binding, open map[*types.TypeParam]bool) (list []types.Type, known bool) {
	if open[param] {
		return nil, true
	}
	owner := l.ownerOf(param)
	if owner == nil || owner.Exported() && l.pkg.Types.Name() != "main" {
		return nil, false
	}
	open[param] = true
	defer delete(open, param)
	siblings := slices.DeleteFunc(slices.Clone(bound), func(b binding) bool { return l.ownerOf(b.param) != owner })
	for id, instance := range l.pkg.Info.Instances {
		used := l.pkg.Info.Uses[id]
		if fn, ok := used.(*types.Func); ok {
			used = fn.Origin()
		}
		if used != owner {
			continue
		}
		tuple := []types.Type{instance.TypeArgs.At(param.Index())}
		for _, b := range siblings {
			tuple = append(tuple, instance.TypeArgs.At(b.param.Index()))
		}
		tuples, ok := l.expansions(tuple, nil, open)
		for _, t := range tuples {
			agrees := slices.EqualFunc(siblings, t[1:], func(b binding, t types.Type) bool {
				return types.Identical(b.t, t) || b.byKind && types.Identical(b.t, t.Underlying())
			})
			if agrees && !slices.ContainsFunc(list, func(u types.Type) bool { return types.Identical(t[0], u) }) {
				list = append(list, t[0])
			}
		}
		if !ok || len(list) > maxInstances {
			return nil, false
		}
	}
	return list, true
}

// guessedArguments returns the types that a parameter is seen with, in its package and those that import it. A launch tests their names.
func (l *lifter) guessedArguments(param *types.TypeParam) (list []types.Type) {
	owner, pkgs := l.ownerOf(param), []*source.Package{l.pkg}
	for _, importer := range l.pkg.Importers {
		pkgs = append(pkgs, importer.Package)
	}
	for _, pkg := range pkgs {
		for id, instance := range pkg.Info.Instances {
			used := pkg.Info.Uses[id]
			if owner == nil || used.Name() != owner.Name() || used.Pkg().Path() != owner.Pkg().Path() || param.Index() >= instance.TypeArgs.Len() {
				continue
			}
			t := instance.TypeArgs.At(param.Index())
			differs := func(b binding) bool {
				return l.ownerOf(b.param) == owner && b.names != nil && !slices.Equal(b.names, l.spellings(instance.TypeArgs.At(b.param.Index())))
			}
			shadows := func(p *source.Package) bool { return isShadowed(t, p.Mentions()) }
			if l.spellings(t) != nil && !slices.ContainsFunc(pkgs, shadows) && !slices.ContainsFunc(l.bindings, differs) &&
				!slices.ContainsFunc(list, func(u types.Type) bool { return sameType(t, u) }) {
				list = append(list, t)
			}
		}
	}
	if len(list) == 0 && types.Satisfies(intType, param.Underlying().(*types.Interface)) {
		list = []types.Type{intType}
	} else if len(list) == 0 {
		l.fail(l.unit.Pos, "the loop depends on the type parameter "+param.Obj().Name()+", and no call was seen that gives it a named type",
			"build a package that calls this function too, or constrain it with a union such as ~int32 | ~float64")
	}
	return list
}

// expansions returns what some types may be, for all arguments of the type parameters in them that are not yet bound.
func (l *lifter) expansions(tuple []types.Type, bound []binding, open map[*types.TypeParam]bool) (list [][]types.Type, known bool) {
	frame, expanded := l.frame, slices.Clone(tuple)
	l.frame = newFrame(l.pkg, nil, map[*types.TypeParam]types.Type{})
	l.frame.strict = true
	for _, b := range bound {
		l.frame.types[b.param] = b.t
	}
	missing, _ := asking(func() {
		for i, t := range tuple {
			expanded[i] = l.concrete(t)
		}
	}).(unbound)
	if l.frame = frame; missing.param == nil {
		return [][]types.Type{expanded}, true
	}
	args, known := l.arguments(missing.param, bound, open)
	for _, arg := range args {
		inner, ok := l.expansions(tuple, append(slices.Clip(bound), binding{param: missing.param, t: arg}), open)
		list, known = append(list, inner...), known && ok
	}
	return list, known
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
				if owns = owns || has(m.Signature().RecvTypeParams()); has(m.Signature().TypeParams()) {
					return m
				}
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
