package device

import (
	"math"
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
