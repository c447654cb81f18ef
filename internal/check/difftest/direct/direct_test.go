package direct

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/check/difftest"
	"github.com/nugo-gpu/nugo/internal/check/scratch"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

func TestEveryPassKeepsTheResultsOfRandomLoops(t *testing.T) {
	loops := uint64(140)
	if testing.Short() {
		loops = 6
	}
	seen := map[string]int{}
	tester := Tester{Schedules: 16, Trials: 3, EveryPass: true, ran: func(s schedule.Schedule) {
		for _, word := range strings.FieldsFunc(s.String(), func(r rune) bool { return !unicode.IsLetter(r) }) {
			seen[word]++
		}
	}}
	for seed := range loops {
		if f := tester.Test(difftest.Generate(seed)); f != nil {
			t.Errorf("%v\n%s", f, Shrink(f, 5*time.Second).Source)
		}
	}
	t.Logf("%+v", tester.Counts)
	assert.Greater(t, tester.Pairs, 14*int(loops))
	assert.Greater(t, tester.Stages, 3*tester.Pairs)
	for _, list := range fields {
		for _, f := range list {
			if part := f.Tag.Get("part"); part != "" && part != "instance" && !testing.Short() {
				assert.Positive(t, seen[part], "no schedule with %s applied to any trial", part)
			}
		}
	}
}

func TestDriverAgreesWithInterpreter(t *testing.T) {
	scratch.SkipIfShort(t)
	for name, value := range map[string]string{"NU_DEVICE": "opencl", "NU_CACHE": t.TempDir(), "POCL_WORK_GROUP_SPECIALIZATION": "0"} {
		t.Setenv(name, value)
	}
	tester := Tester{Schedules: 2, Trials: 8}
	for seed := range uint64(4) {
		if f := tester.TestOnDriver(difftest.Generate(seed)); f != nil {
			t.Errorf("%v\n%s", f, f.Source)
		}
	}
	assert.Equal(t, 8, tester.Pairs)
}

var sum = difftest.Loop{Name: "loopX", Source: `package main

func loopX(t *trial) {
	n, _, _, _ := t.Start(1, 1)
	a, b := slice[int](t, "a", n), slice[int](t, "b", n)
	//nu:work
	for i := range n {
		b[i] *= 12345
		a[i] += 7
	}
}
`}

func TestWrongPassIsNamedAndItsLoopShrunk(t *testing.T) {
	for _, name := range []string{"grid", "spread", "finish"} {
		tester := Tester{Schedules: 4, Trials: 1, EveryPass: true, tamper: func(stage *pass.Stage) {
			if stage.Pass != name {
				return
			}
			stage.Steps = slices.Clone(stage.Steps)
			stage.Steps[0].Body = ir.RewriteExprs(stage.Steps[0].Body, func(e *ir.Expr) *ir.Expr {
				if e.Op == ir.Add && e.Args[1].Is(7) {
					return ir.Minus(e.Args[0], e.Args[1])
				}
				return e
			})
		}}
		f := tester.Test(sum)
		require.NotNil(t, f, name)
		assert.Equal(t, name, f.Pass)
		assert.Contains(t, f.Detail, "a[0] has")
		if shrunk := Shrink(f, time.Minute); assert.Contains(t, shrunk.Source, "+= 7") {
			assert.False(t, strings.Contains(shrunk.Source, "12345"), shrunk.Source)
		}
	}
}
