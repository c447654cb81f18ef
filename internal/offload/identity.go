package offload

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/printer"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/front/source"
)

// identity describes a loop or kernel as the user wrote it: its text and directives, the types and constants that it
// names, and the same for the functions of its package that it calls. Tuning results are kept under a digest of
// this, so it leaves out what may change while they stay good: the position, the layout, and the translator's work.
func identity(pkg *source.Package, root ast.Node) string {
	var b strings.Builder
	seen := map[types.Object]bool{}
	for queue := []ast.Node{root}; len(queue) > 0; queue = queue[1:] {
		_ = printer.Fprint(&b, token.NewFileSet(), queue[0]) // a Builder cannot fail
		ast.Inspect(queue[0], func(n ast.Node) bool {
			if stmt, ok := n.(ast.Stmt); ok && pkg.Directives.Loops[stmt] != nil {
				b.WriteString(spell(pkg.Directives.Loops[stmt]))
			}
			id, _ := n.(*ast.Ident)
			obj := pkg.Info.Uses[id]
			if obj == nil || seen[obj] {
				return true
			}
			seen[obj] = true
			switch obj := obj.(type) {
			case *types.Const:
				fmt.Fprintln(&b, obj.Val().ExactString())
			case *types.Var:
				fmt.Fprintln(&b, types.TypeString(obj.Type().Underlying(), (*types.Package).Name))
			case *types.Func:
				if body := bodyOf(pkg, obj); body != nil {
					queue = append(queue, body)
				}
			}
			return true
		})
	}
	return strings.Join(strings.Fields(b.String()), " ")
}

// bodyOf returns the body of a function that a package declares, or nil.
func bodyOf(pkg *source.Package, fn *types.Func) *ast.BlockStmt {
	for _, file := range pkg.Files {
		i, found := slices.BinarySearchFunc(file.Decls, fn.Pos(), func(d ast.Decl, pos token.Pos) int { return cmp.Compare(d.End(), pos) })
		if found || i == len(file.Decls) || fn.Pkg() != pkg.Types {
			continue
		}
		if decl, ok := file.Decls[i].(*ast.FuncDecl); ok && decl.Name.Pos() == fn.Pos() {
			return decl.Body
		}
	}
	return nil
}

// spell returns a loop's directives without their positions. One that is absent adds nothing, so that new ones leave old digests alone.
func spell(l *annotate.Loop) string {
	var words []any
	add := func(present bool, word any) {
		if present {
			words = append(words, word)
		}
	}
	if w := l.Work; w != nil {
		add(true, w.N)
		add(w.FMA, "fma")
		add(w.FastMath, "fastmath")
	}
	add(l.Inline.IsValid(), "inline")
	for i, sizes := range []*annotate.Sizes{l.Dmine, l.Unroll, l.Tile} {
		if sizes != nil {
			words = append(words, i, sizes.N)
		}
	}
	for i, names := range []*annotate.Names{l.Permute, l.Pack} {
		if names != nil {
			words = append(words, i, names.Names)
		}
	}
	for _, s := range l.Schedules {
		words = append(words, s.Text)
	}
	return fmt.Sprintln(words...)
}

// digest returns the ID of one instance, counted from 1, of what has an identity in a function.
func digest(function, identity string, instance int) string {
	sum := sha256.Sum256(fmt.Appendln(nil, function, instance, identity))
	return fmt.Sprintf("%x", sum[:12])
}
