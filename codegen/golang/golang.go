// Package golang prints scalar IR as Go function literals, which run a loop's work-items on goroutines.
//
// The text is compiled in the user's package, at Go 1.21, so it uses no built-in
// function that the package might have declared anew.
package golang

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
)

var paths = map[string]string{"math": "math", "bits": "math/bits", "atomic": "sync/atomic", "unsafe": "unsafe",
	"launch": "github.com/nugo-gpu/nugo/runtime/launch"}

// Imports maps the package names that printed code uses to their paths.
type Imports map[string]string

// Step returns a module's k'th kernel as a func(*launch.Frame, int64).
func Step(m *ir.Module, k int, imports Imports) string {
	p := newPrinter(m.Kernels[k].Body, imports)
	p.line("func(frame *%s, item int64) {", p.qualified("launch", "Frame"))
	for i, v := range m.Words {
		if p.reads[v] > 0 {
			word := ir.NewVar("word", ir.Scalar(ir.U64))
			p.line("%s := frame.Words[%d]", p.variable(word), i)
			p.define(v, p.expr(ir.FromWord(v.Type.Kind, word.Ref())))
		}
	}
	for i, mem := range m.Buffers {
		switch {
		case !p.used[mem]:
		case mem.Operand != nil:
			p.line("%s := %s(frame.Mem[%d], int64(frame.Words[%d]))", p.memory(mem), p.qualified("unsafe", "Add"), i, m.Offsets+i)
		default:
			p.line("%s := frame.Mem[%d]", p.memory(mem), i)
		}
	}
	p.body(m.Kernels[k].Body)
	return p.out.String() + "}"
}

// Merge returns a module with two buffers as a func(state, record []uint64).
func Merge(m *ir.Module, imports Imports) string {
	p := newPrinter(m.Kernels[0].Body, imports)
	p.line("func(state, record []uint64) {")
	for i, name := range []string{"state", "record"} {
		p.line("%s := %s(&%s[0])", p.memory(m.Buffers[i]), p.qualified("unsafe", "Pointer"), name)
	}
	p.body(m.Kernels[0].Body)
	return p.out.String() + "}"
}

type printer struct {
	out     strings.Builder
	names   ir.Namer
	imports Imports
	reads   map[*ir.Var]int
	used    map[*ir.Mem]bool
	returns map[*ir.Label]string // in a loop that is apart, how it exits the blocks around it
}

func newPrinter(body []*ir.Stmt, imports Imports) *printer {
	p := &printer{imports: imports, reads: ir.Reads(body), used: map[*ir.Mem]bool{}, returns: map[*ir.Label]string{},
		names: ir.Namer{Spell: func(s string) string { return s[:1] + "_" + s[1:] }}}
	ir.Walk(body, func(s *ir.Stmt) { p.used[s.Mem] = p.used[s.Mem] || s.IsAccess() })
	return p
}

func (p *printer) line(format string, args ...any) { fmt.Fprintf(&p.out, format+"\n", args...) }

func (p *printer) qualified(pkg, name string) string {
	p.imports["nu_"+pkg] = paths[pkg]
	return "nu_" + pkg + "." + name
}

func (p *printer) variable(v *ir.Var) string { return p.names.Name(v, "v"+ir.Identifier(v.Name)) }
func (p *printer) memory(m *ir.Mem) string   { return p.names.Name(m, "m"+ir.Identifier(m.Name)) }
func (p *printer) label(l *ir.Label) string  { return p.names.Name(l, "l"+ir.Identifier(l.Name)) }

func (p *printer) define(v *ir.Var, value string) {
	if p.line("%s := %s", p.variable(v), value); p.reads[v] == 0 {
		p.line("_ = %s", p.variable(v))
	}
}

func (p *printer) pointer(s *ir.Stmt, k ir.Kind) string {
	return fmt.Sprintf("(*%s)(%s(%s, %s))", typeName(k), p.qualified("unsafe", "Add"), p.memory(s.Mem), p.expr(s.Args[0]))
}

// body declares private memory first, since Go would clear it at every turn of a loop that declared it.
func (p *printer) body(list []*ir.Stmt) {
	declared := map[*ir.Mem]bool{}
	ir.Walk(list, func(s *ir.Stmt) {
		if s.Do == ir.Alloc && p.used[s.Mem] && !declared[s.Mem] {
			declared[s.Mem] = true
			p.line("var %s_words [%d]uint64", p.memory(s.Mem), max((s.Mem.Size+7)/8, 1))
			p.line("%[1]s := %[2]s(&%[1]s_words)", p.memory(s.Mem), p.qualified("unsafe", "Pointer"))
		}
	})
	p.stmts(list)
}

func (p *printer) stmts(list []*ir.Stmt) {
	for _, s := range list {
		if s.Info != nil && s.Info.Long {
			p.apart(s)
		} else {
			p.stmt(s)
		}
	}
}

