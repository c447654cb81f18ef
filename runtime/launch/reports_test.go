package launch_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

func TestCleanFaultReportIsNotFilledAgain(t *testing.T) {
	use(t, separate)
	fills := func(index uint32) (n int, fault any) {
		list := traced(t, func() { fault = recovered(func() { run(lookUpSlices, plain, 2, 0, []uint32{index, 1}, ramp(3)) }) })
		return len(list.of(record.Fill)), fault
	}
	fills(0)
	n, fault := fills(2)
	require.Zero(t, n)
	require.Nil(t, fault)
	_, fault = fills(3)
	require.NotNil(t, fault)
	n, fault = fills(1)
	require.Equal(t, 1, n)
	require.Nil(t, fault)
}
