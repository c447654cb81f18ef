package load

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/types"
	"go/version"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/build/genfile"
	"github.com/nugo-gpu/nugo/internal/build/gocmd"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/source"
)

// check parses and type-checks a package. compiled imports those that are not checked from source.
func (p *program) check(listed *gocmd.Package, compiled types.Importer) (*Package, error) {
	pkg := &Package{Package: &source.Package{Directives: &annotate.Set{}, Standard: listed.Standard, Folder: folder(listed)}, Listed: listed, Text: map[*ast.File][]byte{}}
	for _, name := range files(listed) {
		if err := p.parse(pkg, name); err != nil {
			return nil, err
		}
	}
	pkg.Broken = len(pkg.Errors) > 0 || slices.ContainsFunc(listed.Imports, func(id string) bool { return p.eager[id] != nil && p.eager[id].Broken })
	if pkg.Broken {
		return pkg, nil
	}

	conf := types.Config{Importer: &imports{p, listed, compiled}, Sizes: types.SizesFor("gc", p.g.Env.GOARCH)}
	if m := listed.Module; m != nil {
		conf.GoVersion = "go" + cmp.Or(m.GoVersion, "1.16") // the go command's reading of no go line
	}
	all := slices.Clone(pkg.Files)
	if len(listed.CgoFiles) > 0 {
		declarations, err := p.cgo(listed, &conf)
		if err != nil {
			return nil, err
		}
		all = append(all, declarations...)
	}
	if p.Marked(listed) {
		all = append(all, p.launchers(pkg, conf, all)...)
	}

	pkg.Info = &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Instances:    map[*ast.Ident]types.Instance{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Scopes:       map[ast.Node]*types.Scope{},
		FileVersions: map[*ast.File]string{},
	}
	conf.Error = func(err error) {
		e, _ := errors.AsType[types.Error](err)
		pkg.Errors.Add(e.Pos, e.Msg, p.reinstall())
	}
	pkg.Types, _ = conf.Check(listed.Path(), p.fset, all, pkg.Info) // conf.Error has them all
	if pkg.Broken = len(pkg.Errors) > 0; !pkg.Broken {
		pkg.Directives, pkg.Errors = annotate.Parse(p.fset, pkg.Types, pkg.Files, p.query.Macros...)
	}
	return pkg, nil
}

// reinstall returns the remedy for an error in Go that may be right for the go command, which is newer than nugo.
func (p *program) reinstall() string {
	language := func(v string) string { return version.Lang(strings.Fields(v + " ?")[0]) }
	if own := language(runtime.Version()); own != "" && version.Compare(own, language(p.g.Env.GOVERSION)) < 0 {
		return fmt.Sprintf("if go build accepts this, install nugo again with %s: it was built by %s", p.g.Env.GOVERSION, runtime.Version())
	}
	return ""
}

func (p *program) parse(pkg *Package, name string) error {
	src, err := p.g.ReadFile(name)
	if err != nil {
		return err
	}
	if original := genfile.Source(name); genfile.Generated(src) && genfile.Twin(original) == name {
		// Marked code that calls into a library wants its loops, not their launches.
		if text, err := os.ReadFile(original); err == nil {
			name, src = original, text
		}
	}
	if p.marked[name] && p.hooks.Expand != nil {
		var errs diag.List
		if src, errs = p.hooks.Expand(p.fset, name, src); len(errs) > 0 {
			pkg.Errors = append(pkg.Errors, errs...)
			return nil
		}
	}
	file, err := parser.ParseFile(p.fset, name, src, parser.ParseComments|parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		pkg.Errors.Add(p.fset.File(file.FileStart).Pos(list[0].Pos.Offset), "syntax error: "+list[0].Msg, p.reinstall())
	}
	pkg.Files, pkg.Text[file] = append(pkg.Files, file), src
	return nil
}

// launchers declares the launchers that the package may call. Their types come from a first check without bodies.
func (p *program) launchers(pkg *Package, conf types.Config, all []*ast.File) []*ast.File {
	var decls []*ast.FuncDecl
	for _, file := range pkg.Files {
		for _, m := range annotate.Marks(p.fset, file) {
			if decl, ok := m.Target.(*ast.FuncDecl); ok && m.Name == "kernel" && !slices.Contains(decls, decl) {
				decls = append(decls, decl)
			}
		}
	}
	if decls == nil {
		return nil
	}
	conf.IgnoreFuncBodies, conf.Error = true, func(error) {}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}}
	signatures, _ := conf.Check(pkg.Listed.Path(), p.fset, all, info) // the full check repeats what is wrong
	var kernels []*types.Func
	for _, decl := range decls {
		if fn, ok := info.Defs[decl.Name].(*types.Func); ok {
			kernels = append(kernels, fn)
		}
	}
	src, errs := p.hooks.Declare(signatures, kernels)
	pkg.Errors = append(pkg.Errors, errs...)
	file, err := parser.ParseFile(p.fset, filepath.Join(pkg.Listed.Dir, "launchers"), src, parser.SkipObjectResolution)
	if err != nil {
		return nil // a parameter's type is wrong, as the full check will say
	}
	return []*ast.File{file}
}

// cgo returns the declarations that cgo writes for a package, and makes conf resolve C.x to them.
func (p *program) cgo(listed *gocmd.Package, conf *types.Config) ([]*ast.File, error) {
	// go/types has no exported way to check cgo files as written; gopls sets this field too.
	usesCgo := reflect.ValueOf(conf).Elem().FieldByName("go115UsesCgo")
	if !usesCgo.IsValid() {
		conf.FakeImportC = true
		return nil, nil
	}
	*(*bool)(usesCgo.Addr().UnsafePointer()) = true

	patterns := []string{listed.Path()}
	if listed.Path() == "command-line-arguments" {
		patterns = p.query.Patterns
	}
	compiled, err := p.g.List(patterns, "-compiled")
	if err != nil {
		return nil, err
	}
	for _, name := range compiled[0].CompiledGoFiles {
		if filepath.IsAbs(name) { // the first one from the build cache is _cgo_gotypes.go
			file, err := parser.ParseFile(p.fset, name, nil, parser.SkipObjectResolution)
			return []*ast.File{file}, err
		}
	}
	return nil, errors.Join(fmt.Errorf("cgo failed on %s", listed.Path()), compiled[0].Err())
}

// folder returns a package's import path, less that of its module if that may be in a directory of any name.
func folder(listed *gocmd.Package) string {
	m := listed.Module
	if listed.Standard || m != nil && !m.Main && m.Replace == nil {
		return listed.Path()
	} else if m == nil || m.Dir == "" {
		return ""
	}
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(listed.Dir, m.Dir)), "/")
}
