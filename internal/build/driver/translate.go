// Package driver loads the user's packages, runs the stages of translation, and returns files in memory.
package driver

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/version"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/codegen/host"
	"github.com/nugo-gpu/nugo/internal/build/embedded"
	"github.com/nugo-gpu/nugo/internal/build/gocmd"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/load"
	"github.com/nugo-gpu/nugo/internal/front/macro"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/offload"
)

// Config says what to translate.
type Config struct {
	// Go is where, and with which flags. Translation adds to its overlay.
	Go       *gocmd.Go
	Patterns []string
	Tests    bool
	// Deps says to translate the user's packages that the named ones import, too.
	Deps    bool
	Options offload.Options
	Macros  macro.Set
	// Scratch is a directory that outlives the use of the result.
	Scratch string
}

// A Result is the translation of some packages.
type Result struct {
	Fset    *token.FileSet
	Listing *load.Listing
	// Files are those with a marked loop or a kernel.
	Files []*host.File

	cfg      Config
	programs map[*host.File]source.Program
	some     *load.Package // one of those that were checked
	provided bool
}

// Translate runs every stage but the last, which the methods of Result offer.
// Mistakes in the user's source come back as a *Refusal, with a Result that has only its Listing to offer.
func Translate(cfg Config) (*Result, error) {
	r := &Result{Fset: token.NewFileSet(), cfg: cfg, programs: map[*host.File]source.Program{}}
	if err := r.list(); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(r.Listing.Packages, r.Listing.Marked) {
		return r, nil
	}
	if err := supported(cfg.Go.Env); err != nil {
		return nil, err
	}
	pkgs, errs, err := r.Listing.Check(r.Fset, load.Hooks{Expand: cfg.Macros.Expand, Declare: host.Declare})
	if err == nil && cfg.Deps { // a generated file serves other programs too
		err = load.FindImporters(pkgs)
	}
	if err != nil {
		return nil, err
	}

	var jobs []job
	for _, pkg := range pkgs {
		r.some = pkg
		wanted := cfg.Deps || r.Listing.Named(pkg.Listed)
		if wanted || pkg.Broken {
			errs = append(errs, pkg.Errors...)
		}
		if wanted && !pkg.Broken {
			for _, file := range pkg.Files {
				jobs = append(jobs, r.file(pkg, file)...)
			}
		}
	}
	return r, r.refusal(append(errs, run(jobs)...))
}

func (r *Result) list() (err error) {
	query := load.Query{Patterns: r.cfg.Patterns, Tests: r.cfg.Tests, Macros: r.cfg.Macros.Names()}
	if r.Listing, err = load.List(r.cfg.Go, query); err != nil || !r.Listing.LacksRuntime() {
		return err
	}
	if err := r.provide(); err != nil {
		return err
	}
	r.Listing, err = load.List(r.cfg.Go, query)
	return err
}

func (r *Result) provide() error {
	if r.provided {
		return nil
	}
	r.provided = true
	return embedded.Provide(r.cfg.Go, r.cfg.Scratch)
}

func (r *Result) refusal(errs diag.List) error { return refusal(r.cfg.Go.Dir, r.Fset, errs) }

// supported refuses a target whose memory a device would read differently.
func supported(env gocmd.Env) error {
	if !slices.Contains([]string{"amd64", "arm64", "loong64", "mips64le", "ppc64le", "riscv64"}, env.GOARCH) {
		return fmt.Errorf("GOARCH=%s is not a 64-bit little-endian processor, which marked loops need; build it with the go command, where they are plain loops", env.GOARCH)
	}
	if v, _, _ := strings.Cut(env.GOVERSION, " "); version.IsValid(v) && version.Compare(v, "go1.26") < 0 {
		return fmt.Errorf("the go command here is %s; install Go 1.26 or later", v)
	}
	return nil
}

// file returns the jobs of a file, which fill in the units of an entry that it adds to r.Files.
func (r *Result) file(pkg *load.Package, syntax *ast.File) (jobs []job) {
	file := &host.File{Fset: r.Fset, Package: pkg.Package, Syntax: syntax, Text: pkg.Text[syntax]}
	ast.Inspect(syntax, func(n ast.Node) bool {
		decl, _ := n.(*ast.FuncDecl)
		stmt, _ := n.(ast.Stmt)
		switch fn, loop := pkg.Directives.Funcs[decl], pkg.Directives.Loops[stmt]; {
		case fn != nil && fn.Kernel != nil:
			i := len(file.Kernels)
			file.Kernels = append(file.Kernels, host.Kernel{Func: fn})
			jobs = append(jobs, job{n.Pos(), func() (errs diag.List) {
				file.Kernels[i].Unit, errs = offload.Kernel(pkg.Program, pkg.Package, fn, r.cfg.Options)
				return errs
			}})
			return false // a marked loop in device code is an ordinary inner loop
		case fn != nil && fn.Code.IsValid():
			jobs = append(jobs, job{n.Pos(), func() diag.List { return offload.Code(pkg.Program, pkg.Package, fn) }})
		case loop != nil && loop.Work != nil:
			i := len(file.Loops)
			file.Loops = append(file.Loops, host.Loop{Loop: loop})
			jobs = append(jobs, job{n.Pos(), func() (errs diag.List) {
				file.Loops[i].Unit, errs = offload.Loop(pkg.Program, pkg.Package, loop, r.cfg.Options)
				return errs
			}})
			return false
		}
		return true
	})
	if len(file.Loops)+len(file.Kernels) > 0 {
		r.Files, r.programs[file] = append(r.Files, file), pkg.Program
	}
	return jobs
}
