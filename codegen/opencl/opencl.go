// Package opencl prints IR as OpenCL C 1.2.
//
// Every integer variable is unsigned in C, where wrapping is then defined, and
// is cast to its signed type only for the operations in which the sign matters.
// Every name has a prefix, so none can collide with a keyword or a macro.
package opencl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// KernelName returns the name in the source of a module's k'th kernel.
func KernelName(m *ir.Module, k int) string {
	return fmt.Sprintf("nu_%s_%s%d", ir.Identifier(m.Name), m.Kernels[k].Name, k)
}

// Print returns a module's source and what a device needs to run it.
func Print(m *ir.Module) (string, plan.Needs) {
	p := &printer{module: m, defined: map[string]bool{}}
	var kernels strings.Builder
	for k := range m.Kernels {
		kernels.WriteString(p.kernel(k))
	}
	if m.FastMath {
		p.needs.FastMath, p.needs.Denormals, p.needs.ExactDivide = true, false, false
	}
	var b strings.Builder
	fmt.Fprintf(&b, "// %s\n", m.Title)
	if p.needs.Float64 {
		b.WriteString("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n")
	}
	if p.needs.Atomics64 || m.Faults {
		b.WriteString("#ifdef cl_khr_int64_base_atomics\n#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n#endif\n")
	}
	fmt.Fprintf(&b, "#pragma OPENCL FP_CONTRACT %s\n", map[bool]string{true: "ON", false: "OFF"}[m.Contract])
	fmt.Fprintf(&b, "typedef struct { ulong w[%d]; } nu_words;\n", max(len(m.Words), 1))
	return b.String() + p.helpers.String() + kernels.String(), p.needs
}

type printer struct {
	module  *ir.Module
	needs   plan.Needs
	helpers strings.Builder
	defined map[string]bool

	// These belong to the kernel being printed.
	out   strings.Builder
	names ir.Namer
	mask  ir.Kind // the type of a lane of a bool vector
	where string
	// written is the memory that it writes.
	written map[*ir.Mem]bool
}

func (p *printer) line(depth int, format string, args ...any) {
	const deepest = 24 // or a long chain of branches would grow with its square
	p.out.WriteString(strings.Repeat("\t", min(depth, deepest)))
	fmt.Fprintf(&p.out, format, args...)
	p.out.WriteByte('\n')
}

func (p *printer) variable(v *ir.Var) string { return p.names.Name(v, "v"+ir.Identifier(v.Name)) }
func (p *printer) memory(m *ir.Mem) string   { return p.names.Name(m, "m"+ir.Identifier(m.Name)) }
func (p *printer) label(l *ir.Label) string  { return p.names.Name(l, "l"+ir.Identifier(l.Name)) }

func (p *printer) kernel(k int) string {
	m, body := p.module, p.module.Kernels[k].Body
	p.out.Reset()
	p.written = ir.Written(body)
	p.names, p.where, p.mask = ir.Namer{Spell: func(s string) string { return s[:1] + "_" + s[1:] }}, "", maskKind(body)

	var used []*ir.Mem
	ir.Walk(body, func(s *ir.Stmt) {
		if s.IsAccess() && !slices.Contains(used, s.Mem) {
			used = append(used, s.Mem)
		}
	})
	params, word := []string{"nu_words words"}, "words.w[%d]"
	if m.Indirect {
		params, word = []string{"global const ulong *words"}, "words[%d]"
	}
	restrict := ""
	if m.Distinct {
		restrict = "restrict "
	}
	for i, mem := range m.Buffers {
		params = append(params, fmt.Sprintf("%s uchar *%sbuffer%d", p.space(mem), restrict, i))
	}
	if m.Faults {
		params = append(params, "volatile global ulong *faults")
	}
	if m.Prints {
		params = append(params, "volatile global ulong *prints")
	}
	if m.ForCPU {
		params = append(params, "volatile global uint *claims")
	}
	if m.ForCPU {
		p.line(0, "\nstatic NU_APART void %s_tiles(%s, nu_cursor cursor) {", KernelName(m, k), strings.Join(params, ", "))
	} else {
		p.line(0, "")
		p.start(KernelName(m, k), params)
	}

	var local int64
	for _, mem := range used {
		switch i := slices.Index(m.Buffers, mem); {
		case mem.Space == ir.Local:
			local += mem.Size
			p.line(1, "local ulong2 %s_words[%d];", p.memory(mem), max((mem.Size+15)/16, 1))
			p.line(1, "local uchar *%[1]s = (local uchar *)%[1]s_words;", p.memory(mem))
		case mem.Operand != nil:
			p.line(1, "%s uchar *%s = buffer%d + (long)"+word+";", p.space(mem), p.memory(mem), i, m.Offsets+i)
		case mem.Space == ir.Global:
			p.line(1, "%s uchar *%s = buffer%d;", p.space(mem), p.memory(mem), i)
		}
	}
	p.needs.Local = max(p.needs.Local, local)
	reads := ir.Reads(body)
	for i, v := range m.Words {
		if reads[v] > 0 {
			raw := ir.NewInput("word", ir.U64)
			text := strings.Replace(p.expr(ir.FromWord(v.Type.Kind, raw.Ref())), p.variable(raw), fmt.Sprintf(word, i), 1)
			p.line(1, "const %s %s = %s;", p.typeName(v.Type), p.variable(v), text)
		}
	}
	p.withLowestFault(body)
	if p.line(0, "}"); m.ForCPU {
		p.callers(KernelName(m, k), params)
	}
	return p.out.String()
}

