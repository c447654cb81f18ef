package driver

import (
	"errors"
	"go/token"

	"github.com/nugo-gpu/nugo/codegen/host"
	"github.com/nugo-gpu/nugo/internal/build/gocmd"
	"github.com/nugo-gpu/nugo/internal/front/load"
	"github.com/nugo-gpu/nugo/internal/front/source"
)

// Load type-checks the packages with directives among those that patterns name
// in dir, for tests of the later stages. Mistakes in syntax, types and directives are in the error.
func Load(dir string, patterns ...string) (source.Program, []*source.Package, error) {
	g, err := gocmd.New(dir, nil)
	if err != nil {
		return nil, nil, err
	}
	listing, err := load.List(g, load.Query{Patterns: patterns})
	if err != nil {
		return nil, nil, err
	}
	fset := token.NewFileSet()
	loaded, errs, err := listing.Check(fset, load.Hooks{Declare: host.Declare})
	if err := errors.Join(listing.Err(), err); err != nil {
		return nil, nil, err
	}
	all := union{fset: fset}
	var pkgs []*source.Package
	for _, pkg := range loaded {
		all.programs, errs = append(all.programs, pkg.Program), append(errs, pkg.Errors...)
		if !pkg.Listed.DepOnly {
			pkgs = append(pkgs, pkg.Package)
		}
	}
	return all, pkgs, refusal(g.Dir, fset, errs)
}

// A union is the programs of several packages, none of them a test's variant.
type union struct {
	fset     *token.FileSet
	programs []source.Program
}

func (u union) FileSet() *token.FileSet { return u.fset }

func (u union) Package(path string) (pkg *source.Package, err error) {
	err = errors.New("no package has directives")
	for _, program := range u.programs {
		if pkg, err = program.Package(path); err == nil {
			break
		}
	}
	return pkg, err
}
