package load

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"sync"

	"github.com/nugo-gpu/nugo/internal/build/gocmd"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/source"
)

// Hooks are the stages that run while a marked package is loaded.
type Hooks struct {
	// Expand replaces the macros in a file. It may be nil.
	Expand func(fset *token.FileSet, name string, src []byte) ([]byte, diag.List)
	// Declare returns a Go file that declares the launchers of kernels.
	Declare func(pkg *types.Package, kernels []*types.Func) ([]byte, diag.List)
}

// A Package is one of the user's packages that may hold directives.
type Package struct {
	*source.Package
	// Program gives the packages that this one can reach.
	Program source.Program
	Listed  *gocmd.Package
	// Text is the source that each of Files was parsed from.
	Text map[*ast.File][]byte
	// Errors are the mistakes in syntax, types and directives.
	Errors diag.List
	// Broken says that the package, or one that it imports, does not type-check.
	Broken bool
}

// A program is the packages of a listing.
type program struct {
	*Listing
	fset  *token.FileSet
	hooks Hooks
	byID  map[string]*gocmd.Package

	// A package is checked from source at the start if its export data would be
	// wrong or wasted: it is marked, or a test's variant, or imports such a package.
	eager   map[string]*Package
	exports map[string]string // the files with export data of all other packages
	lazy    map[string]func() (*source.Package, error)
	// importer reads export data for all eager packages, so that they agree on its types.
	importer types.Importer
}

// Check type-checks the marked packages. Of a package's variants it returns
// only the one with the most files. The errors are those in the packages between them.
func (l *Listing) Check(fset *token.FileSet, hooks Hooks) ([]*Package, diag.List, error) {
	p := &program{
		Listing: l, fset: fset, hooks: hooks,
		byID:    map[string]*gocmd.Package{},
		eager:   map[string]*Package{},
		exports: map[string]string{},
		lazy:    map[string]func() (*source.Package, error){},
	}
	for _, listed := range l.Packages {
		p.byID[listed.ImportPath] = listed
		p.lazy[listed.ImportPath] = sync.OnceValues(func() (*source.Package, error) { return p.dependency(listed) })
	}
	roots := p.roots(p.Marked)
	eager, err := p.prepare(p.closure(roots...))
	if err != nil {
		return nil, nil, err
	}

	var between diag.List
	p.importer = p.compiled()
	for _, listed := range eager {
		pkg, err := p.check(listed, p.importer)
		if err != nil {
			return nil, nil, err
		}
		p.eager[listed.ImportPath] = pkg
		if !l.Marked(listed) && pkg.Broken {
			between = append(between, pkg.Errors...)
		}
	}
	return p.viewed(roots), between, nil
}

// viewed returns packages that have been checked, each with its view of the program.
func (p *program) viewed(roots []*gocmd.Package) (pkgs []*Package) {
	for _, listed := range roots {
		pkg, v := p.eager[listed.ImportPath], &view{p, map[string]string{}}
		for _, dep := range p.closure(listed) {
			v.ids[dep.Path()] = dep.ImportPath
		}
		pkg.Program = v
		pkgs = append(pkgs, pkg)
	}
	return pkgs
}

// Callers returns the user's packages that are marked or import one that is, a variant of each.
// It leaves out those with mistakes, which the go command will report. p is any package from Check.
func (p *Package) Callers() ([]*Package, error) { return p.Program.(*view).callers() }

