package lift

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/internal/source"
)

// A hostRef names a variable on the host. Until the unit is complete, the root of global k is ^k.
type hostRef struct {
	plan.Path
	name string
}

func (h *hostRef) step(step, text string) *hostRef {
	return &hostRef{plan.Path{Root: h.Root, Steps: append(slices.Clone(h.Steps), step)}, h.name + text}
}

func (h *hostRef) index(i int64) *hostRef {
	return h.step(strconv.FormatInt(i, 10), fmt.Sprintf("[%d]", i))
}

func (h *hostRef) key() string { return strconv.Itoa(h.Root) + " " + strings.Join(h.Steps, " ") }

// captures remembers what has been asked of the host.
type captures struct {
	params   map[string]*ir.Param
	operands map[string]place
	tags     map[*ir.Mem]*ir.Expr
	reduced  map[*ir.Param]*ir.Reduction
	watched  map[*ir.Var]*ir.Site // what the bound and step read
	pool     *ir.Mem              // all constant strings and tables
	pooledAt map[string]int
	mirrors  int // how many are being filled
}

func newCaptures() captures {
	return captures{params: map[string]*ir.Param{}, operands: map[string]place{}, tags: map[*ir.Mem]*ir.Expr{},
		reduced: map[*ir.Param]*ir.Reduction{}, watched: map[*ir.Var]*ir.Site{}, pooledAt: map[string]int{}}
}

// root returns the index of a root, adding it if it is new.
func (l *lifter) root(r Root) int {
	i := slices.IndexFunc(l.unit.Roots, func(o Root) bool {
		return o.Var == r.Var && o.Type == r.Type && (r.Var != nil || o.Kind == r.Kind)
	})
	if i < 0 {
		i, l.unit.Roots = len(l.unit.Roots), append(l.unit.Roots, r)
	}
	return i
}

// share makes sure that the runtime reaches the variable itself, not a copy.
func (l *lifter) share(h *hostRef) {
	if h.Root >= 0 && l.unit.Roots[h.Root].Kind <= Result && !slices.Contains(h.Steps, "*") {
		l.unit.Roots[h.Root].Kind = Shared
	}
}

// lookup returns the place of the variable that an identifier names.
func (l *lifter) lookup(id *ast.Ident, v *types.Var) place {
	for f := l.frame; f != nil; f = f.parent {
		if p, ok := f.vars[v]; ok {
			if p.broken {
				panic(bailout{})
			}
			return p
		}
	}
	t := l.concrete(v.Type())
	if _, ok := t.Underlying().(*types.Signature); ok {
		return holding(value{t: t, fn: l.knownFunc(v)})
	}
	if v.Parent() == v.Pkg().Scope() {
		return l.global(id, v, t)
	}
	const largest = 256 // a larger struct is cheaper to share than to copy
	r := Root{Kind: Copied, Var: v}
	if l.pkg.Facts().Addressed[v] || holdsArray(t) || hostSizes.Sizeof(t) > largest {
		r.Kind = Shared
	}
	return place{t: t, host: &hostRef{plan.Path{Root: l.root(r)}, v.Name()}}
}

func (l *lifter) global(id *ast.Ident, v *types.Var, t types.Type) place {
	if !l.nameable(v) {
		return l.constantTable(id, v, t)
	}
	i := slices.IndexFunc(l.unit.Globals, func(g *types.Var) bool { return g.Name() == v.Name() && g.Pkg().Path() == v.Pkg().Path() })
	if i < 0 {
		i, l.unit.Globals = len(l.unit.Globals), append(l.unit.Globals, v)
	}
	return place{t: t, host: &hostRef{plan.Path{Root: ^i}, v.Name()}}
}

// nameable reports whether code in the loop's package can name a package-level object.
func (l *lifter) nameable(obj types.Object) bool {
	path, here := obj.Pkg().Path(), l.pkg.Types.Path()
	if path == here {
		return true
	}
	if i := strings.LastIndex("/"+path+"/", "/internal/"); i >= 0 && (i == 0 || !strings.HasPrefix(here+"/", path[:i])) {
		return false
	}
	return obj.Exported() && !strings.HasPrefix(path, "vendor/")
}

