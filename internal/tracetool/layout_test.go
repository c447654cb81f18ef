package tracetool

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "lay the net out again with Graphviz, and rewrite golden files")

// The stored layout must be of the net as it is now.
func TestLayout(t *testing.T) {
	source := newFigure().dot()
	if *update {
		cmd := exec.Command("dot", "-Tjson0")
		cmd.Stdin, cmd.Stderr = bytes.NewReader(source), os.Stderr
		out, err := cmd.Output()
		require.NoError(t, err, "install Graphviz: apt-get install graphviz")
		require.NoError(t, os.WriteFile("web/net.json", out, 0o666))
		require.NoError(t, os.WriteFile("testdata/net.dot", source, 0o666))
	}
	laidOut, err := os.ReadFile("testdata/net.dot")
	require.NoError(t, err)
	require.Equal(t, string(laidOut), string(source), "the net has changed; run go generate")
}
