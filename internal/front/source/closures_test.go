package source_test

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/build/driver"
	"github.com/nugo-gpu/nugo/internal/front/source"
)

var sizeOf = types.SizesFor("gc", "amd64").Sizeof

// literals leaves out those that are only called, which may be inlined away.
func literals(pkg *source.Package) (list []*ast.FuncLit) {
	for _, e := range pkg.Mentions().Funcs {
		if lit, ok := e.(*ast.FuncLit); ok {
			list = append(list, lit)
		}
	}
	return list
}

func TestCaptures(t *testing.T) {
	prog, pkgs, err := driver.Load(".", "./testdata/closures")
	require.NoError(t, err)
	fset, want := prog.FileSet(), map[int]string{}
	for _, group := range pkgs[0].Files[0].Comments {
		want[fset.Position(group.Pos()).Line] = strings.TrimSpace(group.Text())
	}
	for _, lit := range literals(pkgs[0]) {
		line, got := fset.Position(lit.Pos()).Line, []string{"unsure"}
		if captures, err := pkgs[0].Captures(lit, sizeOf); err == nil {
			got = nil
			for _, c := range captures {
				got = append(got, map[bool]string{true: "&"}[c.ByRef]+c.Var.Name())
			}
		}
		if want[line] != "" {
			assert.Equal(t, want[line], strings.Join(got, " "), "line %d", line)
			delete(want, line)
		}
	}
	compareWithCompiler(t, fset, pkgs[0])
	for _, imported := range pkgs[0].Types.Imports() {
		pkg, err := prog.Package(imported.Path())
		require.NoError(t, err)
		compareWithCompiler(t, fset, pkg)
	}
}

var capturing = regexp.MustCompile(`(?m)^(\S+): \S+ capturing by (\w+): (\w+) `)

// compareWithCompiler finds each closure that is certain in the compiler's own account, and no variable of it captured otherwise, as in an inlined copy.
func compareWithCompiler(t *testing.T, fset *token.FileSet, pkg *source.Package) {
	out, err := exec.Command("go", "build", "-gcflags=-m=2", pkg.Types.Path()).CombinedOutput()
	require.NoError(t, err)
	var said strings.Builder
	for _, m := range capturing.FindAllStringSubmatch(string(out), -1) {
		fmt.Fprintf(&said, "%s %s %s\n", filepath.Base(m[1]), m[3], m[2])
	}
	certain := 0
	for _, lit := range literals(pkg) {
		captures, _ := pkg.Captures(lit, sizeOf)
		var want string
		for _, c := range captures {
			at := fmt.Sprintf("%s %s ", filepath.Base(fset.Position(c.Var.Pos()).String()), c.Var.Name())
			want += at + map[bool]string{true: "ref\n", false: "value\n"}[c.ByRef]
			assert.False(t, strings.Contains(said.String(), at+map[bool]string{false: "ref\n", true: "value\n"}[c.ByRef]), "%s is captured otherwise", at)
		}
		if want != "" {
			certain++
			assert.True(t, strings.Contains(said.String(), want), "the literal at %s does not capture\n%s", fset.Position(lit.Pos()), want)
		}
	}
	t.Logf("%s: %d closures are certain", pkg.Types.Path(), certain)
	assert.NotZero(t, certain)
}
