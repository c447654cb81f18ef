package host_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/codegen/host"
	"github.com/nugo-gpu/nugo/internal/build/driver"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/offload"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// unit stands in for the translator, so that this test fixes which memory is
// an operand: each slice that the loop's body names, and each struct, in place.
func unit(info *types.Info, loop *ast.RangeStmt) *offload.Unit {
	p := &plan.Plan{}
	u := &offload.Unit{Instances: []*offload.Instance{{Plan: p}}}
	for n := range ast.Preorder(loop.Body) {
		id, _ := n.(*ast.Ident)
		v, ok := info.Uses[id].(*types.Var)
		if !ok || v.IsField() || v.Pos() > loop.Pos() {
			continue
		}
		root, path := source.Root{Kind: source.Copied, Var: v}, plan.Path{Root: len(u.Roots)}
		switch v.Type().Underlying().(type) {
		case *types.Slice:
			p.Operands = append(p.Operands, plan.Operand{Kind: plan.Slice, Path: path})
		case *types.Struct:
			root.Kind, p.Operands = source.Shared, append(p.Operands, plan.Operand{Kind: plan.InPlace, Path: path})
		}
		u.Roots = append(u.Roots, root)
	}
	u.Roots = append(u.Roots, source.Root{Kind: source.Range, Expr: loop.X})
	return u
}

func TestResidency(t *testing.T) {
	program, pkgs, err := driver.Load("testdata/residency", ".")
	require.NoError(t, err)
	pkg := pkgs[0]
	file := &host.File{Fset: program.FileSet(), Package: pkg, Syntax: pkg.Files[0], LineName: func(name string) string { return name }}
	file.Text, err = os.ReadFile(file.Name())
	require.NoError(t, err)
	for n := range ast.Preorder(file.Syntax) {
		if stmt, ok := n.(*ast.RangeStmt); ok && pkg.Directives.Loops[stmt] != nil {
			file.Loops = append(file.Loops, host.Loop{Loop: pkg.Directives.Loops[stmt], Unit: unit(pkg.Info, stmt)})
		}
	}
	host.Connect([]*host.File{file}, nil)
	text, errs := file.Overlay()
	require.Empty(t, errs)

	got := residencyByLine(t, file.Name(), text)
	for i, line := range strings.Split(string(file.Text), "\n") {
		_, want, _ := strings.Cut(line, "// => ")
		assert.Equal(t, want, strings.Join(got[i+1], " "), "line %d: %s", i+1, line)
	}
}

// residencyByLine returns what each line does with the scope, in short.
func residencyByLine(t *testing.T, name string, text []byte) map[int][]string {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "out.go", text, 0)
	require.NoError(t, err)
	found := map[int][]string{}
	ast.PreorderStack(syntax, nil, func(n ast.Node, stack []ast.Node) bool {
		e, ok := n.(ast.Expr)
		if !ok || fset.Position(e.Pos()).Filename != name {
			return true
		}
		line, code := fset.Position(e.Pos()).Line, types.ExprString(e)
		_, isCall := e.(*ast.CallExpr)
		_, isDeferred := stack[len(stack)-1].(*ast.DeferStmt)
		switch chain, onScope := strings.CutPrefix(code, "nu_scope."); {
		case code == "nu_scope.Enter()": // it goes with Leave
		case isCall && onScope && isDeferred:
			found[line] = append(found[line], "defer "+chain)
			return false
		case isCall && onScope:
			found[line] = append(found[line], strings.TrimSuffix(chain, ".Zero()"))
			return false
		case helper.MatchString(code):
			found[line] = append(found[line], strings.TrimPrefix(code, "nu_launch."))
		}
		if pair, ok := e.(*ast.KeyValueExpr); ok && types.ExprString(pair.Key) == "Scope" {
			found[line] = append(found[line], "scope")
		}
		return true
	})
	return found
}

var helper = regexp.MustCompile(`^nu_launch\.(Move|Clear|Then|Over)$`)
