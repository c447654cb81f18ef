package annotate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/nugo-gpu/nugo/internal/diag"
)

// Parse binds the directives in the files of a type-checked package. The set
// holds those that are right, and the list says what is wrong with the others.
// macros names the directives that users have added, which must have been expanded.
func Parse(fset *token.FileSet, pkg *types.Package, files []*ast.File, macros ...string) (*Set, diag.List) {
	p := &parser{
		fset:   fset,
		pkg:    pkg,
		known:  slices.Concat(directives, macros),
		set:    &Set{Loops: map[ast.Stmt]*Loop{}, Funcs: map[*ast.FuncDecl]*Func{}},
		placed: map[placement]bool{},
	}
	for _, file := range files {
		marks := candidates(fset, file)
		for _, m := range marks {
			p.mark(m)
		}
		if marks != nil {
			p.finish(file)
		}
	}
	return p.set, p.errs
}

type parser struct {
	fset   *token.FileSet
	pkg    *types.Package
	known  []string
	set    *Set
	placed map[placement]bool
	errs   diag.List
}

type placement struct {
	target ast.Node
	name   string
}

// A mistake is an error in the directive being parsed.
type mistake struct{ cause, remedy string }

func (p *parser) mark(m Mark) {
	var bad *mistake
	switch {
	case !m.text.exact():
		bad = p.nearMiss(m)
	case !slices.Contains(directives, m.Name):
		bad = p.unknown(m)
	default:
		bad = p.directive(m)
	}
	if bad != nil {
		p.errs.Add(m.Comment.Pos(), bad.cause, bad.remedy)
	}
}

func (p *parser) nearMiss(m Mark) *mistake {
	name := m.text.intended(p.known)
	if name == "" || p.isProse(m) {
		return nil
	}
	return &mistake{
		fmt.Sprintf("%q is not a directive", m.text.prefix+m.Name),
		fmt.Sprintf("write //nu:%s, exactly so, or reword the comment", name),
	}
}

// isProse reports whether a comment that starts like a directive goes on like a sentence.
func (p *parser) isProse(m Mark) bool {
	if _, onLoop := loopBody(m.Target); onLoop && m.text.tight() {
		return false
	}
	args, err := m.Args()
	if len(args) > 1 && strings.EqualFold(m.Name, "schedule") && slices.Contains([]string{"cpu", "gpu", "host"}, args[0]) && strings.Contains(m.text.rest, "(") {
		return false
	}
	return err != nil || slices.ContainsFunc(args, func(arg string) bool {
		if !unicode.IsLetter([]rune(arg)[0]) || strings.Contains(arg, "=") || slices.Contains(clauses, arg) {
			return false
		}
		_, err := types.Eval(p.fset, p.pkg, m.Comment.Pos(), arg)
		return err != nil && !slices.Contains(loopVariables(m.Target), arg)
	})
}

func (p *parser) unknown(m Mark) *mistake {
	cause := fmt.Sprintf("unknown directive //nu:%s", m.Name)
	if name := nearest(m.Name, p.known); name != "" {
		return &mistake{cause, fmt.Sprintf("write //nu:%s", name)}
	}
	if name := nearest(m.Name, clauses); name != "" {
		return &mistake{cause, fmt.Sprintf("%s is a clause, so write it after //nu:work", name)}
	}
	for _, name := range p.known {
		if rest, ok := strings.CutPrefix(m.Name, name); ok && strings.Trim(rest, "0123456789_") == "" {
			return &mistake{cause, fmt.Sprintf("write //nu:%s %s", name, rest)}
		}
	}
	return &mistake{cause, "use one of " + strings.Join(p.known, ", ")}
}

func (p *parser) directive(m Mark) *mistake {
	fn, onFunc := m.Target.(*ast.FuncDecl)
	_, onLoop := loopBody(m.Target)
	if bad := misplaced(m.Name, onFunc, onLoop); bad != nil {
		return bad
	}
	if m.Name == "schedule" {
		text, _, _ := strings.Cut(m.text.rest, "//")
		loop := p.loop(m.Target.(ast.Stmt))
		loop.Schedules = append(loop.Schedules, Text{m.Comment.Pos(), strings.TrimSpace(text)})
		return nil
	}
	if p.placed[placement{m.Target, m.Name}] {
		return &mistake{fmt.Sprintf("//nu:%s is given twice", m.Name), "keep one"}
	}
	p.placed[placement{m.Target, m.Name}] = true

	args, err := m.Args()
	if err != nil {
		return &mistake{fmt.Sprintf("cannot read //nu:%s: %v", m.Name, err), usage(m.Name)}
	}
	if (m.Name == "inline" || m.Name == "code") && len(args) > 0 {
		return &mistake{fmt.Sprintf("//nu:%s takes no arguments", m.Name), usage(m.Name)}
	}
	if onFunc {
		return p.onFunc(m, fn, args)
	}
	return p.onLoop(m, m.Target.(ast.Stmt), args)
}

