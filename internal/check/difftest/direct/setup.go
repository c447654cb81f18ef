package direct

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/check/difftest/trial"
	"github.com/nugo-gpu/nugo/internal/front/source"
)

// A frame has the variables of a loop's function in one trial. It evaluates the little Go
// that the generator writes before a marked loop: assignments, sizes, and calls of the harness.
type frame struct {
	pkg   *source.Package
	trial *trial.Trial
	vars  map[types.Object]reflect.Value
}

// setUp runs the statements of a function that end before pos.
func setUp(pkg *source.Package, fn *ast.FuncDecl, pos token.Pos, t *trial.Trial) *frame {
	f := &frame{pkg, t, map[types.Object]reflect.Value{pkg.Info.Defs[fn.Type.Params.List[0].Names[0]]: reflect.ValueOf(t)}}
	for _, s := range fn.Body.List {
		if s.End() > pos {
			break
		}
		if e, ok := s.(*ast.ExprStmt); ok {
			f.values(e.X)
			continue
		}
		assignment := s.(*ast.AssignStmt)
		for i, v := range f.values(assignment.Rhs...) {
			if id, ok := assignment.Lhs[i].(*ast.Ident); !ok || id.Name != "_" {
				f.eval(assignment.Lhs[i]).Set(v)
			}
		}
	}
	return f
}

// variable returns a variable, which starts as zero or, at package level, with its initial value.
func (f *frame) variable(obj types.Object) reflect.Value {
	v, ok := f.vars[obj]
	if !ok {
		v = reflect.New(typeOf(obj.Type())).Elem()
		f.vars[obj] = v
		for _, init := range f.pkg.Info.InitOrder {
			if init.Lhs[0] == obj {
				v.Set(f.eval(init.Rhs))
			}
		}
	}
	return v
}

func (f *frame) values(list ...ast.Expr) (values []reflect.Value) {
	for _, e := range list {
		if call, ok := e.(*ast.CallExpr); ok && f.pkg.Info.Types[e].Value == nil {
			values = append(values, f.call(call)...)
		} else {
			values = append(values, f.eval(e))
		}
	}
	return values
}

func (f *frame) eval(e ast.Expr) reflect.Value {
	known := f.pkg.Info.Types[e]
	if known.Value != nil {
		return constantOf(known.Value, typeOf(known.Type))
	}
	switch e := e.(type) {
	case *ast.Ident:
		return f.variable(f.pkg.Info.ObjectOf(e))
	case *ast.ParenExpr:
		return f.eval(e.X)
	case *ast.SelectorExpr:
		return reflect.Indirect(f.eval(e.X)).FieldByName(e.Sel.Name)
	case *ast.CallExpr:
		return f.call(e)[0]
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return f.eval(e.X).Addr()
		}
	case *ast.BinaryExpr: // of ints
		op := e.Op
		if op == token.QUO {
			op = token.QUO_ASSIGN // which is how go/constant spells the division of integers
		}
		return constantOf(constant.BinaryOp(constant.MakeInt64(f.eval(e.X).Int()), op, constant.MakeInt64(f.eval(e.Y).Int())), typeOf(known.Type))
	case *ast.CompositeLit: // of an array, without keys
		v := reflect.New(typeOf(known.Type)).Elem()
		for i, element := range f.values(e.Elts...) {
			v.Index(i).Set(element)
		}
		return v
	}
	panic("direct: cannot evaluate " + types.ExprString(e) + " before a loop")
}

func constantOf(c constant.Value, t reflect.Type) reflect.Value {
	if c.Kind() == constant.Float {
		x, _ := constant.Float64Val(c)
		return reflect.ValueOf(x).Convert(t)
	}
	return reflect.ValueOf(constant.Val(c)).Convert(t)
}

func (f *frame) call(e *ast.CallExpr) []reflect.Value {
	args, fun := f.values(e.Args...), e.Fun
	if known := f.pkg.Info.Types[fun]; known.IsType() {
		return []reflect.Value{args[0].Convert(typeOf(known.Type))}
	}
	if generic, ok := fun.(*ast.IndexExpr); ok {
		fun, args = generic.X, slices.Insert(args, 1, reflect.ValueOf(typeOf(f.pkg.Info.TypeOf(generic.Index))))
	}
	byValue := func(a, b reflect.Value) int { return int(a.Int() - b.Int()) }
	name, isMethod := strings.CutPrefix(types.ExprString(fun), "t.")
	switch {
	case name == "min":
		return []reflect.Value{slices.MinFunc(args, byValue)}
	case name == "max":
		return []reflect.Value{slices.MaxFunc(args, byValue)}
	case !isMethod:
		name, args = strings.ToUpper(name[:1])+name[1:], args[1:]
	}
	results := reflect.ValueOf(f.trial).MethodByName(name).Call(args)
	for i, v := range results {
		if v.Kind() == reflect.Interface {
			results[i] = v.Elem()
		}
	}
	return results
}

var basics = map[types.BasicKind]any{
	types.Bool: false, types.String: "", types.Int: 0, types.Int8: int8(0), types.Int16: int16(0), types.Int32: int32(0), types.Int64: int64(0),
	types.Uint: uint(0), types.Uint8: uint8(0), types.Uint16: uint16(0), types.Uint32: uint32(0), types.Uint64: uint64(0),
	types.Float32: float32(0), types.Float64: 0.0, types.Complex64: complex64(0), types.Complex128: 0i,
}

// typeOf returns a type with t's layout and names of fields.
func typeOf(t types.Type) reflect.Type {
	switch t := types.Default(t).Underlying().(type) {
	case *types.Basic:
		return reflect.TypeOf(basics[t.Kind()])
	case *types.Pointer:
		return reflect.PointerTo(typeOf(t.Elem()))
	case *types.Slice:
		return reflect.SliceOf(typeOf(t.Elem()))
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), typeOf(t.Elem()))
	case *types.Map:
		return reflect.MapOf(typeOf(t.Key()), typeOf(t.Elem()))
	case *types.Struct:
		var fields []reflect.StructField
		for field := range t.Fields() {
			fields = append(fields, reflect.StructField{Name: field.Name(), Type: typeOf(field.Type())})
		}
		return reflect.StructOf(fields)
	}
	panic("direct: cannot make a value of type " + t.String())
}

// roots returns a pointer to each variable that a launch is given.
func (f *frame) roots(roots []source.Root, globals []*types.Var) (pointers []reflect.Value) {
	for _, r := range roots {
		if r.Var != nil {
			pointers = append(pointers, f.variable(r.Var).Addr())
			continue
		}
		v := f.eval(r.Expr)
		pointers = append(pointers, reflect.New(v.Type()))
		pointers[len(pointers)-1].Elem().Set(v)
	}
	for _, v := range globals {
		pointers = append(pointers, f.variable(v).Addr())
	}
	return pointers
}