// knownFunc returns the function in a variable from outside the loop, if it only ever holds one.
func (l *lifter) knownFunc(v *types.Var) *closure {
	facts := l.pkg.Facts()
	if !facts.Fixed(v) || v.Exported() && v.Parent() == v.Pkg().Scope() {
		return nil
	}
	init := ast.Unparen(facts.Init[v])
	if sel, ok := init.(*ast.SelectorExpr); ok && l.pkg.Info.Selections[sel] != nil {
		return nil // a method value, bound to a receiver that is gone
	}
	switch init.(type) {
	case *ast.FuncLit, *ast.Ident, *ast.SelectorExpr:
		saved := l.frame
		l.frame = l.outer
		defer func() { l.frame = saved }()
		return l.expr(init).fn
	}
	return nil
}

func (l *lifter) param(h *hostRef, part plan.Part, k ir.Kind) *ir.Param {
	key := h.key() + " ." + string(part)
	p := l.params[key]
	if p == nil {
		p = &ir.Param{Param: plan.Param{Name: h.name, Path: h.Path, Part: part}}
		if part != plan.Value {
			p.Name = fmt.Sprintf("%s(%s)", part, h.name)
		}
		if part == plan.Value || part == plan.Real || part == plan.Imag {
			p.Type = k.String()
		}
		p.Var = ir.NewInput(p.Name, k)
		l.params[key] = p
		l.Func.Params = append(l.Func.Params, p)
	}
	return p
}

// scalarsAt returns the params of a captured scalar or complex number.
func (l *lifter) scalarsAt(p place) []*ir.Param {
	k := kindOf(p.t)
	if shapeOf(p.t) == complexShape {
		return []*ir.Param{l.param(p.host, plan.Real, k), l.param(p.host, plan.Imag, k)}
	}
	return []*ir.Param{l.param(p.host, plan.Value, k)}
}

// loadHost reads a captured variable. It asks for every field; those that are not used are dropped later.
func (l *lifter) loadHost(p place, direct bool) value {
	h, v := p.host, value{t: p.t}
	part := func(part plan.Part, k ir.Kind) *ir.Expr { return l.param(h, part, k).Var.Ref() }
	switch shapeOf(p.t) {
	case scalarShape, complexShape:
		for _, param := range l.scalarsAt(p) {
			if p.site != nil && (direct || len(param.Reads) == 0) {
				param.Reads = append(param.Reads, p.site)
			}
			v.parts = append(v.parts, param.Var.Ref())
		}
	case pointerShape:
		v.host, v.parts = h.step("*", ""), []*ir.Expr{part(plan.IsNil, ir.Bool)}
	case stringShape:
		return slice(p.t, l.operand(h, plan.Slice, p.t), part(plan.Len, ir.I64), part(plan.Len, ir.I64))
	case sliceShape:
		v = slice(p.t, l.operand(h, plan.Slice, p.t), part(plan.Len, ir.I64), part(plan.Cap, ir.I64))
		v.parts[4] = part(plan.IsNil, ir.Bool)
	case arrayShape:
		if m := l.addressable(p); l.memOf(m.tag).NoAccess != nil {
			v.parts = []*ir.Expr{m.tag, m.offset} // an error only if it is used
		} else {
			return l.load(m)
		}
	case structShape:
		return eachField(p.t, func(i int, f *types.Var) value {
			if f.Name() == "_" {
				return l.zero(f.Type())
			}
			return l.loadHost(p.field(i), false)
		})
	}
	return v
}

// tableDepth returns how many levels of slices lie between an element of type t and plain data, or -1.
func tableDepth(t types.Type, limit int) int {
	if shape := shapeOf(t); limit > 0 && (shape == sliceShape || shape == stringShape) {
		if d := tableDepth(elemOf(t), limit-1); d >= 0 {
			return d + 1
		}
	} else if !source.HasPointers(t) {
		return 0
	}
	return -1
}