func misplaced(name string, onFunc, onLoop bool) *mistake {
	const aboveLoop, aboveFunc = "on a line of its own above a for statement", "in a function's doc comment"
	switch forFunc := name == "kernel" || name == "code"; {
	case name == "inline" && !onFunc && !onLoop:
		return &mistake{"//nu:inline marks neither a loop nor a function", "put it " + aboveLoop + ", or " + aboveFunc}
	case name == "inline":
	case forFunc && onLoop:
		return &mistake{fmt.Sprintf("//nu:%s marks a function, not a loop", name), "write //nu:work, or put it " + aboveFunc}
	case forFunc && !onFunc:
		return &mistake{fmt.Sprintf("//nu:%s does not mark a function declaration", name), "put it " + aboveFunc}
	case name == "work" && onFunc:
		return &mistake{"//nu:work marks a loop, not a function", "write //nu:kernel or //nu:code, or put it " + aboveLoop}
	case !forFunc && !onLoop:
		return &mistake{fmt.Sprintf("//nu:%s does not mark a loop", name), "put it " + aboveLoop}
	}
	return nil
}

func usage(name string) string {
	return "write it as in //nu:" + name + map[string]string{
		"work":    " 16 16 fma ftz fastmath on=stream split=4, where every part is optional",
		"kernel":  " fma ftz fastmath, where every clause is optional",
		"dmine":   " 4 8",
		"unroll":  " 4",
		"tile":    " 32 32",
		"permute": " j i",
		"pack":    " a m.data",
	}[name]
}

func (p *parser) onFunc(m Mark, decl *ast.FuncDecl, args []string) (bad *mistake) {
	fn := p.set.Funcs[decl]
	if fn == nil {
		fn = &Func{Decl: decl}
		p.set.Funcs[decl] = fn
	}
	switch m.Name {
	case "kernel":
		fn.Kernel, bad = p.work(m, args)
	case "code":
		fn.Code = m.Comment.Pos()
	case "inline":
		fn.Inline = m.Comment.Pos()
	}
	return bad
}

func (p *parser) loop(stmt ast.Stmt) *Loop {
	if p.set.Loops[stmt] == nil {
		p.set.Loops[stmt] = &Loop{Stmt: stmt}
	}
	return p.set.Loops[stmt]
}

func (p *parser) onLoop(m Mark, stmt ast.Stmt, args []string) (bad *mistake) {
	loop := p.loop(stmt)
	switch m.Name {
	case "work":
		loop.Work, bad = p.work(m, args)
	case "inline":
		loop.Inline = m.Comment.Pos()
	case "dmine":
		loop.Dmine, bad = p.factors(m, args)
	case "unroll":
		loop.Unroll, bad = p.factors(m, args)
	case "tile":
		loop.Tile, bad = p.factors(m, args)
	case "permute":
		loop.Permute, bad = permutation(m, args)
	case "pack":
		loop.Pack, bad = p.operands(m, args)
	}
	return bad
}

// finish does what needs all of a loop's directives.
func (p *parser) finish(file *ast.File) {
	ast.Inspect(file, func(n ast.Node) bool {
		stmt, _ := n.(ast.Stmt)
		if label, ok := n.(*ast.LabeledStmt); ok && p.set.Loops[label.Stmt] != nil {
			p.set.Loops[label.Stmt].Label = label
		}
		if loop := p.set.Loops[stmt]; loop != nil && loop.Pack != nil && !p.placed[placement{stmt, "work"}] {
			p.errs.Add(loop.Pack.Pos, "//nu:pack is on a loop without //nu:work", "move it to the //nu:work loop")
			loop.Pack = nil
		}
		if loop := p.set.Loops[stmt]; loop != nil && loop.Schedules != nil && !p.placed[placement{stmt, "work"}] {
			p.errs.Add(loop.Schedules[0].Pos, "//nu:schedule is on a loop without //nu:work", "put it beside that line, not in its place")
			loop.Schedules = nil
		}
		return true
	})
}
