package gpu_test

import (
	"testing"

	"github.com/nugo-gpu/nugo/internal/check/passtest"
)

func TestTiles(t *testing.T) {
	product.Changes(t, "gpu i(group=2 block=3) j(group=4 block=2) l(block=2) pack=a,b narrow jam depth=4", "tiles", change{
		After: []string{`(?s)aTile\[.*\] = value.*bTile\[.*\] = value.*barrier local.*:= aTile\[.*:= bTile\[.*for l in`},
	})
	product.Refuses(t, map[string]string{
		"gpu i(group=2) j(group=2) pack=c narrow jam depth=4": "c cannot be packed",
		"gpu i(group=2) j(group=2) pack=a narrow jam":         "needs a depth",
		"gpu i(group=3) j(group=2) pack=a narrow jam depth=4": "a power of two",
	})
}

func TestTriangles(t *testing.T) {
	const schedule = "gpu i(group=2 block=2) j(group=2) pack=a flat narrow jam depth=2"
	triangle.Changes(t, schedule, "flatten", change{Before: []string{`for j in 0\.\.i `}, After: []string{`if \(j < i\)`}})
	triangle.Changes(t, schedule, "unguard", change{Before: []string{`if \(j < i\) \{\n.*\n?.*var s`}, After: []string{`if \(j < i\) \{\n\s*c\[`}})
	triangle.Changes(t, schedule, "spread", change{After: []string{`if \(origin < \(origin \+ 3\)\)`}})
	product.Refuses(t, map[string]string{"gpu i(group=2) j(group=2) l(group=2) flat": "bounds depend on the outer counters"})
}

func TestPatches(t *testing.T) {
	for body, halo := range map[string]string{
		"s = a[j*n+i]": "",
		"s = a[i*(m+2)+j] - a[i*(m+2)+j+1] + 2*a[(i+1)*(m+2)+j] - 3*a[(i+1)*(m+2)+j+1]":            "",
		"s = a[i*(m+2)+j+1] + 2*a[(i+1)*(m+2)+j] + 3*a[(i+1)*(m+2)+j+1]":                           "",
		"if j > 0 { s = a[0] * a[i*m+j-1] }; s = 3*s + a[i*m+j]":                                   "",
		"s = a[i*m+max(j-1, 0)] - a[i*m+max(j, 0)] + 2*a[i*m+max(j+1, 0)]":                         "",
		"for y := range min(k, 3) { for x := range min(k, 3) { s = 3*s + a[(i+2-y)*(m+2)+j+x] } }": " halo=2",
	} {
		passtest.Loop(`
		c, a := slice[int32](t, "c", n*m), slice[int32](t, "a", (n+2)*(m+2))
		//nu:work
		for i := range n {
			for j := range m {
				var s int32
				`+body+`
				c[i*m+j] = s
			}
		}`).Changes(t, "gpu i(group=2 block=2) j(group=4) pack=a narrow jam"+halo, "tiles", change{
			Before: []string{`\ba := a\[\(`},
			After:  []string{`(?s)aPatch\[.*\] = value.*barrier local.*a := aPatch\[`},
		})
	}
}

func TestPatchOfARowThatIsReadAgain(t *testing.T) {
	row("int32", "for range k { for j := range min(m, 4) { s = 3*s + a[i*m+j] } }").
		Changes(t, "gpu i(group=2) pack=a narrow jam halo=3", "tiles", change{After: []string{`(?s)aPatch\[.*\] = value.*for j in.*:= aPatch\[`}})
}

func TestStoresAlongRowsAreDrainedTogether(t *testing.T) {
	passtest.Loop(`
		y, a := slice[int32](t, "y", n*m), slice[int32](t, "a", n*m)
		//nu:work
		for i := range n {
			var s int32
			for j := range m {
				s += a[i*m+j]
				y[i*m+j] = s
			}
		}`).Changes(t, "gpu i(group=4) pack=a,y narrow jam depth=2", "tiles", change{After: []string{`(?s)yTile\[.*\] = .*barrier local.*value := yTile\[.*y\[.*\] = value`}})
}

func TestEarly(t *testing.T) {
	passtest.Loop(`
		y, x := slice[int32](t, "y", n), slice[int32](t, "x", n)
		//nu:work
		for i := range n {
			var s int32
			for j := range n {
				if j != i {
					s += x[j] * x[i]
				}
			}
			y[i] = s
		}`).Changes(t, "gpu i(group=4) pack=x narrow jam depth=4", "early", change{
		Before: []string{`(?s)if \(j != i\).*:= x\[`},
		After:  []string{`(?s):= x\[.*for j in.*:= x\[.*j != i`},
	})
}

func TestStream(t *testing.T) {
	passtest.Loop(`
		y, a, x := slice[float32](t, "y", n), slice[float32](t, "a", m), slice[float32](t, "x", k+1)
		start, c := indices[int32](t, n+1, m+1, false), indices[int32](t, m, k+1, t.Risky())
		//nu:work
		for i := range n {
			var s float32
			for j := start[i]; j < start[i+1]; j++ {
				s += a[j] * x[c[j]]
			}
			y[i] = s
		}`).Changes(t, "gpu i(group=2) narrow jam depth=4 stream", "stream", change{
		Before: []string{`check `},
		After:  []string{`(?s)stream\[.*\] = \(a \* x\).*barrier local.*:= stream\[.*fault `},
	})
	scale.Refuses(t, map[string]string{"gpu i(group=2) narrow jam depth=4 stream": "it cannot stream"})
}
