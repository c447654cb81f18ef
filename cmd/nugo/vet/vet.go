// Package vet offers nugo's translation errors as a go/analysis analyzer.
package vet

import (
	"errors"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/annotate/quote"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/driver"
	"github.com/nugo-gpu/nugo/internal/genfile"
	"github.com/nugo-gpu/nugo/internal/gocmd"
	"github.com/nugo-gpu/nugo/internal/macro"
)

// Analyzer reports what nugo vet does.
var Analyzer = New()

// New returns an analyzer that knows some macros.
func New(macros ...quote.Macro) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name:             "nugo",
		Doc:              "report //nu: directives that are wrong, and marked code that cannot run on a device",
		RunDespiteErrors: true, // launchers may not have been generated
		Run:              func(pass *analysis.Pass) (any, error) { return nil, run(pass, macros) },
	}
}

// run loads the package again: marked code may call any other package, whose source a pass does not have.
func run(pass *analysis.Pass, macros macro.Set) error {
	files, texts := map[string]*token.File{}, map[string][]byte{}
	var names []string
	for _, syntax := range pass.Files {
		file := pass.Fset.File(syntax.FileStart)
		text, err := pass.ReadFile(file.Name())
		if err != nil {
			return err
		}
		name, err := filepath.Abs(file.Name())
		if err != nil {
			return err
		}
		if names = append(names, name); !genfile.Generated(text) && annotate.Mentions(text, macros.Names()...) {
			files[name], texts[name] = file, text
		}
	}
	if len(files) == 0 {
		return nil
	}

	errs, listed, err := translate(names, []string{"."}, texts, macros)
	if err == nil && !listed {
		// The pass has build tags that it does not tell of. Named files are built whatever their constraints.
		errs, _, err = translate(names, names, texts, macros)
	}
	if errs == nil {
		return err
	}
	for _, e := range errs.Errors {
		report(pass, files, errs.Fset, e)
	}
	return nil
}

// translate returns the errors in a package, and whether patterns cover all of texts.
func translate(names, patterns []string, texts map[string][]byte, macros macro.Set) (errs *driver.Refusal, listed bool, err error) {
	g, err := gocmd.New(filepath.Dir(names[0]), nil)
	if err != nil {
		return nil, false, err
	}
	for name, text := range texts { // an editor may not have saved them
		g.Overlay[name] = text
	}
	scratch, err := os.MkdirTemp("", "nugo-")
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	tests := slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
	r, err := driver.Translate(driver.Config{Go: g, Patterns: patterns, Tests: tests, Macros: macros, Scratch: scratch})
	if err == nil {
		err = r.Vet()
	}
	if errs, _ = errors.AsType[*driver.Refusal](err); errs == nil && err != nil {
		return nil, false, err
	}
	for name := range texts {
		if !r.Listing.Builds(name) {
			return errs, false, nil
		}
	}
	return errs, true, nil
}

// report puts an error at its construct, or else at the innermost call in the pass's own files.
func report(pass *analysis.Pass, files map[string]*token.File, fset *token.FileSet, e diag.Error) {
	message := strings.TrimSuffix(e.Cause+"; "+e.Remedy, "; ")
	for i, step := range slices.Concat([]diag.Call{{Pos: e.Pos}}, e.Calls) {
		at := fset.Position(step.Pos)
		file := files[at.Filename]
		if file == nil || at.Line > file.LineCount() {
			continue
		}
		if i > 0 {
			message = fmt.Sprintf("in the call of %s: %s: %s", step.Name, fset.Position(e.Pos), message)
		}
		pass.Report(analysis.Diagnostic{Pos: file.LineStart(at.Line) + token.Pos(max(at.Column-1, 0)), Message: message})
		return
	}
}
