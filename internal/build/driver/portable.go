package driver

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/nugo-gpu/nugo/codegen/host"
	"github.com/nugo-gpu/nugo/internal/build/genfile"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/load"
	"github.com/nugo-gpu/nugo/internal/front/source"
)

// checkPortable refuses marked code that uses something which the user declares
// differently for another platform or build tag. A generated file serves those
// builds too, and would bring them this build's constant or function.
func (r *Result) checkPortable() error {
	c := &portability{Result: r, others: r.otherBuilds()}
	for _, c.file = range r.Files {
		c.seen, c.onHost = map[types.Object]bool{}, map[ast.Node]bool{}
		for _, loop := range c.file.Loops {
			for _, root := range loop.Unit.Roots {
				c.onHost[root.Expr] = root.Expr != nil && c.file.Package.Info.Types[root.Expr].Value == nil
			}
			c.marked(loop.Stmt)
		}
		for _, kernel := range c.file.Kernels {
			c.marked(kernel.Decl)
		}
	}
	return r.refusal(c.errs)
}

type portability struct {
	*Result
	// others has an entry for each of the user's packages, by path. It gives,
	// by name, a file that declares the name and is left out of this build.
	others map[string]map[string]string
	file   *host.File
	seen   map[types.Object]bool
	onHost map[ast.Node]bool // the parts of headers that launch code evaluates
	errs   diag.List
}

func (r *Result) otherBuilds() map[string]map[string]string {
	others := map[string]map[string]string{}
	for _, p := range r.Listing.Packages {
		if !load.Editable(p) || others[p.Path()] != nil {
			continue
		}
		others[p.Path()] = map[string]string{}
		for _, base := range p.IgnoredGoFiles {
			src, _ := r.cfg.Go.ReadFile(filepath.Join(p.Dir, base)) // a file that cannot be read is in no build
			x, untranslated := genfile.Original(genfile.Constraint(src))
			if untranslated || x != nil && x.String() == "ignore" || strings.HasSuffix(base, "_test.go") {
				continue
			}
			if file, err := parser.ParseFile(token.NewFileSet(), base, src, parser.SkipObjectResolution); err == nil {
				for _, name := range declaredNames(file.Decls...) {
					others[p.Path()][name] = base
				}
			}
		}
	}
	return others
}

// declaredNames returns the names of top-level declarations, with a method's as source.FuncKey has it.
func declaredNames(decls ...ast.Decl) (names []string) {
	for _, decl := range decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			name := decl.Name.Name
			if decl.Recv.NumFields() > 0 {
				receiver, _, _ := strings.Cut(strings.Trim(types.ExprString(decl.Recv.List[0].Type), "(*)"), "[")
				name = receiver + "." + name
			}
			names = append(names, name)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					names = append(names, spec.Name.Name)
				case *ast.ValueSpec:
					for _, id := range spec.Names {
						names = append(names, id.Name)
					}
				}
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "_" || name == "init" })
}

// marked checks a loop or kernel, unless the other builds have their own version of the function too.
func (c *portability) marked(n ast.Node) {
	path, _ := astutil.PathEnclosingInterval(c.file.Syntax, n.Pos(), n.End())
	others := c.others[c.file.Package.Types.Path()]
	if !slices.ContainsFunc(declaredNames(path[len(path)-2].(ast.Decl)), func(name string) bool { return others[name] != "" }) {
		c.visit(c.file.Package, n)
	}
}

// visit checks what n names, and what their declarations name in turn.
func (c *portability) visit(pkg *source.Package, n ast.Node) {
	ast.Inspect(n, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			c.use(pkg, id)
		}
		return !c.onHost[n]
	})
}

func (c *portability) use(pkg *source.Package, id *ast.Ident) {
	obj := pkg.Info.Uses[id]
	if !isTranslated(obj) || c.seen[obj] {
		return
	}
	c.seen[obj] = true
	key, others := topLevelName(obj), c.others[obj.Pkg().Path()]
	switch {
	case obj.Pkg().Path() == "runtime" && (key == "GOOS" || key == "GOARCH"):
		c.refuse(id, "runtime."+key+" depends on the platform")
	case others[key] != "" && c.Fset.PositionFor(obj.Pos(), false).Filename != c.file.Name():
		c.refuse(id, fmt.Sprintf("%s has another %s", others[key], key))
	case others != nil:
		if owner, decl := c.declaration(pkg, obj, key); decl != nil {
			c.visit(owner, decl)
		}
	}
}

func (c *portability) refuse(id *ast.Ident, why string) {
	c.errs.Add(id.Pos(), why+", and a generated file would keep this one for every build",
		"pass its value in a variable, or give each build its own version of the marked function")
}

// isTranslated reports whether obj becomes part of the device's code, and is not read at launch.
func isTranslated(obj types.Object) bool {
	switch obj := obj.(type) {
	case *types.Const, *types.Func, *types.TypeName:
		return obj.Pkg() != nil
	case *types.Var:
		_, isFunc := obj.Type().Underlying().(*types.Signature)
		return isFunc
	}
	return false
}

// topLevelName returns the name by which declaredNames knows obj, or "" for a local.
func topLevelName(obj types.Object) string {
	if fn, ok := obj.(*types.Func); ok {
		return source.FuncKey(fn)
	}
	if obj.Parent() == obj.Pkg().Scope() {
		return obj.Name()
	}
	return ""
}

// declaration returns the syntax that gives obj its meaning, or nil.
func (c *portability) declaration(pkg *source.Package, obj types.Object, key string) (*source.Package, ast.Node) {
	if obj.Pkg() != pkg.Types {
		var err error
		if pkg, err = c.programs[c.file].Package(obj.Pkg().Path()); err != nil {
			return nil, nil // then translation had no need of it
		}
	}
	if decl := pkg.Facts().Funcs[key]; decl != nil {
		return pkg, decl
	}
	if own := pkg.Types.Scope().Lookup(key); own != nil {
		obj = own // export data has no usable positions
	}
	i := slices.IndexFunc(pkg.Files, func(f *ast.File) bool { return f.FileStart <= obj.Pos() && obj.Pos() < f.FileEnd })
	if i < 0 {
		return nil, nil
	}
	path, _ := astutil.PathEnclosingInterval(pkg.Files[i], obj.Pos(), obj.Pos()+1)
	switch decl := path[1].(type) {
	case *ast.AssignStmt:
		return pkg, decl
	case *ast.ValueSpec:
		if decl.Values == nil {
			return pkg, path[2] // a constant repeats an earlier line of its group
		}
		return pkg, decl
	case *ast.TypeSpec:
		if _, isStruct := decl.Type.(*ast.StructType); !isStruct { // a loop uses only some fields, which the launch finds by name
			return pkg, decl
		}
	}
	return nil, nil
}
