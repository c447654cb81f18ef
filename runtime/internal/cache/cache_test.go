package cache

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyIntactFilesOfTheFormatLoad(t *testing.T) {
	s := Shelf{t.TempDir(), "things", "thing-1"}
	require.Nil(t, s.Load("k"))
	require.NoError(t, s.Store("k", []byte("a\nb")))
	require.Equal(t, "a\nb", string(s.Load("k")))
	require.Nil(t, Shelf{s.Root, s.Folder, "thing-2"}.Load("k"))
	whole, err := os.ReadFile(s.Path("k"))
	require.NoError(t, err)
	for n := range whole {
		require.NoError(t, os.WriteFile(s.Path("k"), whole[:n], 0o666))
		require.Nil(t, s.Load("k"), "cut to %d bytes", n)
	}
}

func TestSamples(t *testing.T) {
	require.Equal(t, "whatever the driver returned\n", string(Shelf{"../../../testdata", "formats", "nugo-kernel-1"}.Load("kernel-1")))
	require.NotEmpty(t, Shelf{"../../../testdata", "formats", "nugo-tuning-1"}.Load("tuning-1"))
}
