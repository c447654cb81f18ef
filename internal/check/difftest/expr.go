package difftest

import (
	"fmt"
	"slices"
	"strings"
)

// An expr has no effects, cannot fault but for a short slice, and is never constant.
type expr struct {
	text string
	typ  scalar
}

func (e expr) String() string { return e.text }

func newExpr(t scalar, format string, args ...any) expr { return expr{fmt.Sprintf(format, args...), t} }

func (g *generator) expr(t scalar, depth int) expr {
	if depth <= 0 || g.one(5) {
		return g.leaf(t)
	}
	depth--
	switch {
	case g.one(7):
		return expr{g.convert(g.expr(pick(g, g.palette...), depth), t), t}
	case g.one(20):
		return newExpr(t, "choose(%s, %s, %s)", g.condition(depth), g.expr(t, depth), g.expr(t, depth))
	case len(g.callable) > 0 && g.one(4):
		f := pick(g, g.callable...)
		return expr{g.convert(g.call(f, depth), t), t}
	}
	switch t.kind {
	case boolean:
		return g.condition(depth)
	case cmplx:
		return newExpr(t, "(%s %s %s)", g.expr(t, depth), pick(g, "+", "-", "*", "*", "/"), g.operand(t, depth))
	case float:
		return g.floatExpr(t, depth)
	}
	return g.intExpr(t, depth)
}

// operand is expr, or a constant.
func (g *generator) operand(t scalar, depth int) string {
	if g.one(4) {
		return g.literal(t)
	}
	return g.expr(t, depth).text
}

func (g *generator) call(f function, depth int) expr {
	var args []string
	for _, p := range f.params {
		args = append(args, g.operand(p, depth))
	}
	return newExpr(f.result, "%s(%s)", f.name, strings.Join(args, ", "))
}

func (g *generator) leaf(t scalar) expr {
	matching := slices.DeleteFunc(slices.Clone(g.variables), func(v variable) bool { return v.typ != t })
	switch {
	case len(matching) > 0 && (g.pure || g.one(2)):
		return expr{pick(g, matching...).text, t}
	case g.pure || len(g.variables) > 0 && g.one(5):
		v := pick(g, g.variables...)
		return expr{g.convert(expr{v.text, v.typ}, t), t}
	case g.one(7):
		return expr{g.convert(expr{pick(g, g.indices...).text, tInt}, t), t}
	case g.one(7):
		name := g.fresh("s")
		if g.one(4) {
			g.before("%s := value[*struct{ Unused map[int]int; V %s }](t)", name, t)
			return expr{name + ".V", t}
		}
		g.before("%s := value[%s](t)", name, t)
		return expr{name, t}
	}
	return expr{g.load(t), t}
}

// convert turns e into a t, by a route whose result Go defines.
func (g *generator) convert(e expr, t scalar) string {
	switch from := e.typ; {
	case from == t:
		return e.text
	case from.kind == boolean:
		return fmt.Sprintf("choose[%s](%s, %s, 0)", t, e, g.literal(t))
	case t.kind == boolean:
		return fmt.Sprintf("(%s != %s)", e, g.literal(from))
	case from.kind == cmplx && t.kind != cmplx:
		return g.convert(newExpr(tFloat64, "float64(%s(%s))", pick(g, "real", "imag"), e), t)
	case t.kind == cmplx && from.kind != cmplx:
		return fmt.Sprintf("%s(complex(%s, %s))", t, g.convert(e, tFloat32), g.operand(tFloat32, 0))
	case from.kind == float && t.kind == signed:
		return fmt.Sprintf("%s(bounded(%s))", t, e)
	case from.kind == float && t.kind == unsigned:
		return fmt.Sprintf(pick(g, "%s(int32(bounded(%s)))", "%s(max(bounded(%s), 0))", "%s(bitsOf(float64(%s)))"), t, e)
	}
	return fmt.Sprintf("%s(%s)", t, e)
}

