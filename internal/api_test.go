package internal

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

var update = flag.Bool("update", false, "rewrite testdata/api.txt")

var stable = []string{
	"annotate", "annotate/quote", "cmd/nugo/cli", "cmd/nugo/vet",
	"runtime/launch", "runtime/nu", "runtime/petri", "runtime/probe", "runtime/trace", "runtime/tracefile",
}

// TestStableAPI compares the promised packages with their listing. A line may
// be added to it, by go test ./internal -update, but never changed or removed.
func TestStableAPI(t *testing.T) {
	const listing = "../testdata/api.txt"
	var paths, lines []string
	for _, name := range stable {
		paths = append(paths, module+name)
	}
	pkgs, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, paths...)
	require.NoError(t, err)
	require.Zero(t, packages.PrintErrors(pkgs))
	for _, p := range pkgs {
		for _, name := range p.Types.Scope().Names() {
			if obj := p.Types.Scope().Lookup(name); obj.Exported() {
				for _, line := range describe(obj) {
					lines = append(lines, strings.TrimPrefix(p.PkgPath, module)+": "+line+"\n")
				}
			}
		}
	}
	slices.Sort(lines)
	got := strings.Join(lines, "")
	if *update {
		require.NoError(t, os.WriteFile(listing, []byte(got), 0o644))
	}
	want, err := os.ReadFile(listing)
	require.NoError(t, err)
	assert.Equal(t, string(want), got)
}

// describe returns a line for an object, and one for each exported field and method.
func describe(obj types.Object) (lines []string) {
	qualifier := func(p *types.Package) string {
		if p == obj.Pkg() {
			return ""
		}
		return p.Name()
	}
	line := types.ObjectString(obj, qualifier)
	switch obj := obj.(type) {
	case *types.Const:
		line += " = " + obj.Val().ExactString()
	case *types.TypeName:
		if s, ok := obj.Type().Underlying().(*types.Struct); ok {
			line = strings.Replace(line, types.TypeString(s, qualifier), "struct", 1)
			for field := range s.Fields() {
				if field.Exported() {
					lines = append(lines, fmt.Sprintf("field %s.%s %s", obj.Name(), field.Name(), types.TypeString(field.Type(), qualifier)))
				}
			}
		}
		for method := range types.NewMethodSet(types.NewPointer(obj.Type())).Methods() {
			if fn := method.Obj(); fn.Exported() {
				lines = append(lines, "method "+obj.Name()+"."+fn.Name()+strings.TrimPrefix(types.TypeString(fn.Type(), qualifier), "func"))
			}
		}
	}
	return append(lines, line)
}