// apart prints a loop as a function of its own, which its defer keeps from being inlined.
// Go would otherwise leave the outer loops' values in registers, and keep this one's on the stack.
//
//	v, exit = func(v T) (T, int) { defer ...; for { ...; return v, 1 }; return v, 0 }(v); if exit == 1 { break l }
func (p *printer) apart(loop *ir.Stmt) {
	var values, params, results string
	for _, v := range ir.Carried(loop.Body) {
		values, params, results = values+p.variable(v)+", ", params+p.variable(v)+" "+typeName(v.Type.Kind)+", ", results+typeName(v.Type.Kind)+", "
	}
	exit, labels := ir.NewVar("exit", ir.Scalar(ir.I64)), ir.Escapes(loop.Body)
	p.define(exit, "int64(0)")
	p.line("%s%s = func(%s) (%sint64) {\ndefer func() {}()", values, p.variable(exit), params, results)
	for i, l := range labels {
		p.returns[l] = fmt.Sprint("return ", values, i+1)
	}
	p.stmt(loop)
	p.line("return %s0\n}(%s)", values, values)
	for i, l := range labels {
		delete(p.returns, l)
		p.line("if %s == %d {\nbreak %s\n}", p.variable(exit), i+1, p.label(l))
	}
}

func (p *printer) stmt(s *ir.Stmt) {
	switch s.Do {
	case ir.Let, ir.Decl:
		p.define(s.Var, p.expr(s.Args[0]))
		return
	case ir.Assign:
		p.line("%s = %s", p.variable(s.Var), p.expr(s.Args[0]))
		return
	case ir.Alloc:
		return
	case ir.Load:
		p.define(s.Var, "*"+p.pointer(s, s.Var.Type.Kind))
		return
	case ir.Store:
		p.line("*%s = %s", p.pointer(s, s.Moved().Kind), p.expr(s.Args[1]))
		return
	case ir.Atomic:
		p.atomic(s)
		return
	case ir.Fault, ir.Print:
		args := slices.Insert(p.list(s.Args), 1, fmt.Sprint(s.ID))
		p.line("frame.%s(%s)", map[ir.Do]string{ir.Fault: "Fault", ir.Print: "Print"}[s.Do], strings.Join(args, ", "))
		return
	case ir.Exit:
		p.line("%s", cmp.Or(p.returns[s.Label], "break "+p.label(s.Label)))
		return
	case ir.If:
		p.line("if %s {", p.expr(s.Args[0]))
	case ir.Block:
		p.line("%s:\nswitch {\ndefault:", p.label(s.Label))
	case ir.For:
		p.line("for %[1]s, %[1]s_end := %[2]s, %[3]s; %[1]s < %[1]s_end; %[1]s++ {", p.variable(s.Var), p.expr(s.Args[0]), p.expr(s.Args[1]))
	case ir.Loop:
		p.line("for {")
	default:
		panic("golang: a statement has not been lowered: " + ir.Format([]*ir.Stmt{s}))
	}
	if p.stmts(s.Body); len(s.Else) > 0 {
		p.line("} else {")
		p.stmts(s.Else)
	}
	p.line("}")
}

// atomic works on the aligned word that holds a narrow value.
func (p *printer) atomic(s *ir.Stmt) {
	k, old := s.Moved().Kind, s.Var
	if old == nil {
		old = ir.NewVar("old", s.Moved())
	}
	args, word := p.list(s.Args[1:]), typeName(k)
	call := func(verb string) string { return p.qualified("atomic", verb+strings.ToUpper(word[:1])+word[1:]) }
	switch {
	case s.Op == ir.Add:
		p.define(old, fmt.Sprintf("%s(%s, %s) - %[3]s", call("Add"), p.pointer(s, k), args[0]))
	case s.Op == ir.Const:
		p.define(old, fmt.Sprintf("%s(%s, %s)", call("Swap"), p.pointer(s, k), args[0]))
	case k.Size() >= 4:
		p.define(old, fmt.Sprintf(`func(p *%[1]s, want, next %[1]s) %[1]s {
			for {
				if seen := %[2]s(p); seen != want || %[3]s(p, want, next) {
					return seen
				}
			}
		}(%[4]s, %[5]s, %[6]s)`, word, call("Load"), call("CompareAndSwap"), p.pointer(s, k), args[0], args[1]))
	default:
		word = "uint32"
		p.define(old, fmt.Sprintf(`func(p *%[1]s, want, next %[1]s) %[1]s {
			at := uintptr(%[7]s(p)) & 3
			word := (*uint32)(%[8]s(%[7]s(p), -int64(at)))
			for {
				seen := %[2]s(word)
				if part := %[1]s(seen >> (8 * at)); part != want || %[3]s(word, seen, seen^uint32(want^next)<<(8*at)) {
					return part
				}
			}
		}(%[4]s, %[5]s, %[6]s)`, typeName(k), call("Load"), call("CompareAndSwap"), p.pointer(s, k), args[0], args[1],
			p.qualified("unsafe", "Pointer"), p.qualified("unsafe", "Add")))
	}
}
