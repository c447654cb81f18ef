package host

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/offload"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A footprint is the memory that one function's loops may leave on the device,
// known by its types, and answers whether host code may touch it. When in doubt it says yes.
//
// That memory holds only numbers, and lies in arrays (which every slice refers
// to) unless inPlace is set. So slice headers and pointers are never in it, and
// neither is a number that is not inside an array's element. Types prove nothing
// in a package that reinterprets memory, so there inPlace is always set.
type footprint struct {
	*writer
	info *types.Info
	decl ast.Node // the top-level declaration around the function

	plain   bool            // some operand is not a nu.Array, so that a scope has something to keep
	inPlace bool            // some operand is a lone struct or number, or its type is unknown
	structs []*types.Struct // those inside the operands' elements
	// addressed holds the variables that a pointer may reach. It is filled in only for inPlace.
	addressed map[types.Object]bool
}

func newFootprint(w *writer, decl ast.Node, untyped bool) *footprint {
	f := &footprint{writer: w, info: w.Package.Info, decl: decl, addressed: map[types.Object]bool{}}
	if untyped {
		f.findAddressed()
	}
	return f
}

// reinterprets reports whether a package may view memory through another type than its own.
func reinterprets(info *types.Info) bool {
	for _, obj := range info.Uses {
		if obj.Pkg() == types.Unsafe && (obj.Name() == "Pointer" || obj.Name() == "Slice") {
			return true
		}
	}
	return false
}

// add adds a loop's operands.
func (f *footprint) add(unit *offload.Unit) {
	for _, root := range unit.Roots {
		if root.Kind == source.Shared {
			f.addressed[root.Var] = true
		}
	}
	for _, inst := range unit.Instances {
		for _, operand := range inst.Plan.Operands {
			if operand.Kind == plan.Constant || operand.Kind == plan.Rows {
				continue // the rows are reached from their table
			}
			f.plain = f.plain || operand.Kind != plan.Array
			t := f.follow(unit, operand.Path)
			if t == nil || operand.Kind == plan.InPlace && !is[*types.Array](t) {
				f.findAddressed()
			} else if operand.Kind != plan.Array {
				f.collect(t, 0)
			}
		}
	}
}

// follow returns the type at the end of a path, or nil.
func (f *footprint) follow(unit *offload.Unit, path plan.Path) (t types.Type) {
	if i := path.Root - len(unit.Roots); i >= 0 {
		t = unit.Globals[i].Type()
	} else if root := unit.Roots[path.Root]; root.Var != nil {
		t = root.Var.Type()
	} else if t = f.info.TypeOf(root.Expr); t == nil {
		return nil
	}
	for _, step := range path.Steps {
		switch u := t.Underlying().(type) {
		case *types.Pointer:
			t = u.Elem()
		case *types.Array:
			t = u.Elem()
		case *types.Struct:
			fields := slices.Collect(u.Fields())
			i := slices.IndexFunc(fields, func(v *types.Var) bool { return v.Name() == step })
			if i < 0 {
				return nil
			}
			t = fields[i].Type()
		default:
			return nil
		}
	}
	return t
}

// collect notes the structs in an operand of type t.
func (f *footprint) collect(t types.Type, depth int) {
	const deepest = 16 // type T []T has no end
	switch u := t.Underlying().(type) {
	case *types.Slice:
		if depth < deepest {
			f.collect(u.Elem(), depth+1)
		}
	case *types.Array:
		f.collect(u.Elem(), depth)
	case *types.Struct:
		if !slices.Contains(f.structs, u) {
			f.structs = append(f.structs, u)
			for field := range u.Fields() {
				f.collect(field.Type(), depth)
			}
		}
	case *types.Interface: // a type parameter
		if !everyTerm(t, func(t types.Type) bool { return is[*types.Basic](t) || isSliceOfBasic(t) }) {
			f.findAddressed()
		}
	}
}

// findAddressed sets inPlace, and fills in addressed.
func (f *footprint) findAddressed() {
	if f.inPlace {
		return
	}
	f.inPlace = true
	for n := range ast.Preorder(f.decl) {
		var operand ast.Expr
		switch n := n.(type) {
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				operand = n.X
			}
		case *ast.SelectorExpr: // a field's address, or a method with a pointer receiver
			operand = n.X
		}
		if id, ok := ast.Unparen(operand).(*ast.Ident); ok {
			f.addressed[f.info.Uses[id]] = true
		}
	}
}

// variable reports whether a part of v, of type t and in no array of v's, may be resident.
func (f *footprint) variable(v *types.Var, t types.Type) bool {
	numbers, inArray := holds(t)
	return inArray || numbers && f.inPlace && (f.addressed[v] || !f.isLocal(v))
}

// declares reports whether n, which may be nil, declares a variable that may be resident.
func (f *footprint) declares(n ast.Node) bool {
	if n == nil {
		return false
	}
	for n := range ast.Preorder(n) {
		id, _ := n.(*ast.Ident)
		if v, ok := f.info.Defs[id].(*types.Var); ok && f.variable(v, v.Type()) {
			return true
		}
	}
	return false
}

