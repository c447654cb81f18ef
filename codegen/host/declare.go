package host

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/token"
	"go/types"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"

	"github.com/nugo-gpu/nugo/internal/build/genfile"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/front/syntax"
	"github.com/nugo-gpu/nugo/internal/offload"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// declare adds the declarations of a unit, and returns an expression for its *launch.Loop.
//
// The loop is made on first use, by a method that is called through an
// interface. Go orders the initialisation of package variables by what their
// initialisers refer to, and does not look through interfaces. A plain variable
// would delay every initialiser that reaches a marked loop, and so reorder side effects.
func (w *writer) declare(word string, unit *offload.Unit) string {
	args := []jen.Code{jen.Index().Id(w.imports.launch("Code")).CustomFunc(lines, func(g *jen.Group) {
		for i, inst := range unit.Instances {
			g.Add(w.code(fmt.Sprintf("%s.%d", word, i+1), inst))
		}
	})}
	for _, global := range unit.Globals {
		args = append(args, jen.Op("&").Id(w.global(global)))
	}

	name, loop := w.prefix+"_"+word, w.imports.launch("Loop")
	made := name + "_made"
	site := w.helper("site", "type %s interface{ loop() *"+loop+" }")
	w.decls = append(w.decls,
		render(jen.Type().Id(name).Struct()),
		render(jen.Var().Id(made).Id(w.imports.name("sync/atomic", "atomic")).Dot("Pointer").Types(jen.Id(loop))),
		render(jen.Func().Params(jen.Id(name)).Id("loop").Params().Op("*").Id(loop).Block(
			jen.If(jen.Id(made).Dot("Load").Call().Op("==").Nil()).Block(jen.Id(name+"_make").Call()),
			jen.Return(jen.Id(made).Dot("Load").Call()),
		)),
		render(jen.Func().Id(name+"_make").Params().Block(
			jen.Id(made).Dot("CompareAndSwap").Call(jen.Nil(), jen.Id(w.imports.launch("New")).Call(args...)),
		)),
	)
	return render(jen.Id(site).Call(jen.Id(name).Values()).Dot("loop").Call())
}

// global returns a name for a package variable. Another package's unexported string, which the linker's -X may set, is linked to.
func (w *writer) global(v *types.Var) string {
	path := v.Pkg().Path()
	if v.Exported() || path == w.Package.Types.Path() {
		return w.imports.object(v)
	}
	last := strings.LastIndex(path, "/") + 1
	symbol := path[:last] + strings.ReplaceAll(path[last:], ".", "%%2e") + "." + v.Name()
	word := fmt.Sprintf("%s_%08x", v.Name(), crc32.ChecksumIEEE([]byte(symbol)))
	w.helper("pointer", "type %s = "+w.imports.name("unsafe", "unsafe")+".Pointer") // go:linkname needs the import
	return w.helper(word, "//go:linkname %[1]s "+symbol+"\nvar %[1]s string")
}

// adopt imports what the translations' Go text uses. It comes before any other import, since those names are fixed.
func (w *writer) adopt(loops []Loop, kernels []Kernel) {
	var instances []*offload.Instance
	for _, loop := range loops {
		instances = append(instances, loop.Unit.Instances...)
	}
	for _, kernel := range kernels {
		instances = append(instances, kernel.Unit.Instances...)
	}
	for _, inst := range instances {
		w.imports.adopt(inst.Imports, append(slices.Concat(inst.Steps...), inst.Merge))
	}
}

// helper declares something once in the file, and returns its name, which is the %s of decl.
func (w *writer) helper(word, decl string) string {
	name := w.prefix + "_" + word
	if decl = fmt.Sprintf(decl, name); !slices.Contains(w.helpers, decl) {
		w.helpers = append(w.helpers, decl)
	}
	return name
}

// declarations returns all that was declared.
func (w *writer) declarations() string {
	code := strings.Join(slices.Concat(w.launcherDecls, w.helpers, w.decls), "\n\n") + "\n"
	w.checkPredeclared(code)
	return code
}

// lines is a composite literal with an element on each line.
var lines = jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}

