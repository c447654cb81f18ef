package engine

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/plan"
)

func TestMemoFollowsEveryInput(t *testing.T) {
	p := plan.Program{{Op: plan.OpParam, Args: []int64{1}}, {Op: plan.OpFirst}, {Op: plan.OpCount}, {Op: plan.OpUnits}}
	m, in := newMemo(p), plan.Inputs{Params: make([]uint64, 2)}
	for _, change := range []func(){
		func() {}, func() { in.Params[0]++ }, func() { in.Params[1]++ }, func() { in.First++ }, func() { in.Count++ }, func() { in.Units++ },
	} {
		change()
		got, want := make([]plan.Interval, len(p)+1), make([]plan.Interval, len(p)+1)
		m.eval(got, &in)
		p.Eval(want, &in)
		require.Equal(t, want, got)
	}
}
