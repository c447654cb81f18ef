package lift

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// spellings returns the names by which the runtime knows a type, or nil if it has none that tell it from every other.
// The loop's own package has two if it is main, which under go test goes by its import path.
// Any other main has only its path, since several programs may share the loop.
func (u *unitLifter) spellings(t types.Type) []string {
	var list []string
	for _, main := range []string{u.pkg.Types.Path(), ""} {
		var b strings.Builder
		if !spell(&b, t, main) {
			return nil
		}
		list = append(list, b.String())
	}
	return slices.Compact(list)
}

func spell(b *strings.Builder, t types.Type, main string) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		b.WriteString(types.Typ[t.Kind()].Name())
		return t.Kind() != types.UnsafePointer
	case *types.Pointer:
		b.WriteString("*")
		return spell(b, t.Elem(), main)
	case *types.Slice:
		b.WriteString("[]")
		return spell(b, t.Elem(), main)
	case *types.Array:
		fmt.Fprintf(b, "[%d]", t.Len())
		return spell(b, t.Elem(), main)
	case *types.Named:
		obj, ok := t.Obj(), true
		if obj.Pkg() == nil || !isGlobal(obj) {
			return false
		}
		b.WriteString(packageName(obj.Pkg(), main) + "." + obj.Name())
		for i := range t.TypeArgs().Len() {
			b.WriteByte("[,"[min(i, 1)])
			ok = ok && spell(b, t.TypeArgs().At(i), main)
		}
		if t.TypeArgs().Len() > 0 {
			b.WriteString("]")
		}
		return ok
	}
	return false
}

func packageName(p *types.Package, main string) string {
	if p.Path() == main && p.Name() == "main" {
		return "main"
	}
	return p.Path()
}

// symbols is spellings for a function of a package. The linker escapes the dots at the end of a path.
func (u *unitLifter) symbols(p *types.Package, name string) []string {
	last := strings.LastIndex(p.Path(), "/") + 1
	escaped := p.Path()[:last] + strings.ReplaceAll(p.Path()[last:], ".", "%2e")
	return slices.Compact([]string{packageName(p, u.pkg.Types.Path()) + "." + name, escaped + "." + name})
}

var (
	typeKeys    sync.Map // by type, and by description
	lastTypeKey atomic.Int64
)

// typeKey returns a short string that two types share if they are identical. Unlike types.Identical,
// it holds across packages that were checked apart, each of which has its own copy of what it imports.
func typeKey(t types.Type) string {
	t = types.Unalias(t)
	if key, ok := typeKeys.Load(t); ok {
		return key.(string)
	}
	key, _ := typeKeys.LoadOrStore(describeType(t), "t"+strconv.FormatInt(lastTypeKey.Add(1), 36))
	typeKeys.Store(t, key)
	return key.(string)
}

func describeType(t types.Type) string {
	var parts []any
	switch t := t.(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.Named:
		obj := t.Obj()
		if parts = append(parts, obj.Name()); obj.Pkg() == nil {
			parts = append(parts, obj.Pos())
		} else if parts = append(parts, obj.Pkg().Path()); !isGlobal(obj) {
			parts = append(parts, obj.Pos())
		}
		for arg := range t.TypeArgs().Types() {
			parts = append(parts, typeKey(arg))
		}
	case *types.Array:
		parts = append(parts, t.Len(), typeKey(t.Elem()))
	case *types.Map:
		parts = append(parts, typeKey(t.Key()), typeKey(t.Elem()))
	case interface{ Elem() types.Type }:
		parts = append(parts, typeKey(t.Elem()))
	case *types.Struct:
		for f := range t.Fields() {
			parts = append(parts, f.Id(), f.Embedded(), typeKey(f.Type()))
		}
	case *types.Signature:
		for _, list := range []*types.Tuple{t.Params(), t.Results()} {
			for v := range list.Variables() {
				parts = append(parts, typeKey(v.Type()))
			}
			parts = append(parts, t.Variadic())
		}
	case *types.Interface:
		for m := range t.Methods() {
			parts = append(parts, m.Id(), typeKey(m.Type()))
		}
	default:
		return fmt.Sprintf("%p", t)
	}
	return fmt.Sprintf("%T%v", t, parts)
}

func sameType(a, b types.Type) bool { return typeKey(a) == typeKey(b) }