// code returns an instance's launch.Code.
func (w *writer) code(word string, inst *offload.Instance) jen.Code {
	bare := *inst.Plan
	bare.Variants = slices.Clone(bare.Variants)
	for i := range bare.Variants {
		bare.Variants[i].Source = ""
	}
	literal := jen.CustomFunc(lines, func(g *jen.Group) {
		if w.bulk == nil {
			g.Id("Plan:").Add(text(encode(&bare)))
			g.Id("Sources:").Index().String().CustomFunc(lines, func(g *jen.Group) {
				for _, v := range inst.Plan.Variants {
					g.Add(text(v.Source))
				}
			})
		}
		if len(slices.Concat(inst.Steps...)) > 0 {
			g.Id("Steps:").Add(w.steps(inst.Steps, inst.Plan.Pos))
		}
		if inst.Merge != "" {
			g.Id("Merge:").Id(strings.TrimSpace(inst.Merge))
		}
		if len(inst.Panics) > 0 {
			g.Id("Raise:").Add(w.raise(inst.Panics))
		}
	})
	if w.bulk == nil {
		return literal
	}
	section := encode(&bare) + "\n"
	for _, v := range inst.Plan.Variants {
		section += "\n-- " + v.Name + " --\n" + v.Source
	}
	// With a digest in its title, a section is never taken from a text file of another generation.
	title := fmt.Sprintf("%s %08x", word, crc32.ChecksumIEEE([]byte(section)))
	fmt.Fprintf(w.bulk, "\n== %s ==\n%s", title, section)
	return jen.Id(w.imports.launch("Code")).Add(literal).Dot("WithText").Call(jen.Id(w.embedded()), jen.Lit(title))
}

// embedded returns the name of the variable that holds the text file.
func (w *writer) embedded() string {
	w.imports.paths["_"] = "embed"
	pattern := strings.ReplaceAll(filepath.Base(genfile.Text(w.output)), "[", "[[]")
	return w.helper("text", "//go:embed "+strings.ReplaceAll(strconv.Quote(pattern), "%", "%%")+"\nvar %s string")
}

// steps returns the functions that run on goroutines. Each is called from the loop's line, so that a profile has its time there.
func (w *writer) steps(variants [][]string, pos string) jen.Code {
	colon, frame := strings.LastIndexByte(pos, ':'), w.imports.launch("Frame")
	line, _ := strconv.Atoi(pos[colon+1:])
	mark := syntax.LineMark(token.Position{Filename: w.LineName(filepath.Join(filepath.Dir(w.Name()), pos[:max(colon, 0)])), Line: line})
	return jen.Index().Index().Func().Params(jen.Op("*").Id(frame), jen.Int64()).CustomFunc(lines, func(g *jen.Group) {
		for _, steps := range variants {
			if steps == nil {
				g.Nil()
				continue
			}
			g.CustomFunc(lines, func(g *jen.Group) {
				for _, step := range steps {
					g.Id(fmt.Sprintf("func(nu_f *%s, nu_i int64) {\nnu_step := %s\n%snu_step(nu_f, nu_i)%s\n}", frame, strings.TrimSpace(step), mark, w.own()))
				}
			})
		}
	})
}

// The parameters of a Raise function, which must not hide an import.
const checkParam, errParam = "nu_check", "nu_err"

// raise returns a function that panics for each check at the check's own line.
func (w *writer) raise(panics []source.Panic) jen.Code {
	var order []string
	checks := map[string][]jen.Code{}
	for i, p := range panics {
		at := w.Fset.Position(p.Pos)
		line := syntax.LineMark(token.Position{Filename: w.LineName(at.Filename), Line: at.Line})
		stmt := fmt.Sprintf("%spanic(%s)%s", line, w.panicValue(p), w.own())
		if checks[stmt] == nil {
			order = append(order, stmt)
		}
		checks[stmt] = append(checks[stmt], jen.Lit(i))
	}
	return jen.Func().Params(jen.Id(checkParam).Int(), jen.Id(errParam).Error()).Block(
		jen.Switch(jen.Id(checkParam)).BlockFunc(func(g *jen.Group) {
			for _, stmt := range order {
				g.Case(checks[stmt]...).Block(jen.Id(stmt))
			}
		}),
	)
}

func (w *writer) panicValue(p source.Panic) string {
	switch {
	case p.Global != nil:
		return w.imports.object(p.Global)
	case p.Error:
		return w.imports.name("errors", "errors") + ".New(" + p.Value + ")"
	case p.Type != nil:
		return w.imports.object(p.Type) + "(" + p.Value + ")"
	case p.Value != "":
		return p.Value
	}
	return errParam
}

// encode returns a plan as JSON, with a line for each thing that has a name.
func encode(p *plan.Plan) string {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(p); err != nil {
		panic(err)
	}
	return strings.ReplaceAll(strings.TrimSpace(b.String()), `{"name":`, "\n"+`{"name":`)
}

// text returns a string literal, raw if it can be.
func text(s string) jen.Code {
	if s == "" || !utf8.ValidString(s) || strings.ContainsAny(s, "`\r\x00"+genfile.BOM) {
		return jen.Id(strconv.Quote(s))
	}
	return jen.Id("`" + s + "`")
}
