package opencl

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
)

var scalarNames = [...]string{ir.Bool: "bool", ir.I8: "char", ir.I16: "short", ir.I32: "int", ir.I64: "long",
	ir.U8: "uchar", ir.U16: "ushort", ir.U32: "uint", ir.U64: "ulong", ir.F32: "float", ir.F64: "double", ir.Tag: "ulong"}

// exactName returns a type's name with its sign.
func (p *printer) exactName(t ir.Type) string {
	p.needs.Float64 = p.needs.Float64 || t.Kind == ir.F64
	if t.Lanes == 0 {
		return scalarNames[t.Kind]
	}
	if t.Kind == ir.Bool {
		t.Kind = p.mask
	}
	return scalarNames[t.Kind] + strconv.Itoa(t.Lanes)
}

// typeName returns the name of the type that holds values of t.
func (p *printer) typeName(t ir.Type) string {
	if t.IsInt() {
		t.Kind = t.Unsigned()
	}
	return p.exactName(t)
}

// signedKind returns the signed integer kind of k's size, which is what vector comparisons give.
func signedKind(k ir.Kind) ir.Kind { return k.Unsigned() - ir.U8 + ir.I8 }

// reinterpret returns the bits of an operand as the named type.
func reinterpret(name string, t ir.Type, operand string) string {
	if t.Lanes == 0 {
		return "(" + name + ")" + operand
	}
	return "as_" + name + "(" + operand + ")"
}

// exact prints e with its sign.
func (p *printer) exact(e *ir.Expr) string {
	if e.Type.IsSigned() {
		return reinterpret(p.exactName(e.Type), e.Type, p.expr(e))
	}
	return p.expr(e)
}

// held returns an operand that has e's type with its sign, or one that C has promoted, as the type that holds e.
func (p *printer) held(e *ir.Expr, operand string) string {
	if e.Type.IsSigned() || e.Type.IsInt() && e.Type.Lanes == 0 && e.Type.Size() < 4 {
		return reinterpret(p.typeName(e.Type), e.Type, operand)
	}
	return operand
}

// bare prints e where it needs no parentheses.
func (p *printer) bare(e *ir.Expr) string {
	text, depth := p.expr(e), 0
	for i, c := range text {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			if i > 0 && i == len(text)-1 {
				return text[1:i]
			}
			break
		}
	}
	return text
}

func (p *printer) list(args []*ir.Expr) string {
	texts := make([]string, len(args))
	for i, a := range args {
		texts[i] = p.bare(a)
	}
	return strings.Join(texts, ", ")
}

var positionNames = map[ir.Op]string{ir.GlobalID: "get_global_id", ir.LocalID: "get_local_id", ir.GroupID: "get_group_id",
	ir.GlobalSize: "get_global_size", ir.LocalSize: "get_local_size"}

// builtinNames has the functions of package math whose names in OpenCL differ by more than their case.
var builtinNames = map[string]string{"Abs": "fabs", "RoundToEven": "rint", "InverseSqrt": "rsqrt"}