// start prints the head of a kernel, with the hooks that plan.Variant describes.
func (p *printer) start(name string, params []string) {
	p.helper("NU_FIRST", "#ifndef NAME\n#define NAME\n#define NU_MORE\n#endif\n")
	hint := ""
	if p.module.ForCPU { // Intel's runtime would vectorise its lanes again, across work-items, and take minutes to build that
		hint = "__attribute__((vec_type_hint(float16))) "
	}
	p.line(0, "%skernel void %s(%s NU_MORE) {", hint, name, strings.Join(params, ", "))
	p.line(1, "NU_FIRST")
}

// maskKind returns the integer kind for masks that needs the fewest conversions.
func maskKind(body []*ir.Stmt) ir.Kind {
	var votes [9]int
	ir.VisitExprs(body, func(e *ir.Expr) {
		if e.Type.Lanes > 0 && (e.Op.IsCompare() || e.Op == ir.Select) && e.Args[1].Type.Kind != ir.Bool {
			votes[e.Args[1].Type.Size()]++
		}
	})
	return [...]ir.Kind{0: ir.I32, 1: ir.I8, 2: ir.I16, 4: ir.I32, 8: ir.I64}[slices.Index(votes[:], slices.Max(votes[:]))]
}

var spaces = [...]string{ir.Private: "private", ir.Local: "local", ir.Global: "global"}

// space returns the qualifiers of a pointer into m.
func (p *printer) space(m *ir.Mem) string {
	if m.Space == ir.Global && !p.written[m] {
		return "global const"
	}
	return spaces[m.Space]
}

func (p *printer) stmts(list []*ir.Stmt, depth int) {
	for _, s := range list {
		site := s.Site
		if s.Info != nil {
			site = s.Info.Site
		}
		if site != nil && site.Where != p.where {
			p.where = site.Where
			p.line(depth, "// %s", strings.NewReplacer("\\", "_", "?", "_", "\n", " ").Replace(site.Where))
		}
		if s.Manner == ir.InOrder {
			p.line(depth, "#pragma clang loop vectorize(disable)")
		}
		p.stmt(s, depth)
	}
}

func (p *printer) stmt(s *ir.Stmt, depth int) {
	define := func(value string) { p.line(depth, "%s %s = %s;", p.typeName(s.Var.Type), p.variable(s.Var), value) }
	braces := func(format string, args ...any) {
		p.line(depth, format+"{", args...)
		p.stmts(s.Body, depth+1)
		if len(s.Else) > 0 {
			p.line(depth, "} else {")
			p.stmts(s.Else, depth+1)
		}
		p.line(depth, "}")
	}
	switch s.Do {
	case ir.Let, ir.Decl:
		define(p.bare(s.Args[0]))
	case ir.Assign:
		p.line(depth, "%s = %s;", p.variable(s.Var), p.bare(s.Args[0]))
	case ir.Alloc:
		p.line(depth, "ulong %s_words[%d];", p.memory(s.Mem), max((s.Mem.Size+7)/8, 1))
		p.line(depth, "private uchar *%[1]s = (private uchar *)%[1]s_words;", p.memory(s.Mem))
	case ir.Load:
		define(p.load(s))
	case ir.Store:
		p.line(depth, "%s;", p.store(s))
	case ir.Atomic:
		if s.Var == nil {
			p.line(depth, "%s;", p.atomic(s))
		} else {
			define(p.atomic(s))
		}
	case ir.Fault:
		p.fault(s, depth)
	case ir.Print:
		p.helper("nu_log_room", logRoomHelper, "WORDS", fmt.Sprint(plan.LogWords))
		p.line(depth, "{")
		p.line(depth+1, "uint at = nu_log_room(prints, %d);", len(s.Args)+1)
		for i, e := range append([]*ir.Expr{ir.Long(s.ID + 1)}, s.Args...) {
			p.line(depth+1, "if (at) prints[at + %d] = %s;", i, p.bare(e))
		}
		p.line(depth, "}")
	case ir.If:
		if s.Rare {
			p.helper("NU_RARELY", rarelyHelper)
			braces("if (NU_RARELY(%s)) ", p.bare(s.Args[0]))
		} else {
			braces("if (%s) ", p.bare(s.Args[0]))
		}
	case ir.Block:
		braces("")
		p.line(depth, "%s:;", p.label(s.Label))
	case ir.Exit:
		p.line(depth, "goto %s;", p.label(s.Label))
	case ir.For:
		if s.Manner == ir.Claimed {
			p.eachClaimed(s, depth)
			break
		}
		braces("for (ulong %[1]s = %[2]s, %[1]s_end = %[3]s; (long)%[1]s < (long)%[1]s_end; %[1]s++) ", p.variable(s.Var), p.bare(s.Args[0]), p.bare(s.Args[1]))
	case ir.Loop:
		braces("for (;;) ")
	case ir.Prefetch:
		p.helper("NU_PREFETCH", prefetchHelper)
		p.line(depth, "NU_PREFETCH(%s);", p.address(s.Mem, s.Args[0]))
	case ir.Barrier:
		if s.Manner == ir.LocalFence {
			p.line(depth, "barrier(CLK_LOCAL_MEM_FENCE);")
		} else {
			p.line(depth, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);")
		}
	default:
		panic("opencl: a statement has not been lowered: " + ir.Format([]*ir.Stmt{s}))
	}
}
