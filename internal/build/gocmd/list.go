package gocmd

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// A Package is what go list says about a package, or about a variant of it that is built for a test.
type Package struct {
	ImportPath string // as "p [p.test]" for a variant
	Name       string
	Dir        string
	ForTest    string
	DepOnly    bool
	Standard   bool
	Module     *Module
	Export     string

	GoFiles, CgoFiles, IgnoredGoFiles, CompiledGoFiles []string

	Imports   []string
	ImportMap map[string]string
	Error     *struct{ Pos, Err string }
}

// A Module is the module that provides a package.
type Module struct {
	Path, Version, GoVersion, Dir string
	Main                          bool
	Replace                       *Module
}

const listFields = "-json=ImportPath,Name,Dir,ForTest,DepOnly,Standard,Module,GoFiles,CgoFiles,IgnoredGoFiles,Imports,ImportMap,Error"

// listFlags are the build flags that decide which files are built, or which cached results serve.
var listFlags = []string{"mod", "modfile", "modcacherw", "race", "msan", "asan", "trimpath", "gcflags", "asmflags"}

// Path returns the package's import path, without a variant's suffix.
func (p *Package) Path() string {
	path, _, _ := strings.Cut(p.ImportPath, " [")
	return path
}

// Err returns why the package cannot be loaded or built, or nil.
func (p *Package) Err() error {
	switch {
	case p.Error == nil:
		return nil
	case p.Error.Pos == "":
		return errors.New(strings.TrimSpace(p.Error.Err))
	}
	return fmt.Errorf("%s: %s", p.Error.Pos, strings.TrimSpace(p.Error.Err))
}

// List runs go list on patterns, with options such as -deps, -test, -export and -compiled.
// A package that is wrong has an Error; only a failure of the whole command is returned.
func (g *Go) List(patterns []string, options ...string) ([]*Package, error) {
	fields := listFields
	if slices.Contains(options, "-export") {
		fields += ",Export"
	}
	if slices.Contains(options, "-compiled") {
		fields += ",CompiledGoFiles"
	}
	args := append([]string{"list", "-e", fields, "-pgo=off", "-buildvcs=false", "-tags=" + g.Tags()}, options...)
	for _, f := range g.flags {
		if slices.Contains(listFlags, f.Name) {
			args = append(args, f.Args...)
		}
	}
	if len(g.Overlay) > 0 {
		dir, err := os.MkdirTemp("", "nugo-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		overlay, err := g.WriteOverlay(dir)
		if err != nil {
			return nil, err
		}
		args = append(args, "-overlay="+overlay)
	}
	out, err := Output(g.Command(slices.Concat(args, []string{"--"}, patterns)...))
	if err != nil {
		return nil, err
	}
	var pkgs []*Package
	for dec := json.NewDecoder(bytes.NewReader(out)); dec.More(); {
		p := new(Package)
		if err := dec.Decode(p); err != nil {
			return nil, fmt.Errorf("reading go list: %w", err)
		}
		pkgs = append(pkgs, p)
	}
	return pkgs, nil
}
