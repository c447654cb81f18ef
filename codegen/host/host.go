// Package host prints the Go code that launches marked loops and kernels, and
// splices it into the user's files.
//
// The user's text is edited, never printed again, and a line directive follows
// each edit, so that errors and stack traces show the user's positions.
package host

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/token"
	"go/version"
	"path/filepath"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/build/genfile"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/front/syntax"
	"github.com/nugo-gpu/nugo/internal/offload"
)

// minVersion is the language version that generated code is written in. It is
// the last one in which loop variables have their old meaning, so an older file can be raised to it.
const minVersion = "go1.21"

// tailComment separates the user's code from the declarations that follow it in a translated file.
const tailComment = "\n// The rest of this file is nugo's translation of the marked code.\n"

// A File is a source file and the translations of what is marked in it.
type File struct {
	Fset    *token.FileSet
	Package *source.Package
	Syntax  *ast.File
	Text    []byte
	// Loops and Kernels are in source order. No loop lies inside another.
	Loops   []Loop
	Kernels []Kernel
	// LineName returns the name by which line directives refer to a file.
	LineName func(filename string) string

	residency residency // set by Connect
}

// A Loop is a translated //nu:work loop.
type Loop struct {
	*annotate.Loop
	Unit *offload.Unit
}

// A Kernel is a translated //nu:kernel function.
type Kernel struct {
	*annotate.Func
	Unit *offload.Unit
}

// Name returns the name of the source file, whatever line directives say.
func (f *File) Name() string { return f.Fset.File(f.Syntax.FileStart).Name() }

// Overlay returns the text that stands in for the file in a build, with launchers. Connect comes first.
func (f *File) Overlay() ([]byte, diag.List) {
	w := newWriter(f, genfile.Twin(f.Name()))
	w.adopt(f.Loops, f.Kernels)
	w.loops()
	w.launchers()
	return append([]byte(w.constraint(nil)), w.spliced(true)...), w.errs
}

// Generate returns, by name, the files that nugo generate writes for this one.
func (f *File) Generate() (map[string][]byte, diag.List) {
	files := map[string][]byte{}
	var errs diag.List
	if len(f.Loops) > 0 {
		// Another file can change, or differ between builds, without this one being generated again.
		Connect([]*File{f}, nil)
		twin, code := newWriter(f, genfile.Twin(f.Name())), newWriter(f, genfile.Code(f.Name()))
		twin.apart, code.bulk = code, new(bytes.Buffer)
		code.adopt(f.Loops, nil)
		twin.loops()
		files[twin.output] = twin.generated(genfile.Translated, twin.spliced(false))
		code.standAlone(genfile.Translated, files)
		errs = append(twin.errs, code.errs...)
	}
	if len(f.Kernels) > 0 {
		w := newWriter(f, genfile.Launchers(f.Name()))
		w.prefix += "_k" // the twin has declarations of its own
		w.bulk = new(bytes.Buffer)
		w.adopt(nil, f.Kernels)
		w.launchers()
		w.standAlone(nil, files)
		errs = append(errs, w.errs...)
	}
	return files, errs
}

// standAlone adds the file of w's declarations, and the text that it embeds.
func (w *writer) standAlone(term constraint.Expr, files map[string][]byte) {
	tail := w.declarations()
	files[w.output] = w.generated(term, fmt.Appendf(nil, "%spackage %s\n\n%s\n%s", w.own(), w.Syntax.Name.Name, w.imports, tail))
	files[genfile.Text(w.output)] = append([]byte(genfile.Header+"\n"), w.bulk.Bytes()...)
}

// A writer builds one output file.
type writer struct {
	*File
	output  string // the name that positions in generated declarations carry
	prefix  string // of package-level names
	imports *imports
	edits   edits
	names   names
	errs    diag.List

	apart *writer       // takes the package-level declarations; it is this writer in an overlay
	bulk  *bytes.Buffer // takes the plans and OpenCL C, unless they are to be literals

	// Package-level declarations, in the order in which they are printed.
	launcherDecls, helpers, decls []string
}

func newWriter(f *File, output string) *writer {
	w := &writer{File: f, output: output, prefix: filePrefix(filepath.Base(f.Name())), imports: newImports(f.Package.Types)}
	w.edits = edits{file: f.Fset.File(f.Syntax.FileStart), text: f.Text, mark: w.mark}
	w.names, w.apart = newNames(f.Syntax, f.Package.Types), w
	return w
}

// mark returns a comment that gives the next character the position pos.
func (w *writer) mark(pos token.Pos) string {
	p := w.Fset.Position(pos)
	p.Filename = w.LineName(p.Filename)
	return syntax.LineMark(p)
}

// own returns a comment after which code is attributed to no line of the user's.
func (w *writer) own() string { return fmt.Sprintf("/*line %s:1:1*/", w.LineName(w.output)) }

// spliced returns the edited file and its declarations, without a build constraint.
func (w *writer) spliced(brackets bool) []byte {
	tail := w.declarations()
	if imports := w.imports.String(); imports != "" {
		end := w.Syntax.Name.End()
		for _, decl := range w.Syntax.Decls {
			if gen, ok := decl.(*ast.GenDecl); ok && gen.Tok == token.IMPORT {
				end = gen.End()
			}
		}
		w.edits.insert(end, "\n\n"+strings.TrimSpace(imports))
	}
	text := genfile.Rewrite([]byte(w.edits.apply(w.Syntax.FileStart, w.Syntax.FileEnd, brackets)), nil)
	text = bytes.TrimPrefix(text, []byte(genfile.BOM))
	text = fmt.Appendf(nil, "//line %s:1:1\n%s\n", w.LineName(w.Name()), text)
	if w.apart != w {
		return text
	}
	return fmt.Appendf(text, "%s\n%s%s", tailComment, w.own(), tail)
}

// constraint returns the source's build constraint, with a term added, as the start of a file.
func (w *writer) constraint(term constraint.Expr) string {
	x, _ := genfile.Original(genfile.Constraint(w.Text))
	x = genfile.And(x, term)
	if v := w.Package.Info.FileVersions[w.Syntax]; v != "" && version.Compare(v, minVersion) < 0 {
		x = genfile.And(x, &constraint.TagExpr{Tag: minVersion})
	}
	if x == nil {
		return ""
	}
	return "//go:build " + x.String() + "\n\n"
}

func (w *writer) generated(term constraint.Expr, text []byte) []byte {
	if len(w.errs) > 0 {
		return nil
	}
	text, err := formatted(append([]byte(genfile.Header+"\n\n"+w.constraint(term)), text...), w.LineName(w.output))
	if err != nil {
		w.errs.Add(w.Syntax.Package, "internal error: the generated file does not parse: "+err.Error(), "please report this")
	}
	return text
}

// render prints code as it stands: formatting would move line directives.
func render(code jen.Code) string {
	file := jen.NewFile("p")
	file.NoFormat = true
	file.Add(code)
	return strings.TrimSpace(strings.TrimPrefix(file.GoString(), "package p"))
}
