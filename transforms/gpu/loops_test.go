package gpu_test

import "github.com/nugo-gpu/nugo/internal/check/passtest"

type change = passtest.Change

// The loops that several tests use.
const (
	scale passtest.Loop = `
		y, x := slice[int32](t, "y", n), slice[int32](t, "x", n)
		//nu:work
		for i := range n {
			y[i] += 3 * x[i]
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
	triangle passtest.Loop = `
		c, a := slice[int32](t, "c", n*n), slice[int32](t, "a", n*k)
		//nu:work
		for i := range n {
			for j := range i {
				var s int32
				for l := range k {
					s += a[i*k+l] * a[j*k+l]
				}
				c[i*n+j] = s
			}
		}`
)