// expr prints e as an operand.
func (p *printer) expr(e *ir.Expr) string {
	t := e.Type
	if len(e.Args) > 0 && e.Args[0].Type.Kind == ir.F32 && (e.Op <= ir.Le || e.Op == ir.Call || e.Op == ir.Convert) {
		p.needs.Denormals = true
		if (e.Op == ir.Div || e.Name == "Sqrt") && !p.module.FastMath {
			return p.exactly(e)
		}
	}
	switch e.Op {
	case ir.Const:
		return p.constant(e)
	case ir.Ref:
		return p.variable(e.Var)
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.Shl, ir.Neg, ir.Not:
		return p.wrapping(e)
	case ir.Div, ir.Rem, ir.Shr:
		return p.held(e, fmt.Sprintf("(%s %v %s)", p.exact(e.Args[0]), e.Op, p.exact(e.Args[1])))
	case ir.Min, ir.Max:
		return p.held(e, p.extreme(e, p.exact(e.Args[0]), p.exact(e.Args[1])))
	case ir.Eq, ir.Ne:
		return p.toMask(e.Args[0].Type, fmt.Sprintf("(%s %v %s)", p.expr(e.Args[0]), e.Op, p.expr(e.Args[1])))
	case ir.Lt, ir.Le:
		return p.toMask(e.Args[0].Type, fmt.Sprintf("(%s %v %s)", p.exact(e.Args[0]), e.Op, p.exact(e.Args[1])))
	case ir.MulHigh, ir.PopCount, ir.LeadingZeros:
		return map[ir.Op]string{ir.MulHigh: "mul_hi", ir.PopCount: "popcount", ir.LeadingZeros: "clz"}[e.Op] + "(" + p.list(e.Args) + ")"
	case ir.Convert, ir.Exact:
		return p.convert(e)
	case ir.Bitcast:
		return "as_" + p.typeName(t) + "(" + p.bare(e.Args[0]) + ")"
	case ir.Select:
		cond := p.expr(e.Args[0])
		if t.Lanes > 0 && t.Kind != ir.Bool {
			cond = p.converted(cond, t.With(p.mask), t.With(signedKind(t.Kind)))
		}
		text := fmt.Sprintf("(%s ? %s : %s)", cond, p.expr(e.Args[1]), p.expr(e.Args[2]))
		if t.Lanes == 0 && t.IsInt() && t.Size() < 4 {
			return p.held(e, text)
		}
		return text
	case ir.Call:
		if name, own := strings.CutPrefix(e.Name, ir.OwnMath); own {
			return p.mathFunction(name, t) + "(" + p.list(e.Args) + ")"
		}
		return cmp.Or(builtinNames[e.Name], strings.ToLower(e.Name)) + "(" + p.list(e.Args) + ")"
	case ir.Splat:
		if t.Kind == ir.Bool {
			return fmt.Sprintf("((%s)((%s)-(int)%s))", p.typeName(t), scalarNames[p.mask], p.expr(e.Args[0]))
		}
		return fmt.Sprintf("((%s)(%s))", p.typeName(t), p.bare(e.Args[0]))
	case ir.Ramp:
		return fmt.Sprintf("(%s + %s * (%s)(%s))", p.expr(ir.Spread(e.Args[0], t.Lanes)), p.expr(ir.Spread(e.Args[1], t.Lanes)),
			p.typeName(t), eachLane(t.Lanes, ", ", "#"))
	case ir.Lane:
		if t.Kind == ir.Bool {
			return fmt.Sprintf("(%s.s%x != 0)", p.expr(e.Args[0]), e.Bits)
		}
		return fmt.Sprintf("%s.s%x", p.expr(e.Args[0]), e.Bits)
	case ir.AnyLane, ir.AllLanes:
		return p.across(e.Op, e.Args[0].Type) + "(" + p.bare(e.Args[0]) + ")"
	}
	if name := positionNames[e.Op]; name != "" {
		return fmt.Sprintf("(ulong)%s(%d)", name, e.Bits)
	}
	panic("opencl: the operation " + e.Op.String() + " has not been lowered")
}

// exactly prints a float32 division or square root. A device that cannot round them
// correctly takes them through float64, where rounding twice gives the same result.
func (p *printer) exactly(e *ir.Expr) string {
	p.needs.ExactDivide = true
	t, lanes := p.typeName(e.Type), strings.TrimPrefix(p.typeName(e.Type), "float")
	name, params, plain, wide := "nu_div_"+t, "$T a, $T b", "a / b", "convert_$W(a) / convert_$W(b)"
	if e.Op == ir.Call {
		name, params, plain, wide = "nu_sqrt_"+t, "$T a", "sqrt(a)", "sqrt(convert_$W(a))"
	}
	p.helper("NU_WIDE_DIVIDE", "#ifdef NAME\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n")
	p.helper(name, fmt.Sprintf("static inline $T NAME(%s) {\n#ifdef NU_WIDE_DIVIDE\n\treturn convert_$T(%s);\n#else\n\treturn %s;\n#endif\n}\n", params, wide, plain),
		"$T", t, "$W", "double"+lanes)
	return name + "(" + p.list(e.Args) + ")"
}

// extreme prints an integer minimum or maximum. For vectors, a helper of plain operators optimises better than the drivers' built-ins.
func (p *printer) extreme(e *ir.Expr, x, y string) string {
	name := e.Op.String()
	t := p.exactName(e.Type)
	p.helper("nu_"+name+"_"+t, "static inline T NAME(T a, T b) { return a OP b ? a : b; }\n", "T", t, "OP", map[ir.Op]string{ir.Min: "<", ir.Max: ">"}[e.Op])
	return fmt.Sprintf("nu_%s_%s(%s, %s)", name, t, x, y)
}

// wrapping prints an operation that is the same with or without a sign.
func (p *printer) wrapping(e *ir.Expr) string {
	t, x := e.Type, p.expr(e.Args[0])
	promoted := t.IsInt() && t.Lanes == 0 && t.Size() < 4
	if promoted {
		x = "(uint)" + x // C would make it an int, which a product can overflow
	}
	var text string
	switch {
	case e.Op == ir.Neg:
		text = "(-" + x + ")"
	case e.Op == ir.Not && t == ir.Scalar(ir.Bool):
		text = "(!" + x + ")"
	case e.Op == ir.Not:
		text = "(~" + x + ")"
	case e.Op == ir.Add && e.Args[1].Op == ir.Const && t.IsSigned() && int64(e.Args[1].Bits) < 0:
		text = fmt.Sprintf("(%s - %s)", x, p.expr(ir.Unary(ir.Neg, e.Args[1])))
	default:
		text = fmt.Sprintf("(%s %v %s)", x, e.Op, p.expr(e.Args[1]))
	}
	if promoted {
		return p.held(e, text)
	}
	return text
}