// pointee reports whether a part of type t, of what a pointer to base refers to, may be resident.
func (f *footprint) pointee(base, t types.Type) bool {
	numbers, inArray := holds(t)
	s, isStruct := base.Underlying().(*types.Struct)
	// Pointers convert between structs with the same fields, and instances of a generic type have the same names.
	similar := func(other *types.Struct) bool {
		return slices.EqualFunc(slices.Collect(s.Fields()), slices.Collect(other.Fields()), func(a, b *types.Var) bool { return a.Name() == b.Name() })
	}
	return inArray || numbers && (f.inPlace || !isStruct || slices.ContainsFunc(f.structs, similar))
}

// access reports whether reading or writing a part of e, of type t, may touch resident memory.
func (f *footprint) access(e ast.Expr, t types.Type) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, ok := f.info.ObjectOf(e).(*types.Var)
		return ok && f.variable(v, t)
	case *ast.SelectorExpr:
		sel := f.info.Selections[e]
		if sel == nil { // of a package
			return f.access(e.Sel, t)
		}
		if sel.Kind() != types.FieldVal {
			return true
		}
		if base := lastPointee(sel); base != nil {
			return f.pointee(base, t) || f.access(e.X, types.NewPointer(base))
		}
		return f.access(e.X, t)
	case *ast.StarExpr:
		return f.pointee(f.info.TypeOf(e), t) || f.touches(e.X)
	case *ast.IndexExpr:
		numbers, _ := holds(t)
		return numbers || f.touches(e.X) || f.touches(e.Index)
	}
	return f.touches(e)
}

// touches reports whether running a statement or evaluating an expression may
// touch resident memory, or let another goroutine do so.
func (f *footprint) touches(root ast.Node) (found bool) {
	if root == nil {
		return false
	}
	ast.Inspect(root, func(n ast.Node) bool {
		if e, ok := n.(ast.Expr); ok && (f.info.Types[e].Value != nil || f.info.Types[e].IsType()) || found {
			return false
		}
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.GoStmt, *ast.SendStmt, *ast.SelectStmt:
			found = true
		case *ast.UnaryExpr:
			found = n.Op == token.ARROW
		case *ast.RangeStmt:
			found = f.iterates(n)
		case *ast.CompositeLit: // as for make
			_, inArray := holds(f.info.TypeOf(n))
			found = inArray || is[*types.Slice](f.info.TypeOf(n))
		case *ast.CallExpr:
			found = !f.isArithmetic(n)
		case *ast.Ident, *ast.SelectorExpr, *ast.StarExpr, *ast.IndexExpr:
			if t := f.info.TypeOf(n.(ast.Expr)); t != nil {
				found = f.access(n.(ast.Expr), t)
			}
			return false
		}
		return !found
	})
	return found
}

// isArithmetic reports whether a call uses nothing but the values of its arguments.
func (f *footprint) isArithmetic(call *ast.CallExpr) bool {
	fun := ast.Unparen(call.Fun)
	if f.info.Types[fun].IsType() { // string(bytes) and [4]int(slice) read elements
		from := f.info.TypeOf(call.Args[0])
		return everyTerm(from, is[*types.Basic]) || types.Identical(from.Underlying(), f.info.TypeOf(call).Underlying())
	}
	if sel, ok := fun.(*ast.SelectorExpr); ok {
		fun = sel.Sel
	}
	id, _ := fun.(*ast.Ident)
	switch callee := f.info.Uses[id].(type) {
	case *types.Builtin:
		if callee.Name() == "len" || callee.Name() == "cap" {
			return isSequence(f.info.TypeOf(call.Args[0]))
		}
		// Not make or new: a scope keeps its slices alive, so it would grow with each time step.
		return slices.Contains([]string{"min", "max", "real", "imag", "complex"}, callee.Name())
	case *types.Func:
		return callee.Pkg() != nil && callee.Pkg().Path() == "math"
	}
	return false
}

// iterates reports whether going round a host range loop may touch resident memory.
func (f *footprint) iterates(loop *ast.RangeStmt) bool {
	if !isSequence(f.info.TypeOf(loop.X)) {
		return true
	}
	if loop.Value != nil {
		if t := f.info.TypeOf(loop.Value); t != nil {
			if numbers, _ := holds(t); numbers {
				return true
			}
		}
	}
	return f.touches(loop.Key) || f.touches(loop.Value)
}

// evaluates reports whether working out a launch's roots and clauses may touch resident memory.
func (f *footprint) evaluates(loop Loop) bool {
	for _, root := range loop.Unit.Roots {
		copied := root.Kind == source.Copied || root.Kind == source.Result
		if copied && f.variable(root.Var, root.Var.Type()) || f.touches(root.Expr) {
			return true
		}
	}
	return f.clause(loop, loop.Work.On) || f.clause(loop, loop.Work.Split)
}

// clause is touches for the text of an on= or split= clause.
func (f *footprint) clause(loop Loop, text string) bool {
	if _, err := strconv.Atoi(text); text == "" || err == nil {
		return false
	}
	inner := *f
	inner.info = &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Uses:       map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	e, err := parser.ParseExprFrom(f.Fset, "", text, parser.SkipObjectResolution)
	return err != nil || types.CheckExpr(f.Fset, f.Package.Types, loop.Work.Pos, e, inner.info) != nil || inner.touches(e)
}
