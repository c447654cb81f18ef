package embedded

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVersionsAreTheModules(t *testing.T) {
	mod, err := os.ReadFile("../../../go.mod")
	require.NoError(t, err)
	sum, err := os.ReadFile("../../../go.sum")
	require.NoError(t, err)
	assert.Contains(t, string(mod), puregoPath+" "+puregoVersion)
	assert.Contains(t, string(mod), "\ngo "+runtimeVersion[len("go"):])
	assert.Contains(t, string(sum), puregoPath+" "+puregoVersion+" "+puregoSum)
}

func TestADamagedCacheIsMended(t *testing.T) {
	files, dir := tree{"a/a.go": []byte("package a"), "b.go": []byte("package b")}, t.TempDir()
	require.NoError(t, files.mend(dir))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a/a.go"), []byte("pack"), 0o644))
	require.NoError(t, os.Rename(filepath.Join(dir, "b.go"), filepath.Join(dir, "a/stray.go")))

	require.NoError(t, files.mend(dir))
	got := tree{}
	require.NoError(t, got.add(".", os.DirFS(dir)))
	assert.Equal(t, files, got)
}
