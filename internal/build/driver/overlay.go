package driver

import (
	"path/filepath"

	"github.com/nugo-gpu/nugo/codegen/host"
	"github.com/nugo-gpu/nugo/internal/diag"
)

// Overlay adds the translated files to the overlay of the configuration's Go,
// and the runtime if the module has none.
func (r *Result) Overlay() error {
	if len(r.Files) == 0 {
		return nil
	}
	trimpath, _ := r.cfg.Go.Flag("trimpath")
	texts, err := r.print((*host.File).Overlay, func(dir, name string) string {
		// The compiler trims only the directory of the package that it is compiling.
		if trimpath == "true" && filepath.Dir(name) != dir {
			return filepath.Join(dir, portable(dir, name))
		}
		return name
	})
	if err != nil {
		return err
	}
	for i, file := range r.Files {
		r.cfg.Go.Overlay[file.Name()] = texts[i]
	}
	return r.provide()
}

// print returns a text for each of r.Files. lineName names a file in the line directives of a package in dir.
func (r *Result) print(text func(*host.File) ([]byte, diag.List), lineName func(dir, name string) string) ([][]byte, error) {
	texts := make([][]byte, len(r.Files))
	var jobs []job
	for i, file := range r.Files {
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
	_, err := r.print((*host.File).Overlay, portable)
	return err
}
