package difftest

import (
	"cmp"
	"errors"
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

var (
	blankUse = regexp.MustCompile(`(?m)^\s*_ = \w+\n`)
	emptyRow = regexp.MustCompile(`\n\n+`)
)

// An edit replaces the bytes from start to end.
type edit struct {
	start, end int
	text       string
}

func apply(source string, edits ...edit) string {
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(b.start, a.start) })
	for _, e := range edits {
		source = source[:e.start] + e.text + source[e.end:]
	}
	return source
}

// repair type-checks a loop's file, mends its unused variables, labels and imports, and formats it.
// So neither the generator nor the shrinker has to track uses.
func repair(source string) (string, error) {
	source = emptyRow.ReplaceAllString(blankUse.ReplaceAllString(source, ""), "\n")
	pkg, errs := Loop{"loop", source}.checked()
	unused := map[token.Pos]bool{}
	errs = slices.DeleteFunc(errs, func(err error) bool {
		e, ok := err.(types.Error)
		unused[e.Pos] = ok && strings.Contains(e.Msg, "and not used")
		return unused[e.Pos]
	})
	if len(errs) > 0 {
		return "", errors.Join(errs...)
	}

	var edits []edit
	file := pkg.Files[0]
	offset := func(pos token.Pos) int { return int(pos - file.FileStart) }
	use := func(at token.Pos, names ...ast.Expr) {
		for _, name := range names {
			if id, ok := name.(*ast.Ident); ok && unused[id.Pos()] {
				edits = append(edits, edit{offset(at), offset(at), "\n_ = " + id.Name})
			}
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			use(n.End(), n.Lhs...)
		case *ast.ValueSpec:
			use(n.End(), n.Names[0])
		case *ast.RangeStmt:
			if n.Value != nil && unused[n.Value.Pos()] {
				edits = append(edits, edit{offset(n.Key.End()), offset(n.Value.End()), ""})
			}
			use(n.Body.Lbrace+1, n.Key)
		case *ast.LabeledStmt:
			if unused[n.Pos()] {
				edits = append(edits, edit{offset(n.Pos()), offset(n.Stmt.Pos()), ""})
			}
		case *ast.ImportSpec:
			if unused[n.Pos()] {
				edits = append(edits, edit{offset(n.Pos()), offset(n.End()), ""})
			}
		}
		return true
	})
	formatted, err := format.Source([]byte(apply(source, edits...)))
	return string(formatted), err
}
