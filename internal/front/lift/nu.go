package lift

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

const nuPath = "github.com/nugo-gpu/nugo/runtime/nu"

// nuType returns the name of a type of package nu, or "".
func nuType(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == nuPath {
		return named.Obj().Name()
	}
	return ""
}

// arrayRank returns the dimensions of a nu.Array, nu.Array2 or nu.Array3, and 0 for any other type.
func arrayRank(t types.Type) int {
	return map[string]int{"Array": 1, "Array2": 2, "Array3": 3}[nuType(t)]
}

var positions = map[string]ir.Op{
	"Thread.Global": ir.GlobalID, "Thread.Local": ir.LocalID, "Thread.Group": ir.GroupID,
	"Thread.GlobalSize": ir.GlobalSize, "Thread.LocalSize": ir.LocalSize,
}

// nuCall evaluates a call into package nu.
func (l *lifter) nuCall(c *closure, key string, args []value, at ast.Expr) value {
	site := l.at(at)
	if (strings.HasPrefix(key, "Thread.") || key == "Local") && !l.isKernel && !l.anyType {
		l.fail(site.Pos, "nu."+key+" is for explicit kernels", "call it from a function marked //nu:kernel")
	}
	if op, ok := positions[key]; ok {
		position := ir.Long(0) // in a dimension that no grid has
		if op == ir.GlobalSize || op == ir.LocalSize {
			position = ir.Long(1)
		}
		for dim := 2; dim >= 0; dim-- {
			position = ir.Choose(ir.Binary(ir.Eq, args[1].num(), ir.Long(dim)), ir.Position(op, dim), position)
		}
		return scalar(intType, position)
	}
	switch {
	case key == "Thread.Barrier":
		l.Add(&ir.Stmt{Do: ir.Barrier, Site: site})
		return value{}
	case key == "Local":
		return l.localMemory(c.typeArgs[0], args[1].num(), site)
	case key == "AtomicAdd":
		x := l.Let("x", args[1].num())
		sum := scalar(args[1].t, ir.Plus(l.atomic(ir.Add, args[0], site, x), x))
		if c.fn.Signature().Results().Len() == 0 {
			return value{}
		}
		return sum
	case c.receiver != nil && shapeOf(args[0].t) == pointerShape && arrayRank(elemOf(args[0].t)) > 0:
		return l.arrayCall(c.fn, args[0], args[1:], site)
	}
	l.fail(site.Pos, "nu."+key+" cannot be called on a device", "call it outside the loop")
	return value{}
}

func (l *lifter) localMemory(elem types.Type, length *ir.Expr, site *ir.Site) value {
	n, ok := length.Int()
	if !ok && l.anyType {
		n, ok = 1, true
	}
	switch {
	case !ok || n < 0:
		l.fail(site.Pos, "nu.Local needs a constant size", "use the largest size that a group needs")
	case source.HasPointers(elem):
		l.fail(site.Pos, "the elements of local memory cannot hold pointers", "store indices instead")
	case l.loops > 0:
		l.fail(site.Pos, "nu.Local cannot be called in a loop", "call it once, before the loop")
	}
	return slice(types.NewSlice(elem), l.newMem(&ir.Mem{Name: "local", Space: ir.Local, Size: n * sizeOf(elem)}, elem), ir.Long(n), ir.Long(n))
}

// arrayView returns the elements of the *nu.Array at h, or of its relatives, as a slice.
func (l *lifter) arrayView(h *hostRef, elem types.Type) value {
	t, n := types.NewSlice(elem), l.param(h, plan.Len, ir.I64).Var.Ref()
	return slice(t, l.operand(h, plan.Array, t), n, n)
}

func (l *lifter) arrayCall(fn *types.Func, array value, args []value, site *ir.Site) value {
	if l.anyType {
		array = value{t: array.t, host: &hostRef{plan.Path{Root: -1, Steps: []string{array.t.String(), "*"}}, "array"}, parts: one(ir.Truth(false))}
	}
	if array.host == nil || len(array.host.Steps) == 0 || array.host.Steps[len(array.host.Steps)-1] != "*" {
		l.fail(site.Pos, "which nu array this is must be known when the loop starts", "keep the pointer in a variable that is assigned once, outside the loop")
	}
	l.deref(array, site)
	named := types.Unalias(elemOf(array.t)).(*types.Named)
	h := &hostRef{plan.Path{Root: array.host.Root, Steps: array.host.Steps[:len(array.host.Steps)-1]}, array.host.name}
	flat, rank := l.arrayView(h, named.TypeArgs().At(0)), arrayRank(named)
	dims := []value{scalar(intType, flat.length())}
	if rank > 1 {
		dims = nil
		for _, part := range []plan.Part{plan.Dim0, plan.Dim1, plan.Dim2}[:rank] {
			dims = append(dims, scalar(intType, l.param(h, part, ir.I64).Var.Ref()))
		}
	}
	element := func() place {
		i := ir.Long(0)
		for d, dim := range dims {
			i = ir.Plus(ir.Times(i, dim.num()), l.checkIndex(args[d], dim.num(), site))
		}
		return flat.element(i, site)
	}
	switch fn.Name() {
	case "Len":
		return scalar(intType, flat.length())
	case "Dims":
		return value{fields: dims}
	case "Read", "Write":
		return flat
	case "Flat":
		return l.as(array, fn.Signature().Results().At(0).Type())
	case "At":
		return l.load(element())
	case "Set":
		l.store(element(), args[rank])
		return value{}
	}
	l.fail(site.Pos, fn.Name()+" of a nu array cannot be called on a device", "call it outside the loop")
	return value{}
}
