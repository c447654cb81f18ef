package device

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/cache"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

func TestStoredSpeedsAreStillRead(t *testing.T) {
	dir := t.TempDir()
	d := cpu(t, settings.Settings{Cache: dir})
	sample, err := os.ReadFile("../../../testdata/formats/speeds-1")
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "speeds"), 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "speeds", cache.Key(d.model(), d.model())), sample, 0o666))
	require.Equal(t, []float64{3500000, 1250000.5}, StoredSpeeds([]*Device{d, d}))
}