func (g *generator) condition(depth int) expr {
	if depth > 0 && g.one(3) {
		return newExpr(tBool, pick(g, "(%s && %s)", "(%s || %s)", "(!%s && %s)", "(%s != %s)"), g.condition(depth-1), g.condition(depth-1))
	}
	t := pick(g, g.palette...)
	switch {
	case len(g.indices) > 0 && g.one(5):
		x := pick(g, g.indices...)
		return newExpr(tBool, "(%s %s)", x.text, pick(g, "> 0", "%2 == 0", "< "+x.limit+"-2", "&7 != 5", "== 3", "<= "+g.indices[0].text+"/2"))
	case !t.ordered():
		return newExpr(tBool, "(%s %s %s)", g.expr(t, depth), pick(g, "==", "!="), g.expr(t, 0))
	}
	return newExpr(tBool, "(%s %s %s)", g.expr(t, depth), pick(g, "<", "<", "<=", ">", ">", ">=", "==", "!="), g.operand(t, 0))
}

func (g *generator) floatExpr(t scalar, depth int) expr {
	x := g.expr(t, depth)
	switch g.IntN(14) {
	case 0:
		return newExpr(t, "(-%s)", x)
	case 1, 2:
		return newExpr(t, "%s(%s, %s)", pick(g, "min", "max"), x, g.operand(t, depth))
	case 3, 4:
		return newExpr(t, "%s(math.%s(float64(%s)))", t, pick(g, "Sqrt", "Sqrt", "Abs", "Abs", "Floor", "Ceil", "Trunc", "Round", "RoundToEven"), x)
	case 5:
		if g.rich {
			// The sign of a NaN is unspecified, hence bounded.
			return newExpr(t, "%s(math.%s(float64(%s), float64(bounded(%s))))", t, pick(g, "Max", "Min", "Copysign", "Dim"), x, g.expr(t, depth))
		}
	}
	return newExpr(t, "(%s %s %s)", x, pick(g, "+", "+", "-", "*", "*", "/"), g.operand(t, depth))
}

func (g *generator) intExpr(t scalar, depth int) expr {
	x := g.expr(t, depth)
	switch g.IntN(16) {
	case 0:
		return newExpr(t, "(%s%s)", pick(g, "-", "^"), x)
	case 1, 2:
		return newExpr(t, "%s(%s, %s)", pick(g, "min", "max"), x, g.operand(t, depth))
	case 3, 4:
		return newExpr(t, "(%s %s %s)", x, pick(g, "<<", ">>", ">>"), g.shiftCount(t, depth))
	case 5, 6:
		return newExpr(t, "(%s %s %s)", x, pick(g, "/", "%"), g.divisor(t, depth))
	case 7:
		if g.rich || g.one(3) {
			width := pick(g, 8, 16, 32, 64)
			return newExpr(t, "%s(bits.%s%d(uint%[3]d(%s)))", t, pick(g, "OnesCount", "LeadingZeros", "TrailingZeros", "Len", "Reverse"), width, x)
		}
	case 8:
		if g.rich {
			return newExpr(t, pick(g, "%s(table[%s&7])", "%s(text[uint8(%s)%%16])", "%s(bits.RotateLeft32(0x8badf00d, int(%s)))"), t, x)
		}
	}
	return newExpr(t, "(%s %s %s)", x, pick(g, "+", "+", "-", "-", "*", "*", "&", "|", "^", "&^"), g.operand(t, depth))
}

func (g *generator) shiftCount(t scalar, depth int) string {
	if g.one(2) {
		return fmt.Sprint(pick(g, 1, 2, 3, 7, t.bits-1, t.bits, 70))
	}
	return fmt.Sprintf(pick(g, "uint8(%s)", "(%s & 7)", "(%s & 63)", "(uint64(%s) %% 80)", "(1 << (%s & 63))"), g.expr(t, depth))
}

func (g *generator) divisor(t scalar, depth int) string {
	if g.one(2) {
		return g.literal(t)
	}
	return fmt.Sprintf(pick(g, "(%s | 1)", "(%s&15 + 1)"), g.expr(t, depth))
}
