package opencl

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/nugo-gpu/nugo/codegen/polynomial"
	"github.com/nugo-gpu/nugo/internal/ir"
)

// CPU drivers compute these functions to within one unit in the last place,
// several times slower than the bounds of OpenCL require. The ones here have no
// branches or tables, and give a scalar the same result as a lane of a vector.
// A GPU's own are fast, and are used there.

// mathBodies has each function's statements. $T is its type and $U the unsigned type of that size;
// $name( calls another of them. Adding $magic leaves a whole number, plus the exponent's bias, in the low bits.
var mathBodies = map[string]string{
	// reduce returns exp(x - k*ln 2) - 1.
	"reduce": `$T k = $RoundToEven(x * $log2e), r = x;
	$subtractLn2
	*whole = k;
	$T t = r;
	$exp
	return r + r * r * p;`,
	"expm1": `$T k, p = $reduce(x, &k), scale = as_$T(as_$U(k + $magic) << $fraction);
	return (scale - $one) + scale * p;`,
	// The scale comes in two halves, so that neither overflows on its own.
	"Exp": `x = x > $expLimit ? ($T)($expLimit) : x;
	x = x < -$expLimit ? ($T)(-$expLimit) : x;
	$T k, p = $reduce(x, &k);
	$U part = as_$U(k * $half + $magic), rest = as_$U(k + $magic) - part + $bias;
	$T first = as_$T(part << $fraction);
	return (first + first * p) * as_$T(rest << $fraction);`,
	"Erf": `$T t = $Abs(x);
	t = t > $erfLimit ? ($T)($erfLimit) : t;
	$erf
	return as_$T((as_$U($expm1(-t * p)) & ~$sign) | (as_$U(x) & $sign));`,
	"Tanh": `$T a = $Abs(x), e = $expm1(-$two * (a > $twenty ? ($T)($twenty) : a));
	return as_$T((as_$U(e / ($two + e)) & ~$sign) | (as_$U(x) & $sign));`,
	"Log": `$U bits = as_$U(x < $tiny ? x * $lift : x) + ($oneBits - $rootBits);
	$T e = as_$T(bits >> $fraction | $wholeBits) - (x < $tiny ? ($T)($wholeLifted) : ($T)($wholeBias));
	$T f = as_$T((bits & $mantissa) + $rootBits) - $one, s = f / ($two + f), t = s * s;
	$log
	$T r = e * $ln2High + (f - (s * (f - t * p) - e * $ln2Low));
	r = x < $inf ? r : x;
	return x <= $zero ? (x == $zero ? ($T)(-$inf) : ($T)($nan)) : r;`,
	// wave returns sin(x - k*pi/2), negated if turns is odd.
	"wave": `$T r = x;
	$subtractHalfPi
	$T t = r * r;
	$sin
	return as_$T(as_$U(r + r * t * p) ^ (as_$U(turns + $even) << $last));`,
	"Sin": `$T k = $RoundToEven(x * $overPi), r = x == $zero ? x : $wave(x, k + k, k);
	return $someBeyond ? ($Abs(x) < $sinLimit ? r : sin(x)) : r;`,
	"Cos": `$T k = $RoundToEven(x * $overPi - $half), r = $wave(x, k + k + $one, k + $one);
	return $someBeyond ? ($Abs(x) < $sinLimit ? r : cos(x)) : r;`,
	// head keeps so few of x's bits that a product of two such is exact.
	"head": `return as_$T(as_$U(x) & $headBits);`,
	// Pow carries the logarithm in two parts. The driver's is left what is special, what may
	// be large enough for the error to grow, and the powers that people expect to be exact.
	"Pow": `$U bits = as_$U(x) + ($oneBits - $rootBits);
	$T e = as_$T(bits >> $fraction | $wholeBits) - $wholeBias;
	$T f = as_$T((bits & $mantissa) + $rootBits) - $one, inverse = $one / ($two + f), sHigh = $head(f * inverse), fHigh = $head(f);
	$T sLow = (f - $two * sHigh - sHigh * fHigh - sHigh * (f - fHigh)) * inverse, s = sHigh + sLow, t = s * s;
	$log
	$T small = $two * sLow + s * t * p + e * $ln2Low, high = $head(e * $ln2High + $two * sHigh + small);
	$T low = e * $ln2High - high + $two * sHigh + small, yHigh = $head(y);
	$T zHigh = yHigh * high, zLow = (y - yHigh) * high + y * low, z = zHigh + zLow, r = $Exp(z);
	r += r * (zHigh - z + zLow);
#define NU_USUAL ((x >= $tiny) & (x < $inf) & ($Abs(z) < $powLimit) & ($RoundToEven(y + y) != y + y))
	return $all(NU_USUAL) ? r : (NU_USUAL ? r : pow(x, y));
#undef NU_USUAL`,
	"Abs": `return as_$T(as_$U(x) & ~$sign);`,
}

