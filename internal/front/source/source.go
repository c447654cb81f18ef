// Package source is the translator's view of a loaded program, and of the parts of it that a launch needs.
package source

import (
	"go/ast"
	"go/token"
	"go/types"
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

// A Package is type-checked source.
type Package struct {
	Files []*ast.File
	Types *types.Package
	// Info has all of its maps filled in, Instances and FileVersions included.
	Info       *types.Info
	Directives *annotate.Set
	Standard   bool // it is part of Go

	once  sync.Once
	facts *Facts
}
