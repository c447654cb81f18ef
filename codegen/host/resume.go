package host

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/internal/front/source"
)

// resume has the original of a loop whose order matters start where the launch has stopped, which rest, a launch.Rest, says.
// It returns the statements that come before the loop.
//
//	for i := low; i < n; i++ { B }  =>  low = Advance(low, rest.Offset); for i := low; i < n; i++ { B }
//	for i, v := range x { B }       =>  for i, v := range x[rest.Offset:] { i = Advance(i, rest.Offset); B }
//
// Any other header starts from the beginning, and passes over the iterations that are done.
func (s *site) resume(rest string) string {
	advance := func(x, sign string) string {
		return s.imports.launch("Advance") + "(" + x + ", " + sign + rest + ".Offset)"
	}
	var results pairs
	for i, original := range s.results.originals {
		if !slices.ContainsFunc(s.Unit.Roots, func(r source.Root) bool { return r.Kind == source.Last && s.names.of(r.Var) == original }) {
			results.add(s.results.copies[i], original)
		}
	}
	before, first := assignment(results.originals, "=", results.copies), "if "+rest+".Skip() { continue }; "
	// The operand may have been evaluated already, and replaced.
	surround := func(e ast.Expr, text func(string) string) {
		if i := slices.IndexFunc(s.replaced, func(r edit) bool { return r.start == e.Pos() }); i >= 0 {
			s.replaced[i].text = text(s.replaced[i].text)
		} else {
			s.replaced = append(s.replaced, edit{e.Pos(), e.End(), text("(" + s.expr(e) + ")")})
		}
	}
	var body *ast.BlockStmt
	switch loop := s.Stmt.(type) {
	case *ast.ForStmt:
		low := s.Unit.Roots[slices.IndexFunc(s.Unit.Roots, func(r source.Root) bool { return r.Kind == source.Low })]
		if body = loop.Body; low.Var == nil && !slices.ContainsFunc(s.Unit.Roots, func(r source.Root) bool { return r.Kind == source.Start }) {
			surround(low.Expr, func(string) string { return advance(s.low, "") })
			return before
		}
	case *ast.RangeStmt:
		shifted := true
		switch s.Package.Info.TypeOf(loop.X).Underlying().(type) {
		case *types.Basic:
			surround(loop.X, func(x string) string { return advance(x, "-") })
		case *types.Slice:
			surround(loop.X, func(x string) string { return x + "[" + rest + ".Offset:]" })
		default:
			shifted = false
		}
		body = loop.Body
		if key, _ := loop.Key.(*ast.Ident); shifted && (key == nil || key.Name == "_") {
			return before
		} else if shifted {
			name := s.names.of(s.Package.Info.Defs[key])
			first = name + " = " + advance(name, "") + "; "
		}
	}
	s.edits.insert(body.Lbrace+1, first)
	return before
}
