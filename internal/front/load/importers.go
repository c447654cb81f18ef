package load

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/front/source"
)

// FindImporters tells each package from Check which of the user's packages import it. Its loops may be given their types and functions.
func FindImporters(pkgs []*Package) error {
	if len(pkgs) == 0 || slices.ContainsFunc(pkgs, func(p *Package) bool { return p.Broken }) {
		return nil
	}
	callers, err := pkgs[0].Callers()
	for _, pkg := range pkgs {
		for _, caller := range callers {
			if _, imports := caller.Program.(*view).ids[pkg.Listed.Path()]; imports && caller.Listed.Path() != pkg.Listed.Path() {
				pkg.Importers = append(pkg.Importers, source.Importer{Package: caller.Package, Program: caller.Program})
			}
		}
	}
	return err
}
