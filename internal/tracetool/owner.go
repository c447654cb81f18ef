package tracetool

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// The runtime knows an array by the name that a loop has for it, which is often
// a helper's parameter. This file follows that name up the recorded calls, through
// the user's source, to the variable that owns the array.

// A variable is an expression, and where the identifier that it starts with is declared.
type variable struct{ name, pos string }

// sources holds the Go files that the trace names, or nil for those that are not at hand.
type sources map[string]*source

type source struct {
	name  string
	lines []string

	// parse sets these.
	file  *token.File
	tree  *ast.File
	scope *types.Scope
}

// at returns the file and the line of a position, or nil.
func (all sources) at(pos string) (*source, int) {
	name, number, _ := strings.Cut(pos, ".go:")
	name += ".go"
	if _, known := all[name]; !known {
		all[name] = readSource(name)
	}
	if line, err := strconv.Atoi(number); err == nil && all[name] != nil && line >= 1 && line <= len(all[name].lines) {
		return all[name], line
	}
	return nil, 0
}

func readSource(name string) *source {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || !filepath.IsAbs(name) {
		return nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil
	}
	return &source{name: name, lines: strings.Split(strings.ReplaceAll(string(text), "\r", ""), "\n")}
}

// parse reports whether the file has a tree with the given line.
func (s *source) parse(line int) bool {
	if s.file == nil {
		// Scopes are right even where types are not, and the file alone has errors: all its imports, for a start.
		files := token.NewFileSet()
		s.tree, _ = parser.ParseFile(files, s.name, strings.Join(s.lines, "\n"), parser.SkipObjectResolution)
		pkg, _ := (&types.Config{Error: func(error) {}}).Check("", files, []*ast.File{s.tree}, nil)
		s.file, s.scope = files.File(s.tree.FileStart), pkg.Scope()
	}
	return line <= s.file.LineCount()
}

// leading splits an expression around its first identifier.
var leading = regexp.MustCompile(`^[*(]*([\pL_][\pL\pN_]*)\)*(.*)$`)

// owner follows a name that is used at callers[0]. It goes as far as the source allows.
func (all sources) owner(name string, callers []string) variable {
	v := variable{name: name}
	for ; len(callers) > 0; callers = callers[1:] {
		s, line := all.at(callers[0])
		if s == nil || !s.parse(line) {
			break
		}
		if v.pos == "" {
			v.name = cmp.Or(s.uploaded(line), v.name)
		}
		parts := leading.FindStringSubmatch(v.name)
		if parts == nil {
			break
		}
		declared := s.declaration(parts[1], line)
		if !declared.IsValid() {
			break
		}
		v.pos = fmt.Sprint(s.name, ":", s.file.Line(declared))
		p, ok := s.parameterAt(declared)
		if !ok || len(callers) == 1 {
			break
		}
		caller, line := all.at(callers[1])
		if caller == nil || !caller.parse(line) {
			break
		}
		arg := caller.argument(p, line)
		if arg == nil {
			break
		}
		if v.pos, arg = callers[1], whole(arg); arg == nil {
			break // It is made in the call, so the parameter's name is the only one.
		}
		v.name = types.ExprString(arg) + parts[2]
	}
	return v
}

// declaration returns where the variable that a name means at the start of a line is declared.
func (s *source) declaration(name string, line int) token.Pos {
	// The line's end serves a function that is all on one line, but may be past a block that the line closes.
	start := s.file.LineStart(line)
	for _, at := range []token.Pos{start, start + token.Pos(max(len(s.lines[line-1])-2, 0))} {
		if scope := s.scope.Innermost(at); scope != nil {
			if _, object := scope.LookupParent(name, at); object != nil {
				if v, ok := object.(*types.Var); ok {
					return v.Pos()
				}
			}
		}
	}
	return token.NoPos
}

// A parameter is the one of its function's at index, or the receiver if that is -1.
type parameter struct {
	function     string // empty for a literal
	index, count int
}

func (s *source) parameterAt(declared token.Pos) (p parameter, found bool) {
	for n := range ast.Preorder(s.tree) {
		var name string
		var signature *ast.FuncType
		switch f := n.(type) {
		case *ast.FuncDecl:
			name, signature = f.Name.Name, f.Type
			if f.Recv != nil && f.Recv.Pos() <= declared && declared < f.Recv.End() {
				return parameter{name, -1, signature.Params.NumFields()}, true
			}
		case *ast.FuncLit:
			signature = f.Type
		default:
			continue
		}
		index := 0
		for _, field := range signature.Params.List {
			_, variadic := field.Type.(*ast.Ellipsis)
			for _, id := range field.Names {
				if id.Pos() == declared && !variadic {
					return parameter{name, index, signature.Params.NumFields()}, true
				}
				index++
			}
		}
	}
	return p, false
}

// calls returns the calls whose parenthesis opens on a line, which is the line that a stack gives.
func (s *source) calls(line int) (all []*ast.CallExpr) {
	for n := range ast.Preorder(s.tree) {
		if call, ok := n.(*ast.CallExpr); ok && s.file.Line(call.Lparen) == line {
			all = append(all, call)
		}
	}
	return all
}

// callee returns the name by which a call's function is called, and what it is selected from.
func callee(e ast.Expr) (name string, from ast.Expr) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name, nil
	case *ast.SelectorExpr:
		return e.Sel.Name, e.X
	case *ast.IndexExpr:
		return callee(e.X)
	case *ast.IndexListExpr:
		return callee(e.X)
	}
	return "", nil
}

// argument returns what a line passes for p, or nil if the line leaves a doubt.
func (s *source) argument(p parameter, line int) ast.Expr {
	var named, others []ast.Expr
	for _, call := range s.calls(line) {
		name, arg := callee(call.Fun)
		if len(call.Args) != p.count {
			continue
		}
		if p.index >= 0 {
			arg = call.Args[p.index]
		}
		if name == p.function {
			named = append(named, arg)
		} else if p.index >= 0 && s.callsValue(call, line) {
			others = append(others, arg)
		}
	}
	if named == nil {
		named = others
	}
	if len(named) != 1 {
		return nil
	}
	return named[0]
}

// callsValue reports whether a call goes through a variable, and so may be of any function.
func (s *source) callsValue(call *ast.CallExpr, line int) bool {
	parts := leading.FindStringSubmatch(types.ExprString(call.Fun))
	return parts != nil && s.declaration(parts[1], line).IsValid()
}

// uploaded returns the array whose Upload a line calls. No loop has named it yet.
func (s *source) uploaded(line int) string {
	for _, call := range s.calls(line) {
		if name, from := callee(call.Fun); name == "Upload" && whole(from) != nil {
			return types.ExprString(from)
		}
	}
	return ""
}

// whole returns the variable that an argument is, is part of, or points to; or nil.
func whole(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.SliceExpr:
		return whole(e.X)
	case *ast.UnaryExpr:
		return whole(e.X)
	case *ast.StarExpr:
		return whole(e.X)
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr:
		return e
	}
	return nil
}
