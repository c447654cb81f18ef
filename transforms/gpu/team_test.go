package gpu_test

import (
	"testing"

	"github.com/nugo-gpu/nugo/internal/check/passtest"
)

// row returns a loop with some statements for each row of a, whose elements have a type.
func row(element, body string) passtest.Loop {
	return passtest.Loop(`
		y, a, b := slice[` + element + `](t, "y", n), slice[` + element + `](t, "a", n*m), slice[` + element + `](t, "b", n*m)
		at, c := slice[int](t, "at", n), indices[int32](t, m, m, t.Risky())
		_, _, _, _ = a, b, at, c
		//nu:work
		for i := range n {
			var s ` + element + `
			` + body + `
			y[i] = s
		}`)
}

const (
	team = "gpu i(group=2) j(group=4 block=2) narrow jam"
	sum  = "for j := range m { s += a[i*m+j] }"
)

func TestTeamSums(t *testing.T) {
	for _, schedule := range []string{team, "gpu i(group=2 block=2) j(group=16) narrow jam across"} {
		row("int32", sum).Changes(t, schedule, "team", change{Before: []string{`for j in`}, After: []string{`(?s)sShares\[.*barrier local.*if \(int32\(member\) < 1\) \{[^}]*y\[`}})
	}
}

func TestTeamKeepsTheOrderOfFloats(t *testing.T) {
	row("float32", sum).Changes(t, team, "team", change{Before: []string{`for j in`}, After: []string{`(?s)sTerms\[.*\] = term.*barrier local.*term := sTerms\[`}})
	row("float32", "for j := i / 2; j < min(i, m); j++ { s += a[i*m+j] }").Changes(t, team, "team", change{After: []string{`(?s)atomic more\[.*sTerms\[`}})
	row("float32", sum).Refuses(t, map[string]string{team + " across": "takes fastmath"})
}

func TestTeamSelects(t *testing.T) {
	for _, test := range []string{"<", "<=", ">", ">="} {
		row("float32", "w := -1\nfor j := range m { if e := a[i*m+j]; e "+test+" s { s, w = e, j } }\nat[i] = w").
			Changes(t, team, "team", change{After: []string{`turnShares\[`}})
	}
}

func TestTeamSelectsAmongSomeTurns(t *testing.T) {
	row("int32", "w := -1\nfor j := range m { if e := a[i*m+j]; j != i && e < s { s, w = e, j } }\nat[i] = w").
		Changes(t, team, "team", change{After: []string{`turnShares\[`}})
	row("int32", "w := -1\nfor j := range m { if e := a[i*m+j]; w < 2 && e < s { s, w = e, j } }\nat[i] = w").
		Refuses(t, map[string]string{team: "from the one before"})
}

func TestTeamSharesALoopWithBoundsFromData(t *testing.T) {
	const loop = "for j := int(c[:m][i%max(m, 1)]); j < m; j++ { s += a[j] }\ns += y[i]"
	row("int32", loop).Changes(t, team, "team", change{After: []string{`(?s)left = .*sShares\[`}})
	row("float32", loop).Changes(t, team, "team", change{After: []string{`(?s)atomic more\[.*sTerms\[`}})
	row("int32", "for j := range min(at[i], m) { s += a[j] }\nat[i] = 0").Refuses(t, map[string]string{team: "do not depend on what it changes"})
}

func TestTally(t *testing.T) {
	const loop = "for j := range m { b[2*i+int(c[j]&1)] += a[i*m+j] }"
	row("int32", loop).Changes(t, team, "tally", change{After: []string{`b\[.*\] \+= `}})
	row("float32", loop).Refuses(t, map[string]string{team: "may be the same element"})
}

func TestTeamOrdersGlobalMemory(t *testing.T) {
	row("int32", "for j := range m { b[i*m+j] = a[i*m+j] }\nfor l := range m { s += b[i*m+m-1-l] }").
		Changes(t, "gpu i(group=2) j(group=4) l(group=4) narrow jam", "team", change{After: []string{`(?s)b\[[^\n]*\] = .*barrier\n.*:= b\[`}})
}

func TestTeamFindsTheFirstFault(t *testing.T) {
	for _, element := range []string{"int32", "float32"} {
		row(element, "for j := range m { s += a[i*m+j] * b[:m][c[j]] }").
			Changes(t, team, "team", change{Before: []string{`check `}, After: []string{`(?s)failed = 1.*barrier local.*if failed \{.*for j in.*fault `}})
	}
}

func TestTeamRefusals(t *testing.T) {
	row("int32", "for j := range m { s = 3*s + a[i*m+j] }").Refuses(t, map[string]string{team: "each turn uses s from the one before"})
	row("int32", "for j := range m - 2 { b[i*m+j+2] = b[i*m+j] }").Refuses(t, map[string]string{team: "may be the same element"})
	row("int32", "if a[i*m] > 0 { "+sum+" }").Refuses(t, map[string]string{team: "may not reach it"})
}
