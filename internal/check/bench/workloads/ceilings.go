package main

import (
	"strings"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

// Hand-written kernels that do nothing but move memory, or multiply and add.

// runStream does a statement for each four of n floats.
func runStream(statement string, n int) result {
	k, err := nu.Compile("kernel void stream(global float4 *restrict to, global const float4 *restrict from) {"+
		"size_t i = get_global_id(0); "+statement+";}", "stream")
	must(err)
	to, from := nu.Wrap(uniform[float32](1, n, -1, 1)), nu.Wrap(uniform[float32](2, n, -1, 1))
	return measureResident(func() { must(k.Launch(nu.Grid(n/4), nu.InOut(to), nu.In(from))) })
}

// Six chains of 64 bytes keep two 256-bit pipelines full, and fit a GPU's registers.
const chains = `
kernel void chains(global SCALAR *out, SCALAR x) {
	VECTOR a = x, b = x + 1, c = x + 2, d = x + 3, e = x + 4, f = x + get_global_id(0);
	VECTOR m = x, y = vloadN(0, out);
	a += y, b += y, c += y, d += y, e += y, f += y;
	for (int i = 0; i < 4096; i++)
		a = a * m + m, b = b * m + m, c = c * m + m, d = d * m + m, e = e * m + m, f = f * m + m;
	vstoreN(a + b + c + d + e + f, 1 + get_global_id(0), out);
}`

// runFMA has each of n threads do 4096 * 6 fused multiply-adds of 64 bytes.
func runFMA[T float32 | float64](scalar, vector string, n int) result {
	k, err := nu.Compile(strings.NewReplacer("SCALAR", scalar, "VECTOR", vector, "N(", vector[len(scalar):]+"(").Replace(chains), "chains")
	must(err)
	out := nu.New[T](16 * (n + 1))
	return measureResident(func() { must(k.Launch(nu.Grid(n), nu.InOut(out), T(0.5))) })
}
