package driver

import (
	"go/ast"
	"path/filepath"
	"slices"

	"github.com/nugo-gpu/nugo/codegen/host"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/load"
	"github.com/nugo-gpu/nugo/internal/front/source"
)

// Overlay adds the translated files to the overlay of the configuration's Go,
// and the runtime if the module has none.
func (r *Result) Overlay() error {
	if len(r.Files) == 0 {
		return nil
	}
	files, err := r.connect()
	if err != nil {
		return err
	}
	trimpath, _ := r.cfg.Go.Flag("trimpath")
	texts, err := r.print(files, (*host.File).Overlay, func(dir, name string) string {
		// The compiler trims only the directory of the package that it is compiling.
		if trimpath == "true" && filepath.Dir(name) != dir {
			return filepath.Join(dir, portable(dir, name))
		}
		return name
	})
	if err != nil {
		return err
	}
	for i, file := range files {
		r.cfg.Go.Overlay[file.Name()] = texts[i]
	}
	return r.provide()
}

// connect returns r.Files, and the files without directives whose functions keep data on the device from call to call.
func (r *Result) connect() ([]*host.File, error) {
	pkgs, err := r.some.Callers()
	if err != nil {
		return nil, err
	}
	files, taken := slices.Clone(r.Files), map[*ast.File]bool{}
	for _, file := range r.Files {
		taken[file.Syntax] = true
	}
	programs := map[*source.Package]source.Program{}
	for _, pkg := range pkgs {
		programs[pkg.Package] = pkg.Program
		for _, syntax := range pkg.Files {
			if !taken[syntax] {
				files = append(files, &host.File{Fset: r.Fset, Package: pkg.Package, Syntax: syntax, Text: pkg.Text[syntax]})
			}
		}
	}
	editable := map[string]bool{}
	for _, p := range r.Listing.Packages {
		editable[p.Path()] = load.Editable(p)
	}
	host.Connect(files, func(from *source.Package, path string) *source.Package {
		if !editable[path] {
			return nil
		}
		pkg, _ := programs[from].Package(path) // without it, its functions are only taken for unknown
		programs[pkg] = programs[from]
		return pkg
	})
	return slices.DeleteFunc(files, func(f *host.File) bool { return !f.Changes() }), nil
}

// print returns a text for each file. lineName names a file in the line directives of a package in dir.
func (r *Result) print(files []*host.File, text func(*host.File) ([]byte, diag.List), lineName func(dir, name string) string) ([][]byte, error) {
	texts := make([][]byte, len(files))
	var jobs []job
	for i, file := range files {
		file.LineName = func(name string) string { return lineName(filepath.Dir(file.Name()), name) }
		jobs = append(jobs, job{file.Syntax.Package, func() (errs diag.List) {
			texts[i], errs = text(file)
			return errs
		}})
	}
	return texts, r.refusal(run(jobs))
}

// portable names a file, for code in dir, in the same way on every machine.
func portable(dir, name string) string {
	if filepath.Dir(name) == dir {
		return filepath.Base(name)
	}
	return filepath.Base(filepath.Dir(name)) + "/" + filepath.Base(name)
}

// Vet reports what is wrong with the launch code, which only printing it finds.
func (r *Result) Vet() error {
	host.Connect(r.Files, nil)
	_, err := r.print(r.Files, (*host.File).Overlay, portable)
	return err
}
