package device

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

func TestNoBuildOnAFullDisk(t *testing.T) {
	d := cpu(t, settings.Settings{})
	defer func(room uint64) { buildRoom = room }(buildRoom)
	buildRoom = math.MaxUint64
	_, err := d.Build(&Source{Text: questionsSource})
	require.ErrorContains(t, err, "free some space, or set POCL_CACHE_DIR")
}

func TestADriversThreadsBlockSIGPIPE(t *testing.T) {
	cpu(t, settings.Settings{})
	threads, err := filepath.Glob("/proc/self/task/*/status")
	require.NoError(t, err)
	require.True(t, slices.ContainsFunc(threads, func(name string) bool {
		status, _ := os.ReadFile(name) // a thread may have ended
		return strings.Contains(string(status), "SigBlk:\t0000000000001000")
	}))
}
