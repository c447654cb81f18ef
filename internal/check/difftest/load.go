package difftest

import (
	_ "embed"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/check/scratch"
	"github.com/nugo-gpu/nugo/internal/front/source"
)

var (
	//go:embed testdata/harness.go
	harness string
	//go:embed testdata/programs.go
	forPrograms string
	//go:embed testdata/solver.go
	forSolvers string
	//go:embed trial/trial.go
	trialSource string
)

const (
	module    = "example.com/difftest"
	trialPath = module + "/trial"
	nuPath    = scratch.Module + "/runtime/nu"
)

var launcher = regexp.MustCompile(`\b(launch\w+Kernel)\(`)

// plainFile declares, for plain Go, what nugo would generate for some loops.
func plainFile(loops ...Loop) string {
	text := "//go:build plain\n\npackage main\n\nconst offloaded = false\n"
	for _, l := range loops {
		if name := launcher.FindStringSubmatch(l.Source); name != nil {
			text += "\nvar " + name[1] + " func(...any) error\n"
		}
	}
	return text
}

// A library is what loops import, as a source.Program.
type library struct {
	fset *token.FileSet

	sync.Mutex
	compiled types.Importer
	sources  map[string]*source.Package
}

var shared = sync.OnceValue(func() *library {
	fset := token.NewFileSet()
	return &library{fset: fset, sources: map[string]*source.Package{}, compiled: importer.ForCompiler(fset, "gc", exportData)}
})

// importable lists what the generator may use.
var importable = []string{"cmp", "errors", "fmt", "math", "math/bits", "slices", "strings", "sync/atomic", nuPath}

var exportFiles = sync.OnceValues(func() (map[string]string, error) {
	const ownTrial = scratch.Module + "/internal/check/difftest/trial"
	out, err := scratch.Command{Args: append([]string{"go", "list", "-deps", "-export", "-f", "{{.ImportPath}} {{.Export}}", ownTrial, "maps"}, importable...)}.Run()
	files := map[string]string{}
	for line := range strings.Lines(out.Stdout) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
	}
	files[trialPath] = files[ownTrial]
	return files, err
})

func exportData(path string) (io.ReadCloser, error) {
	files, err := exportFiles()
	if err != nil {
		return nil, err
	}
	return os.Open(files[path])
}

func (l *library) FileSet() *token.FileSet { return l.fset }

func (l *library) Package(path string) (*source.Package, error) {
	l.Lock()
	defer l.Unlock()
	if l.sources[path] != nil {
		return l.sources[path], nil
	}
	found, err := build.Import(path, ".", 0)
	if err != nil {
		return nil, err
	}
	var texts []text
	for _, name := range found.GoFiles {
		texts = append(texts, text{name: filepath.Join(found.Dir, name)})
	}
	pkg, errs := l.check(path, texts...)
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	l.sources[path] = pkg
	return pkg, nil
}

// A text is the source of a file. If that is nil, the file is read.
type text struct {
	name   string
	source any
}

// check returns nil for a package with a syntax error. The caller holds the lock.
func (l *library) check(path string, texts ...text) (pkg *source.Package, errs []error) {
	pkg = &source.Package{Directives: &annotate.Set{}, Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Implicits: map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, Scopes: map[ast.Node]*types.Scope{}, FileVersions: map[*ast.File]string{},
	}}
	for _, t := range texts {
		file, err := parser.ParseFile(l.fset, t.name, t.source, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, []error{err}
		}
		pkg.Files = append(pkg.Files, file)
	}
	config := types.Config{Importer: l.compiled, Error: func(err error) { errs = append(errs, err) }}
	pkg.Types, _ = config.Check(path, l.fset, pkg.Files, pkg.Info) // its error is among those collected
	return pkg, errs
}

// checked type-checks a loop with the harness. Its file comes first.
func (l Loop) checked() (*source.Package, []error) {
	shared().Lock()
	defer shared().Unlock()
	texts := []text{{l.Name + ".go", l.Source}, {"harness.go", harness}}
	if strings.Contains(l.Source, "func program") {
		texts = append(texts, text{"programs.go", forPrograms}, text{"solver.go", forSolvers}, text{"plain.go", plainFile(l)})
	}
	return shared().check("main", texts...)
}

// Load returns a loop as the translator's stages take it, without running the go command for it. Its file comes first.
func (l Loop) Load() (source.Program, *source.Package, error) {
	pkg, errs := l.checked()
	if len(errs) > 0 {
		return nil, nil, errors.Join(errs...)
	}
	directives, mistakes := annotate.Parse(shared().fset, pkg.Types, pkg.Files)
	if pkg.Directives = directives; len(mistakes) > 0 {
		return nil, nil, fmt.Errorf("%s: %s", shared().fset.Position(mistakes[0].Pos), mistakes[0].Cause)
	}
	return shared(), pkg, nil
}