func (p *program) callers() ([]*Package, error) {
	reaches, broken := map[string]bool{}, map[string]bool{}
	for _, listed := range p.Packages {
		reaches[listed.ImportPath] = p.Marked(listed) || slices.ContainsFunc(listed.Imports, func(id string) bool { return reaches[id] })
		broken[listed.ImportPath] = listed.Err() != nil || slices.ContainsFunc(listed.Imports, func(id string) bool { return broken[id] })
	}
	roots := p.roots(func(listed *gocmd.Package) bool {
		return Editable(listed) && reaches[listed.ImportPath] && !broken[listed.ImportPath]
	})
	if slices.ContainsFunc(roots, func(listed *gocmd.Package) bool { return p.eager[listed.ImportPath] == nil }) {
		eager, err := p.prepare(p.closure(roots...))
		if err != nil {
			return nil, err
		}
		for _, listed := range eager {
			if p.eager[listed.ImportPath] == nil {
				if p.eager[listed.ImportPath], err = p.check(listed, p.importer); err != nil {
					return nil, err
				}
			}
		}
	}
	return slices.DeleteFunc(p.viewed(roots), func(pkg *Package) bool { return pkg.Broken }), nil
}

// roots returns the wanted packages: of each one's variants, that with the most files.
func (p *program) roots(wanted func(*gocmd.Package) bool) []*gocmd.Package {
	best := map[[2]string]*gocmd.Package{}
	for _, listed := range p.Packages {
		key := [2]string{listed.Dir, listed.Name}
		if other := best[key]; wanted(listed) && (other == nil || len(files(listed)) > len(files(other))) {
			best[key] = listed
		}
	}
	return slices.SortedFunc(maps.Values(best), func(a, b *gocmd.Package) int { return cmp.Compare(a.ImportPath, b.ImportPath) })
}

// closure returns roots and all that they import, each after its imports.
func (p *program) closure(roots ...*gocmd.Package) []*gocmd.Package {
	var order []*gocmd.Package
	seen := map[*gocmd.Package]bool{nil: true}
	var visit func(*gocmd.Package)
	visit = func(listed *gocmd.Package) {
		if !seen[listed] {
			seen[listed] = true
			for _, id := range listed.Imports {
				visit(p.byID[id])
			}
			order = append(order, listed)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

// prepare returns those of pkgs that must be checked from source, and has the rest compiled.
func (p *program) prepare(pkgs []*gocmd.Package) (eager []*gocmd.Package, err error) {
	var compiled []string
	isEager := map[string]bool{}
	for _, listed := range pkgs {
		if err := listed.Err(); err != nil {
			return nil, err
		}
		if p.Marked(listed) || listed.ForTest != "" || slices.ContainsFunc(listed.Imports, func(id string) bool { return isEager[id] }) {
			isEager[listed.ImportPath], eager = true, append(eager, listed)
			compiled = append(compiled, slices.DeleteFunc(slices.Clone(listed.Imports), func(id string) bool { return isEager[id] || id == "C" })...)
		}
	}
	if len(compiled) == 0 {
		return eager, nil
	}
	slices.Sort(compiled)
	built, err := p.g.List(slices.Compact(compiled), "-deps", "-export")
	errs := []error{err}
	for _, listed := range built {
		p.exports[listed.ImportPath] = listed.Export
		errs = append(errs, listed.Err())
	}
	return eager, errors.Join(errs...)
}

// dependency checks a package that marked code calls. It reads export data
// afresh, since reading completes packages that other goroutines may be looking at.
func (p *program) dependency(listed *gocmd.Package) (*source.Package, error) {
	pkg, err := p.check(listed, p.compiled())
	if err != nil {
		return nil, err
	}
	if pkg.Broken {
		return nil, fmt.Errorf("%s: %s", p.fset.Position(pkg.Errors[0].Pos), pkg.Errors[0].Cause)
	}
	return pkg.Package, nil
}

// A view is the program as one package sees it: a path names one variant.
type view struct {
	*program
	ids map[string]string
}

func (v *view) FileSet() *token.FileSet { return v.fset }

func (v *view) Package(path string) (*source.Package, error) {
	id, ok := v.ids[path]
	if !ok {
		return nil, fmt.Errorf("package %s is not imported", path)
	}
	if pkg := v.eager[id]; pkg != nil {
		return pkg.Package, nil
	}
	return v.lazy[id]()
}
