package cpu_test

import "github.com/nugo-gpu/nugo/internal/check/passtest"

// The loops that several tests use.
const (
	scale passtest.Loop = `
		y, x := slice[int32](t, "y", n), slice[int32](t, "x", n)
		//nu:work
		for i := range n {
			y[i] += 3 * x[i]
		}`
	stencil passtest.Loop = `
		b, a := slice[int32](t, "b", n*m), slice[int32](t, "a", n*m)
		//nu:work
		for i := range n {
			for j := 1; j < m-1; j++ {
				b[i*m+j] = a[i*m+j-1] + a[i*m+j+1]
			}
		}`
	product passtest.Loop = `
		c, a, b := slice[int32](t, "c", n*m), slice[int32](t, "a", n*k), slice[int32](t, "b", k*m)
		//nu:work
		for i := range n {
			for j := range m {
				var s int32
				for l := range k {
					s += a[i*k+l] * b[l*m+j]
				}
				c[i*m+j] = s
			}
		}`
	rowSums passtest.Loop = `
		y, a := slice[int32](t, "y", n), slice[int32](t, "a", n*m)
		//nu:work
		for i := range n {
			var s int32
			for j := range m {
				s += a[i*m+j]
			}
			y[i] = s
		}`
	gather passtest.Loop = `
		y, x, at := slice[int32](t, "y", n), slice[int32](t, "x", m+1), indices[int](t, n, m+1, t.Risky())
		//nu:work
		for i := range n {
			y[i] = x[at[i]]
		}`
	histogram passtest.Loop = `
		bins, data := counts[int32](t, "bins", 256), slice[uint8](t, "data", n)
		//nu:work
		for i := range n {
			bins[data[i]]++
		}`
)

type change = passtest.Change