var mathParams = map[string]string{"reduce": ", $T *whole", "wave": ", $T k, $T turns", "Pow": ", $T y"}

// roundings are the functions that Clang makes one instruction of, where a driver's library may not.
var roundings = map[string]string{"Floor": "floor", "Ceil": "ceil", "Trunc": "trunc", "RoundToEven": "roundeven"}

// mathFunction returns the name to call for a function of package math.
func (p *printer) mathFunction(name string, t ir.Type) string {
	builtin := map[string]string{"Abs": "fabs", "RoundToEven": "rint", "InverseSqrt": "rsqrt"}[name]
	if builtin == "" {
		builtin = strings.ToLower(name)
	}
	typeName := p.typeName(t)
	own, body := "nu_"+name+"_"+typeName, mathBodies[name]
	switch {
	case p.defined[own]:
		return own
	case roundings[name] != "":
		p.helper("NU_HAS", hasHelper)
		// Oclgrind, which compiles to SPIR, has these builtins but cannot run them.
		body = fmt.Sprintf("#if NU_HAS(__builtin_elementwise_%s) && !defined(__SPIR__)\n\treturn __builtin_elementwise_%[1]s(x);\n#else\n\treturn %s(x);\n#endif", roundings[name], builtin)
	case name == "InverseSqrt":
		body = p.inverseSqrt(t)
	case name == "Pow" && t.Kind == ir.F32:
		p.helper(own, p.narrowPow(t))
		return own
	case body == "":
		return builtin
	}
	pragma := "#pragma OPENCL FP_CONTRACT ON\n"
	if polynomial.IsShared(name) || name == "reduce" || name == "expm1" {
		pragma = "" // they fuse only if the loop may, so that goroutines can give the same bits
	}
	text := p.mathText("static inline __attribute__((always_inline)) $T NAME($T x"+mathParams[name]+") {\n"+pragma+"\t"+body+"\n}\n", t)
	p.helper(own, text)
	return own
}

