package host

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// filePrefix starts the package-level names of one file. It depends on the
// file's name alone, since files for other platforms are generated separately.
func filePrefix(base string) string {
	stem := strings.TrimSuffix(base, ".go")
	clean := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' {
			return r
		}
		return -1
	}, stem)
	if clean != stem || strings.HasSuffix(stem, "_k") {
		return fmt.Sprintf("nu_%s%08x", clean, crc32.ChecksumIEEE([]byte(base)))
	}
	return "nu_" + stem
}

// names hands out names that hide nothing that a file uses.
type names struct {
	pkg     *types.Package
	uses    map[string][]*ast.Ident
	renamed map[token.Pos]string // by the position of the declaration
}

func newNames(file *ast.File, pkg *types.Package) names {
	n := names{pkg, map[string][]*ast.Ident{}, map[token.Pos]string{}}
	ast.Inspect(file, func(node ast.Node) bool {
		if id, ok := node.(*ast.Ident); ok {
			n.uses[id.Name] = append(n.uses[id.Name], id)
		}
		return true
	})
	return n
}

// fresh returns a name made from word that is not in the file, its package or taken, and adds it to taken.
func (n names) fresh(word string, taken map[string]bool) string {
	name := "nu_" + word
	for i := 2; taken[name] || n.uses[name] != nil || n.pkg.Scope().Lookup(name) != nil; i++ {
		name = "nu_" + word + strconv.Itoa(i)
	}
	if taken != nil {
		taken[name] = true
	}
	return name
}

// of returns the name that a local object has in the output.
func (n names) of(obj types.Object) string {
	if name, ok := n.renamed[obj.Pos()]; ok {
		return name
	}
	return obj.Name()
}

func (f *File) lookup(name string, pos token.Pos) types.Object {
	_, obj := f.Package.Info.Scopes[f.Syntax].Innermost(pos).LookupParent(name, pos)
	return obj
}

func (f *File) isLocal(obj types.Object) bool {
	scope := obj.Parent()
	return obj.Pkg() == f.Package.Types && scope != nil && scope != f.Package.Types.Scope() && scope != f.Package.Info.Scopes[f.Syntax]
}

// reveal makes obj nameable at pos, by renaming it if another declaration hides it there.
func (w *writer) reveal(obj types.Object, pos token.Pos) {
	switch {
	case w.lookup(obj.Name(), pos) == obj:
	case w.isLocal(obj) && obj.Parent().Contains(pos) && obj.Pos() < pos:
		w.rename(obj)
	default:
		w.errs.Add(pos, fmt.Sprintf("this loop uses the %s declared on line %d, which is not in scope here", obj.Name(), w.Fset.Position(obj.Pos()).Line),
			"declare it in a block around the loop")
	}
}

// revealPredeclared renames the locals that hide a predeclared name at pos.
func (w *writer) revealPredeclared(name string, pos token.Pos) {
	for scope := w.Package.Info.Scopes[w.Syntax].Innermost(pos); scope != types.Universe; scope = scope.Parent() {
		if obj := scope.Lookup(name); obj != nil && w.isLocal(obj) {
			w.rename(obj)
		}
	}
}

func (w *writer) rename(obj types.Object) {
	if _, done := w.names.renamed[obj.Pos()]; done {
		return
	}
	name := w.names.fresh(fmt.Sprintf("hidden%d_%s", len(w.names.renamed)+1, obj.Name()), nil)
	w.names.renamed[obj.Pos()] = name
	// Positions, not objects: a type switch declares one object for each clause.
	for _, id := range w.names.uses[obj.Name()] {
		if used := w.Package.Info.Uses[id]; id.Pos() == obj.Pos() || used != nil && used.Pos() == obj.Pos() {
			w.edits.replace(id, name)
		}
	}
}

// renamed returns an expression from a directive at pos, with the names that its variables have in the output.
func (w *writer) renamed(expr string, pos token.Pos) string {
	list := slices.Collect(tokens([]byte(expr)))
	for i, t := range slices.Backward(list) {
		if obj := w.lookup(t.text, pos); t.kind == token.IDENT && obj != nil && (i == 0 || list[i-1].kind != token.PERIOD) {
			expr = expr[:t.offset] + w.names.of(obj) + expr[t.offset+len(t.text):]
		}
	}
	return expr
}

// checkPredeclared refuses a package that redeclares a predeclared name which generated code needs.
func (w *writer) checkPredeclared(code string) {
	file := w.Package.Info.Scopes[w.Syntax]
	var hiding []types.Object
	for _, name := range types.Universe.Names() {
		if _, obj := file.LookupParent(name, token.NoPos); obj.Parent() != types.Universe {
			hiding = append(hiding, obj)
		}
	}
	if hiding == nil {
		return
	}
	used, previous := map[string]bool{}, token.ILLEGAL
	for t := range tokens([]byte(code)) {
		if t.kind == token.IDENT && previous != token.PERIOD {
			used[t.text] = true
		}
		previous = t.kind
	}
	for _, obj := range hiding {
		if used[obj.Name()] {
			w.errs.Add(obj.Pos(), fmt.Sprintf("this hides Go's own %s, which the launch code for this package needs", obj.Name()), "rename it")
		}
	}
}
