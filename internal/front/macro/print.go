package macro

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/printer"
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/front/syntax"
)

// A replacement prints what a macro returned. The parts that come from the
// user's statement are copied as text, with their positions and directives.
type replacement struct {
	*expander
	stmt     ast.Stmt
	use      annotate.Mark
	original map[ast.Node]bool
	fresh    map[string]string
	pieces   []string   // what each placeholder stands for
	kept     []ast.Node // the parts that were copied
}

// placeholder matches the names that stand for pieces while the tree is printed.
var placeholder = regexp.MustCompile(syntax.Fresh + `\d+`)

func newReplacement(x *expander, stmt ast.Stmt, use annotate.Mark) *replacement {
	r := &replacement{expander: x, stmt: stmt, use: use, original: map[ast.Node]bool{}, fresh: map[string]string{}}
	for n := range ast.Preorder(stmt) {
		r.original[n] = true
	}
	return r
}

// source prints a tree without regard to its positions.
func source(n ast.Node) []byte {
	var b bytes.Buffer
	if err := printer.Fprint(&b, token.NewFileSet(), n); err != nil {
		panic(err)
	}
	return b.Bytes()
}

func (r *replacement) print(tree ast.Stmt) string {
	heir := r.heir(tree)
	var replace syntax.Replacer
	replace = func(n, parent ast.Node, slot reflect.Type) ([]ast.Node, bool) {
		if stmt, ok := n.(ast.Stmt); ok && stmt == heir {
			heir = nil
			return []ast.Node{r.piece(r.inheritance()+r.format(syntax.Copy(stmt, replace)), slot)}, true
		}
		if r.original[n] && (slot == reflect.TypeFor[ast.Expr]() || slot == reflect.TypeFor[ast.Stmt]()) {
			return []ast.Node{r.piece(r.copied(n, parent), slot)}, true
		}
		if id, ok := n.(*ast.Ident); ok && !r.original[n] {
			return []ast.Node{ast.NewIdent(r.name(id, parent))}, true
		}
		return nil, false
	}
	text := r.format(syntax.Copy(tree, replace))
	for _, m := range r.all {
		pos := m.Comment.Pos()
		if r.stmt.Pos() < pos && pos < r.stmt.End() && !slices.ContainsFunc(r.kept, func(n ast.Node) bool { return r.start(n) <= pos && pos < n.End() }) {
			r.errs.Add(pos, fmt.Sprintf("//nu:%s takes apart the statement that //nu:%s marks", r.use.Name, m.Name), "remove one of them")
		}
	}
	return text
}

// heir returns the statement that takes over the label and the other directives: the last outermost loop, or else tree.
func (r *replacement) heir(tree ast.Stmt) ast.Stmt {
	heir := tree
	ast.Inspect(tree, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			if !r.original[n] || n == r.stmt {
				heir = n.(ast.Stmt)
			}
			return false
		}
		return !r.original[n]
	})
	return heir
}

func (r *replacement) inheritance() string {
	var b strings.Builder
	for _, m := range r.marks[r.stmt] {
		if m.Comment != r.use.Comment {
			b.WriteString("\n" + r.mark(m.Comment.Pos()) + m.Comment.Text + "\n")
		}
	}
	for _, l := range r.labels[r.stmt] {
		b.WriteString(r.mark(l.Pos()) + l.Label.Name + ":")
	}
	return b.String()
}

// format prints a tree that has placeholders. New code has the position of the marked statement.
func (r *replacement) format(tree ast.Stmt) string {
	here := r.mark(r.stmt.Pos())
	text := string(source(tree))
	if !strings.Contains(text, "`") {
		text = strings.ReplaceAll(text, "\n", "\n"+here)
	}
	return here + placeholder.ReplaceAllStringFunc(text, func(name string) string {
		i, _ := strconv.Atoi(strings.TrimPrefix(name, syntax.Fresh)) // the pattern has only digits
		return r.pieces[i] + here
	})
}

func (r *replacement) piece(text string, slot reflect.Type) ast.Node {
	id := ast.NewIdent(syntax.Fresh + strconv.Itoa(len(r.pieces)))
	r.pieces = append(r.pieces, text)
	if slot == reflect.TypeFor[ast.Stmt]() {
		return &ast.ExprStmt{X: id}
	}
	return id
}

func (r *replacement) copied(n, parent ast.Node) string {
	r.kept = append(r.kept, n)
	start := n.Pos()
	if n != r.stmt && r.marks[syntax.Unlabelled(n)] != nil {
		return "\n" + r.mark(r.start(n)) + r.text(r.start(n), n.End())
	}
	text := r.mark(start) + r.text(start, n.End())
	switch n.(type) {
	case *ast.BinaryExpr, *ast.UnaryExpr, *ast.StarExpr:
		if _, isOperand := parent.(ast.Expr); isOperand {
			return "(" + text + ")"
		}
	}
	return text
}

// name returns the final spelling of a name that the macro wrote.
func (r *replacement) name(id *ast.Ident, parent ast.Node) string {
	text := freshName.ReplaceAllStringFunc(id.Name, r.settle)
	if strings.HasPrefix(text, "//") { // a directive in a template
		return r.piece("\n"+r.mark(r.use.Comment.Pos())+text+"\n", nil).(*ast.Ident).Name
	}
	if sel, _ := parent.(*ast.SelectorExpr); r.hidden[text] && (sel == nil || sel.Sel != id) {
		r.errs.Add(r.use.Comment.Pos(), fmt.Sprintf("//nu:%s needs Go's own %s, and this file declares another", r.use.Name, text), "rename that one")
	}
	return text
}

// freshName matches what quote.Fresh returns.
var freshName = regexp.MustCompile(`[\pL\pN_]*` + syntax.Fresh + `\d+`)

// settle gives a fresh name a spelling that nothing in the file has.
func (r *replacement) settle(fresh string) string {
	stem, _, _ := strings.Cut(fresh, syntax.Fresh)
	for i := 1; r.fresh[fresh] == ""; i++ {
		if name := stem + "_" + strconv.Itoa(i); !r.names[name] {
			r.fresh[fresh], r.names[name] = name, true
		}
	}
	return r.fresh[fresh]
}
