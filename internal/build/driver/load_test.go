package driver

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLoadChecksDependenciesOnDemand(t *testing.T) {
	program, pkgs, err := Load("testdata/load", ".")
	require.NoError(t, err)
	require.Len(t, pkgs, 1)
	require.Len(t, pkgs[0].Directives.Loops, 1)

	for _, path := range []string{"math", "math/bits"} {
		dep, err := program.Package(path)
		require.NoError(t, err)
		require.NotEmpty(t, dep.Files)
		require.Equal(t, path, dep.Types.Path())
	}
	_, err = program.Package("net/http")
	require.ErrorContains(t, err, "not imported")
}