// mathText fills in a function's text, and defines what it calls.
func (p *printer) mathText(text string, t ir.Type) string {
	c, k := polynomial.Precisions[t.Kind], t.Kind
	float := func(v float64) string { return p.constant(ir.Float(k, v)) }
	bits := func(v float64) string { return p.constant(ir.To(k.Unsigned(), ir.Word(ir.Float(k, v)))) }
	whole := func(v int64) string { return p.constant(ir.Int(k.Unsigned(), v)) }
	// Two interleaved chains, for the even and the odd powers, halve the wait for each result.
	chained := func(coefs []float64) string {
		var chains [2]string
		for i := len(coefs) - 1; i >= 0; i-- {
			if chain := &chains[i%2]; *chain == "" {
				*chain = float(coefs[i])
			} else {
				*chain = fmt.Sprintf("(%s * tt + %s)", *chain, float(coefs[i]))
			}
		}
		return fmt.Sprintf("$T tt = t * t, p = %s * t + %s;", chains[1], chains[0])
	}
	subtract := func(parts []float64) (text string) {
		for _, part := range parts {
			text += "r -= k * " + float(part) + "; "
		}
		return text
	}
	unit := math.Ldexp(1, c.Fraction)
	if strings.Contains(text, "$someBeyond") {
		beyond := "!($Abs(x) < $sinLimit)"
		if t.Lanes > 0 {
			beyond = p.across(ir.AnyLane, t.With(signedKind(k))) + "(" + beyond + ")"
		}
		text = strings.ReplaceAll(text, "$someBeyond", beyond)
	}
	if strings.Contains(text, "$all(") {
		all := ""
		if t.Lanes > 0 {
			all = p.across(ir.AllLanes, t.With(signedKind(k)))
		}
		text = strings.ReplaceAll(text, "$all", all)
	}
	for _, name := range []string{"Abs", "RoundToEven", "reduce", "expm1", "wave", "head", "Exp"} {
		if call := "$" + name + "("; strings.Contains(text, call) {
			text = strings.ReplaceAll(text, call, p.mathFunction(name, t)+"(")
		}
	}
	text = strings.NewReplacer(
		"$expLimit", float(c.ExpLimit), "$erfLimit", float(c.ErfLimit), "$sinLimit", float(c.SinLimit), "$log2e", float(math.Log2E),
		"$exp", chained(c.Exp), "$log", chained(c.Log), "$erf", chained(c.Erf), "$sin", chained(c.Sin),
		"$subtractLn2", subtract(c.Ln2), "$subtractHalfPi", subtract(c.HalfPi), "$ln2High", float(c.Ln2[0]), "$ln2Low", float(c.Ln2[1]),
		"$magic", float(1.5*unit+float64(c.Bias)), "$even", float(1.5*unit), "$overPi", float(1/math.Pi),
		"$oneBits", bits(1), "$rootBits", bits(math.Sqrt2/2), "$wholeBits", bits(unit), "$mantissa", whole(1<<c.Fraction-1),
		"$wholeBias", float(unit+float64(c.Bias)), "$wholeLifted", float(unit+float64(c.Bias+c.Fraction)),
		"$tiny", float(math.Ldexp(1, 1-c.Bias)), "$lift", float(unit), "$inf", float(math.Inf(1)), "$nan", float(math.NaN()),
		"$zero", float(0), "$half", float(0.5), "$one", float(1), "$two", float(2), "$twenty", float(20),
		"$headBits", whole(-1<<32), "$powLimit", float(64),
		"$sign", whole(-1<<(k.Bits()-1)), "$bias", whole(int64(c.Bias)), "$fraction", strconv.Itoa(c.Fraction), "$last", strconv.Itoa(k.Bits()-1),
	).Replace(text)
	return strings.NewReplacer("$T", p.typeName(t), "$U", p.typeName(t.With(k.Unsigned()))).Replace(text)
}

// inverseSqrt refines the processor's estimate by one step of Newton's method. The clamp replaces the NaN that 0 and infinity give there.
func (p *printer) inverseSqrt(t ir.Type) string {
	switch {
	case t.Kind != ir.F32 || t.Lanes < 8:
		return "return $one / sqrt(x);"
	case t.Lanes > 8:
		return fmt.Sprintf("return ($T)(%s(x.lo), %[1]s(x.hi));", p.mathFunction("InverseSqrt", ir.Type{Kind: ir.F32, Lanes: t.Lanes / 2}))
	}
	return `#if defined(__clang__) && defined(__AVX__)
	$T e = __builtin_ia32_rsqrtps256(x), t = x * e * e;
	return e * (1.5f - 0.5f * (t < $two ? t : ($T)($two)));
#else
	return rsqrt(x);
#endif`
}

// narrowPow computes a float32 power of a positive number in float64, whose error does not show.
func (p *printer) narrowPow(t ir.Type) string {
	wide := t.With(ir.F64)
	cast := func(text string, from, to ir.Type) string {
		if t.Lanes == 0 {
			return "(" + p.typeName(to) + ")(" + text + ")"
		}
		return p.converted(text, from, to)
	}
	power := fmt.Sprintf("%s(%s * %s(%s))", p.mathFunction("Exp", wide), cast("y", t, wide), p.mathFunction("Log", wide), cast("x", t, wide))
	usual := "(x > $zero) & (x < $inf) & ($Abs(y) < $inf)"
	all := usual
	if t.Lanes > 0 {
		all = p.across(ir.AllLanes, t.With(ir.I32)) + "(" + usual + ")"
	}
	return p.mathText(fmt.Sprintf("static inline $T NAME($T x, $T y) {\n\t$T r = %s;\n\treturn (%s) ? r : ((%s) ? r : pow(x, y));\n}\n",
		cast(power, wide, t), all, usual), t)
}
