package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/imports"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

// block matches a fenced block of Go, and the comment above it that declares what it does not show.
var block = regexp.MustCompile("(?ms)(?:^<!-- go:([^\n]*?)-->\n+)?^```go\n(.*?)^```")

// TestDocs compiles and translates each block of Go in the manual. A block is a
// file, or declarations, or statements. Imports are added for it.
func TestDocs(t *testing.T) {
	scratch.SkipIfShort(t)
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	require.NoError(t, err)
	dir := t.TempDir()
	blocks := 0
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, m := range block.FindAllSubmatchIndex(text, -1) {
			name := fmt.Sprintf("%s_line%d", strings.TrimSuffix(filepath.Base(page), ".md"), 1+strings.Count(string(text[:m[4]]), "\n"))
			src, err := asFile(string(text[max(m[2], 0):max(m[3], 0)]), string(text[m[4]:m[5]]))
			require.NoError(t, err, name)
			require.NoError(t, os.Mkdir(filepath.Join(dir, name), 0o777))
			require.NoError(t, os.WriteFile(filepath.Join(dir, name, "block.go"), src, 0o644))
			blocks++
		}
	}
	require.Positive(t, blocks)

	// A workspace lends the blocks this module, with its requirements.
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module docs\n\ngo 1.26\n"), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.work"), fmt.Appendf(nil, "go 1.26.0\n\nuse .\nuse %q\n", root), 0o644))
	build := exec.Command("nugo", "build", "./...")
	build.Dir = dir
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

const preamble = `package block

import (
	"github.com/nugo-gpu/nugo/annotate/quote"
	"github.com/nugo-gpu/nugo/cmd/nugo/cli"
	"github.com/nugo-gpu/nugo/cmd/nugo/vet"
	"github.com/nugo-gpu/nugo/runtime/nu"
	"github.com/nugo-gpu/nugo/runtime/petri"
	"github.com/nugo-gpu/nugo/runtime/trace"
	"golang.org/x/tools/go/analysis/multichecker"
)
`

func asFile(hidden, code string) ([]byte, error) {
	parse := func(src string) (*ast.File, error) {
		return parser.ParseFile(token.NewFileSet(), "block.go", src, parser.SkipObjectResolution)
	}
	if _, err := parse(code); err == nil {
		return []byte(code + hidden), nil
	}
	src := preamble + hidden + "\n\n" + code
	if strings.HasPrefix(code, "import") {
		src = "package block\n\n" + code + hidden
	}
	if _, err := parse(src); err != nil {
		results := ""
		if regexp.MustCompile(`return (err|fmt\.Errorf)\b`).MatchString(code) {
			results = "error"
		}
		src = preamble + hidden + "\n\nfunc _() " + results + " {\n" + code
		file, err := parse(src + "}")
		if err != nil {
			return nil, err
		}
		for _, name := range declared(file.Decls[len(file.Decls)-1].(*ast.FuncDecl).Body) {
			src += "_ = " + name + "\n"
		}
		src += "panic(0)\n}\n"
	}
	return imports.Process("block.go", []byte(src), nil)
}

// declared returns the variables of a block, which need not be used in a fragment.
func declared(body *ast.BlockStmt) (names []string) {
	add := func(id *ast.Ident) {
		if id.Name != "_" {
			names = append(names, id.Name)
		}
	}
	for _, stmt := range body.List {
		if assign, ok := stmt.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE {
			for _, e := range assign.Lhs {
				add(e.(*ast.Ident))
			}
		}
		if decl, ok := stmt.(*ast.DeclStmt); ok {
			for _, spec := range decl.Decl.(*ast.GenDecl).Specs {
				if value, ok := spec.(*ast.ValueSpec); ok {
					for _, id := range value.Names {
						add(id)
					}
				}
			}
		}
	}
	return names
}