func (p *printer) constant(e *ir.Expr) string {
	k := e.Type.Kind
	p.typeName(e.Type)
	switch {
	case k == ir.Bool:
		return strconv.FormatBool(e.Bits != 0)
	case k.IsFloat():
		f := e.Float()
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return p.expr(&ir.Expr{Op: ir.Bitcast, Type: e.Type, Args: []*ir.Expr{ir.Cast(ir.Bitcast, k.Unsigned(), e)}})
		}
		text := strconv.FormatFloat(f, 'g', -1, k.Bits()) // the shortest decimal that reads back exactly
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		if k == ir.F32 {
			text += "f"
		}
		if math.Signbit(f) {
			return "(" + text + ")"
		}
		return text
	}
	text := strconv.FormatUint(ir.Int(k.Unsigned(), int64(e.Bits)).Bits, 10)
	switch k.Size() {
	case 8:
		return text + "UL"
	case 4:
		return text + "U"
	}
	return "(" + p.typeName(e.Type) + ")" + text
}

// toMask turns the result of comparing operands of type t into a bool.
func (p *printer) toMask(t ir.Type, text string) string {
	if t.Lanes == 0 || t.Kind == ir.Bool {
		return text
	}
	return p.converted(text, t.With(signedKind(t.Kind)), t.With(p.mask))
}

// converted converts the lanes of a vector, whose type in C is exactly from, to exactly to.
func (p *printer) converted(text string, from, to ir.Type) string {
	if from == to {
		return text
	}
	p.helper("NU_CONVERT", convertHelper)
	return fmt.Sprintf("NU_CONVERT(%s, %s)", p.exactName(to), text)
}

func (p *printer) convert(e *ir.Expr) string {
	x, from, to := e.Args[0], e.Args[0].Type, e.Type
	text := p.expr(x)
	switch {
	case from.IsInt() && to.IsInt() && from.Size() == to.Size():
		return text
	case from.Kind == ir.Bool && from.Lanes > 0:
		return p.expr(ir.Choose(x, ir.Number(to, 1), ir.Number(to, 0)))
	case from.IsSigned() && (to.IsFloat() || to.Size() > from.Size()):
		text = p.exact(x)
	case from.IsInt():
		from.Kind = from.Unsigned()
	}
	if to.IsInt() && !from.IsFloat() {
		to.Kind = to.Unsigned()
	}
	switch {
	case to.Lanes == 0:
		text = "(" + p.exactName(to) + ")" + text
	case from.Kind == ir.I64 && to.IsFloat(), from.IsFloat() && to.Kind == ir.I64:
		text = p.viaInt32(from, to) + "(" + text + ")"
	default:
		text = p.converted(text, from, to)
	}
	if to.IsSigned() {
		return p.held(e, text)
	}
	return text
}

// viaInt32 returns the name of a conversion between floats and int64, which most processors do a lane at a time unless all fit 32 bits.
func (p *printer) viaInt32(from, to ir.Type) string {
	name, narrow := "nu_"+p.exactName(to)+"_of_"+p.exactName(from), from.With(ir.I32)
	fits := p.converted(p.converted("x", from, narrow), narrow, from) + " == x"
	if from.IsFloat() {
		fits = fmt.Sprintf("%s(x) < %s", p.mathFunction("Abs", from), p.constant(ir.Float(from.Kind, 1<<31-1)))
	}
	p.helper(name, fmt.Sprintf("static inline %s NAME(%s x) {\n\tif (%s(%s)) return %s;\n\treturn %s;\n}\n", p.exactName(to), p.exactName(from),
		p.across(ir.AllLanes, from.With(signedKind(from.Kind))), fits, p.converted(p.converted("x", from, narrow), narrow, to), p.converted("x", from, to)))
	return name
}

// eachLane repeats a pattern, with # for the lane's number and @ for its hexadecimal digit.
func eachLane(lanes int, separator, pattern string) string {
	texts := make([]string, lanes)
	for i := range texts {
		texts[i] = strings.NewReplacer("#", strconv.Itoa(i), "@", strconv.FormatInt(int64(i), 16)).Replace(pattern)
	}
	return strings.Join(texts, separator)
}
