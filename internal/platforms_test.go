package internal

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

// Type-checking from source takes seconds, where compiling each system's standard library takes a minute.
func TestOtherSystemsTypeCheck(t *testing.T) {
	for _, target := range [][]string{{"GOOS=darwin", "GOARCH=arm64"}, {"GOOS=windows", "GOARCH=amd64"}} {
		config := &packages.Config{Mode: packages.LoadAllSyntax, Env: append(os.Environ(), append(target, "CGO_ENABLED=0")...)}
		pkgs, err := packages.Load(config, module+"cmd/...", module+"runtime/...")
		require.NoError(t, err)
		require.NotEmpty(t, pkgs)
		require.Zero(t, packages.PrintErrors(pkgs), target)
	}
}
