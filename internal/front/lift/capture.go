package lift

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A hostRef names a variable on the host. Until the unit is complete, the root of global k is ^k.
type hostRef struct {
	plan.Path
	name string
}

func (h *hostRef) step(step, text string) *hostRef {
	return &hostRef{plan.Path{Root: h.Root, Steps: append(slices.Clone(h.Steps), step)}, h.name + text}
}

// raw reports whether the variable is in a closure, where the runtime knows no types.
func (h *hostRef) raw() bool {
	for _, step := range slices.Backward(h.Steps) {
		if step[0] == '(' {
			return step == plan.ClosureStep
		}
	}
	return false
}

func (h *hostRef) index(i int64) *hostRef {
	return h.step(strconv.FormatInt(i, 10), fmt.Sprintf("[%d]", i))
}

func (h *hostRef) key() string { return strconv.Itoa(h.Root) + " " + strings.Join(h.Steps, " ") }

// captures remembers what has been asked of the host.
type captures struct {
	params   map[string]*ir.Param
	operands map[string]place
	reduced  map[*ir.Param]*ir.Reduction
	watched  map[*ir.Var]*ir.Site // what the bound and step read
	pool     *ir.Mem              // all constant strings and tables
	pooledAt map[string]int
	hints    map[string]*hint
	tables   map[string]place // of other packages, by qualified name
	origins  map[*ir.Mem]origin
	borrowed map[*ir.Mem]bool // arrays that are used where they are, although Go copies them

	globalReads int
	mirrors     int // how many are being filled
}

func newCaptures() captures {
	return captures{params: map[string]*ir.Param{}, operands: map[string]place{},
		reduced: map[*ir.Param]*ir.Reduction{}, watched: map[*ir.Var]*ir.Site{}, pooledAt: map[string]int{},
		hints: map[string]*hint{}, tables: map[string]place{}, origins: map[*ir.Mem]origin{}, borrowed: map[*ir.Mem]bool{}}
}

// root returns the index of a root, adding it if it is new.
func (l *lifter) root(r source.Root) int {
	i := slices.IndexFunc(l.unit.Roots, func(o source.Root) bool {
		return o.Var == r.Var && o.Type == r.Type && o.Expr == r.Expr && max(o.Kind, source.Shared) == max(r.Kind, source.Shared)
	})
	if i < 0 {
		i, l.unit.Roots = len(l.unit.Roots), append(l.unit.Roots, r)
	}
	return i
}

// share makes sure that the runtime reaches the variable itself, not a copy.
func (l *lifter) share(h *hostRef) {
	if h.Root >= 0 && l.unit.Roots[h.Root].Kind <= source.Result && !slices.ContainsFunc(h.Steps, func(s string) bool { return s == "*" || s[0] == '(' }) {
		l.unit.Roots[h.Root].Kind = source.Shared
	}
}

// lookup returns the place of the variable that an identifier names.
func (l *lifter) lookup(id *ast.Ident, v *types.Var) place {
	if p, ok := l.frame.find(v); p.broken {
		panic(bailout{})
	} else if ok {
		return p
	}
	t := l.concrete(v.Type())
	if isFunc(t) {
		if fn := l.knownFunc(v); fn != nil || isGlobal(v) && !l.nameable(v) {
			return holding(value{t: t, fn: fn})
		}
	}
	if isGlobal(v) {
		return l.global(id, v, t)
	}
	const largest = 256 // a larger struct is cheaper to share than to copy
	r := source.Root{Kind: source.Copied, Var: v}
	if l.pkg.Facts().Addressed[v] || holdsArray(t) || sizeOf(t) > largest {
		r.Kind = source.Shared
	}
	h := &hostRef{plan.Path{Root: l.root(r)}, v.Name()}
	l.hints[h.key()] = hintFor(l.pkg, v)
	return place{t: t, host: h}
}

func isGlobal(obj types.Object) bool { return obj.Parent() == obj.Pkg().Scope() }

func (l *lifter) global(id *ast.Ident, v *types.Var, t types.Type) place {
	if l.nameable(v) {
		l.globalReads++
	} else if !l.linkable(id, v) {
		return l.constantTable(id, v, t)
	}
	i := slices.IndexFunc(l.unit.Globals, func(g *types.Var) bool { return g.Name() == v.Name() && g.Pkg().Path() == v.Pkg().Path() })
	if i < 0 {
		i, l.unit.Globals = len(l.unit.Globals), append(l.unit.Globals, v)
	}
	h := &hostRef{Path: plan.Path{Root: ^i}, name: v.Name()}
	if isDynamic(t) { // its declaration suggests what it holds
		pkg := l.source(id.Pos(), v.Pkg())
		own, _ := pkg.Types.Scope().Lookup(v.Name()).(*types.Var)
		l.hints[h.key()] = hintFor(pkg, own)
	}
	return place{t: t, host: h}
}

// nameable reports whether code in the loop's package can name a package-level object.
func (l *lifter) nameable(obj types.Object) bool {
	path, here := obj.Pkg().Path(), l.pkg.Types.Path()
	if path == here {
		return true
	}
	if len(l.pkg.Importers) > 0 && l.frame.pkg != l.pkg {
		if _, err := l.prog.Package(path); err != nil { // only an importer has it
			return false
		}
	}
	if i := strings.LastIndex("/"+path+"/", "/internal/"); i >= 0 && (i == 0 || !strings.HasPrefix(here+"/", path[:i])) {
		return false
	}
	return obj.Exported() && !strings.HasPrefix(path, "vendor/")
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
	part := func(part plan.Part, k ir.Kind) *ir.Expr { return l.present(l.param(h, part, k)) }
	switch shapeOf(p.t) {
	case scalarShape, complexShape:
		for _, param := range l.scalarsAt(p) {
			if p.site != nil && (direct || len(param.Reads) == 0) {
				param.Reads = append(param.Reads, p.site)
			}
			v.parts = append(v.parts, l.present(param))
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
		l.limitFields(p.t, maxValueFields)
		return eachField(p.t, func(i int, f *types.Var) value {
			if f.Name() == "_" {
				return l.zero(f.Type())
			}
			return l.loadHost(p.field(i), false)
		})
	case interfaceShape, funcShape:
		v.at = &p
	case opaqueShape:
		if isMap(p.t) {
			v.at = &p
		}
	}
	return v
}

func capturedWrite(name string) *ir.Refusal {
	return &ir.Refusal{Cause: "iterations share " + name + ", and this write to it is not a reduction",
		Remedy: "use a form such as s += e or m = max(m, e), declare the variable inside the loop, or give each iteration its own element"}
}

func (l *lifter) refuseWrite(p place) {
	l.letRun(p)
	r, pos := capturedWrite(p.host.name), l.current
	if p.site != nil {
		pos = p.site.Pos
	}
	if source.HasPointers(p.t) {
		r = &ir.Refusal{Cause: "iterations share " + p.host.name + ", of type " + l.typeName(p.t) + ", and only Go can change what it points to",
			Remedy: "declare it inside the loop, or store indices or numbers and set it after the loop"}
	}
	if l.isKernel {
		r = &ir.Refusal{Cause: "threads share " + p.host.name + ", and a kernel cannot write it", Remedy: "write to an element of a slice parameter"}
	}
	l.fail(pos, r.Cause, r.Remedy)
}