// operand returns the memory of a captured variable of type t: its elements, or itself if kind is InPlace.
func (l *lifter) operand(h *hostRef, kind plan.OperandKind, t types.Type) place {
	key := h.key() + " ." + string(kind)
	if p, ok := l.operands[key]; ok {
		return p
	}
	elem := t
	if kind != plan.InPlace || shapeOf(t) == arrayShape {
		elem = elemOf(t)
	}
	p := l.newMem(&ir.Mem{Name: h.name, Space: ir.Global}, t)
	l.operands[key] = p
	m, depth := l.memOf(p.tag), tableDepth(elem, 2)
	if depth < 0 {
		m.NoAccess = &ir.Refusal{Cause: "the elements of " + h.name + " are of type " + l.typeName(elem) + ", which holds pointers",
			Remedy: "put the one element that the loop needs in a variable before it, or copy the fields into slices of plain values"}
		return p
	}
	for ; ; depth-- {
		m.Operand = &plan.Operand{Name: h.name, Kind: kind, Path: h.Path, Elem: hostSizes.Sizeof(elem), Table: depth > 0}
		if kind == plan.InPlace {
			m.Operand.Elem = hostSizes.Sizeof(t)
		}
		m.Stride = sizeOf(elem)
		switch kind {
		case plan.InPlace:
			m.Len = ir.Long(sizeOf(t) / max(m.Stride, 1))
		case plan.Slice, plan.Array:
			m.Len = l.param(h, plan.Len, ir.I64).Var.Ref()
			if kind == plan.Slice && shapeOf(t) == sliceShape {
				m.Cap = l.param(h, plan.Cap, ir.I64).Var.Ref()
			}
		}
		m.Fields, m.Immutable = layout(nil, elem, 0), depth > 0 || shapeOf(t) == stringShape
		l.Func.Operands = append(l.Func.Operands, m)
		if depth == 0 {
			return p
		}
		m.NoWrite = &ir.Refusal{Cause: "the loop assigns a row of " + h.name + ", and a device can only change elements",
			Remedy: "make the rows before the loop, and fill them in it"}
		m.Rows = &ir.Mem{Name: h.name, Space: ir.Global, Table: m}
		m, kind, t, elem = m.Rows, plan.Rows, elem, elemOf(elem)
		l.tags[m] = l.newMem(m, t).tag
	}
}

// hostMemory returns memory that stands for a captured variable whose address is needed.
func (l *lifter) hostMemory(h *hostRef, t types.Type) place {
	if !source.HasPointers(t) || shapeOf(t) == arrayShape {
		l.share(h)
		return l.operand(h, plan.InPlace, t)
	}
	// The variable holds pointers, so a device cannot use its bytes. Fill a private mirror, field by field.
	key := h.key() + " .mirror"
	if p, ok := l.operands[key]; ok {
		return p
	}
	m := &ir.Mem{Name: h.name, Size: sizeOf(t)}
	p := l.newMem(m, t)
	l.operands[key] = p
	const deepest = 3
	if l.mirrors == deepest || holdsArray(t) || arrayRank(t) > 0 {
		m.Space = ir.Global
		m.NoAccess = &ir.Refusal{Cause: h.name + " is reached through a pointer that is chosen at run time, and its type " +
			l.typeName(t) + " is too involved to be followed so", Remedy: "keep the pointer in a variable that is assigned once"}
		return p
	}
	l.mirrors++
	defer func() { l.mirrors-- }()
	fill := l.scope(func() { l.store(p, l.loadHost(place{t: t, host: h}, false)) })
	for _, s := range fill {
		s.Site = nil // the one write that is allowed
	}
	m.NoWrite = capturedWrite(h.name)
	l.prologue = append(append(l.prologue, &ir.Stmt{Do: ir.Alloc, Mem: m}), fill...)
	return p
}

func capturedWrite(name string) *ir.Refusal {
	return &ir.Refusal{Cause: "iterations share " + name + ", and this write to it is not a reduction",
		Remedy: "use a form such as s += e or m = max(m, e), declare the variable inside the loop, or give each iteration its own element"}
}

func (l *lifter) refuseWrite(p place) {
	r, pos := capturedWrite(p.host.name), l.current
	if p.site != nil {
		pos = p.site.Pos
	}
	if l.isKernel {
		r = &ir.Refusal{Cause: "threads share " + p.host.name + ", and a kernel cannot write it", Remedy: "write to an element of a slice parameter"}
	}
	l.fail(pos, r.Cause, r.Remedy)
}
