package main

import (
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/front/macro"
)

const program = `package main

import "fmt"

func main() {
	for _, next := range []int{-2, 0, 1, 2, 3, 7} {
		//nu:peel 2
		for i := 0; i < next; i++ {
			fmt.Println("peel", i, next)
		}
		rows, cols := next, next-1
		//nu:fuse
		for k := range rows {
			for j := range cols {
				if j == k {
					continue
				}
				fmt.Println("fuse", k, j, rows)
			}
		}
	}
}
`

func TestMacrosKeepTheMeaning(t *testing.T) {
	run := func(src []byte) string {
		name := filepath.Join(t.TempDir(), "main.go")
		require.NoError(t, os.WriteFile(name, src, 0o644))
		out, err := exec.Command("go", "run", name).CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	expanded, errs := macro.Set{peel, fuse}.Expand(token.NewFileSet(), "main.go", []byte(program))
	require.Empty(t, errs)
	require.NotContains(t, string(expanded), "//nu:")
	require.Equal(t, run([]byte(program)), run(expanded))
}
