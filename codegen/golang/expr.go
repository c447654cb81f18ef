package golang

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/nugo-gpu/nugo/codegen/polynomial"
	"github.com/nugo-gpu/nugo/internal/ir"
)

func typeName(k ir.Kind) string {
	if k == ir.Tag {
		return "uint64"
	}
	return k.String()
}

func (p *printer) list(args []*ir.Expr) []string {
	texts := make([]string, len(args))
	for i, a := range args {
		texts[i] = p.expr(a)
	}
	return texts
}

// temporary prints a statement that names a value.
func (p *printer) temporary(value string) string {
	name := p.variable(ir.NewVar("t", ir.Type{}))
	p.line("%s := %s", name, value)
	return name
}

// expr returns e as an operand. What Go has no operator for, it first computes in statements.
func (p *printer) expr(e *ir.Expr) string {
	if e.Op == ir.Call && polynomial.IsShared(e.Name) {
		var b ir.Builder
		result := polynomial.Expand(&b, e.Name, e.Args[0])
		p.stmts(b.List)
		return p.expr(result)
	}
	k, args := e.Type.Kind, p.list(e.Args)
	name := typeName(k)
	switch e.Op {
	case ir.Const:
		return p.constant(e)
	case ir.Ref:
		return p.variable(e.Var)
	case ir.GlobalID:
		return "item"
	case ir.Min, ir.Max:
		r, other := p.temporary(args[0]), p.temporary(args[1])
		p.line("if %[2]s %[3]s %[1]s {\n%[1]s = %[2]s\n}", r, other, map[ir.Op]string{ir.Min: "<", ir.Max: ">"}[e.Op])
		return r
	case ir.Select:
		r := p.temporary(args[2])
		p.line("if %s {\n%s = %s\n}", args[0], r, args[1])
		return r
	case ir.Neg:
		return "(-" + args[0] + ")"
	case ir.Not:
		if k == ir.Bool {
			return "(!" + args[0] + ")"
		}
		return "(^" + args[0] + ")"
	case ir.Shl, ir.Shr:
		return fmt.Sprintf("(%s %v %v(%s))", args[0], e.Op, k.Unsigned(), args[1])
	case ir.MulHigh:
		r := p.variable(ir.NewVar("t", ir.Type{}))
		p.line("%s, _ := %s(%s, %s)", r, p.qualified("bits", "Mul64"), args[0], args[1])
		return r
	case ir.PopCount, ir.LeadingZeros:
		return fmt.Sprintf("uint64(%s(%s))", p.qualified("bits", map[ir.Op]string{ir.PopCount: "OnesCount64", ir.LeadingZeros: "LeadingZeros64"}[e.Op]), args[0])
	case ir.Convert, ir.Exact:
		if e.Args[0].Type.Kind == ir.Bool {
			r := p.temporary(name + "(0)")
			p.line("if %s {\n%s = 1\n}", args[0], r)
			return r
		}
		return name + "(" + args[0] + ")"
	case ir.Bitcast:
		return p.bitcast(k, args[0])
	case ir.Call:
		for i := range args {
			args[i] = "float64(" + args[i] + ")"
		}
		return fmt.Sprintf("%s(%s(%s))", name, p.qualified("math", e.Name), strings.Join(args, ", "))
	}
	op := e.Op.String()
	if k == ir.Bool && !e.Op.IsCompare() {
		op = map[ir.Op]string{ir.And: "&&", ir.Or: "||", ir.Xor: "!="}[e.Op]
	}
	if k.IsFloat() && e.Op == ir.Mul { // the conversion keeps Go from fusing, on the platforms where it would
		return fmt.Sprintf("%s(%s * %s)", name, args[0], args[1])
	}
	return fmt.Sprintf("(%s %s %s)", args[0], op, args[1])
}

func (p *printer) bitcast(to ir.Kind, operand string) string {
	suffix := "bits"
	if to.IsFloat() {
		suffix = "frombits"
	}
	return fmt.Sprintf("%s(%s)", p.qualified("math", fmt.Sprint("Float", to.Bits(), suffix)), operand)
}

func (p *printer) constant(e *ir.Expr) string {
	k := e.Type.Kind
	switch f := e.Float(); {
	case k == ir.Bool:
		return strconv.FormatBool(e.Bits != 0)
	case k.IsSigned():
		return fmt.Sprintf("%v(%d)", k, int64(e.Bits))
	case !k.IsFloat():
		return fmt.Sprintf("%s(%d)", typeName(k), e.Bits)
	case math.IsNaN(f) || math.IsInf(f, 0) || f == 0 && math.Signbit(f):
		return p.bitcast(k, fmt.Sprintf("%#x", ir.Word(e).Bits))
	default:
		return fmt.Sprintf("%v(%s)", k, strconv.FormatFloat(f, 'g', -1, k.Bits()))
	}
}
