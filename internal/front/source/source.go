// Package source is the translator's view of a loaded program, and of the parts of it that a launch needs.
package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"sync"

	"github.com/nugo-gpu/nugo/annotate"
)

// A Program gives the source of any package that marked code can reach.
type Program interface {
	// FileSet holds the positions of every package.
	FileSet() *token.FileSet
	// Package returns the package with this types.Package path, parsing and
	// checking it on first use. Its objects need not be identical to those that
	// its importers see, so callers match declarations by name. It may be called concurrently.
	Package(path string) (*Package, error)
}

// A Porter is a Program that has other versions of its packages.
type Porter interface {
	// Portable is Package, with the files for a processor for which the package has no assembly.
	Portable(path string) (*Package, error)
}

// A Package is type-checked source.
type Package struct {
	Files []*ast.File
	Types *types.Package
	// Info has all of its maps filled in, Instances and FileVersions included.
	Info       *types.Info
	Directives *annotate.Set
	// Importers are the user's packages that import this one, if its translation serves only them.
	Importers []Importer
	Standard  bool // it is part of Go
	// Folder is how the path of its directory ends wherever it is built, less any version.
	Folder string

	once, mentioned sync.Once
	facts           *Facts
	mentions        *Mentions
}

// SharesLoopVariables reports whether a file is from before Go 1.22, when all iterations had the same loop variables.
func (p *Package) SharesLoopVariables(pos token.Pos) bool {
	for _, file := range p.Files {
		if v := p.Info.FileVersions[file]; file.FileStart <= pos && pos <= file.FileEnd {
			return v != "" && version.Compare(v, "go1.22") < 0
		}
	}
	return false
}

// An Importer is a package, with the program as it sees it.
type Importer struct {
	*Package
	Program Program
}
