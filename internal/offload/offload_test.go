package offload_test

import (
	"flag"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/build/driver"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/offload"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func load(t *testing.T, dir string) (source.Program, *source.Package) {
	prog, pkgs, err := driver.Load(".", "./testdata/"+dir)
	require.NoError(t, err)
	require.Len(t, pkgs, 1)
	return prog, pkgs[0]
}

var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// expectations returns, by line, the texts in comments of the form: want "text" "text".
func expectations(t *testing.T, prog source.Program, pkg *source.Package) map[int][]string {
	wants := map[int][]string{}
	require.Len(t, pkg.Files, 1)
	for _, group := range pkg.Files[0].Comments {
		for _, c := range group.List {
			_, rest, _ := strings.Cut(c.Text, "// want ")
			for _, q := range quoted.FindAllString(rest, -1) {
				text, err := strconv.Unquote(q)
				require.NoError(t, err)
				line := prog.FileSet().Position(c.Pos()).Line
				wants[line] = append(wants[line], text)
			}
		}
	}
	require.NotEmpty(t, wants)
	return wants
}

// Each marked loop says, on its own line, what its report must have or, after a !, must lack.
func TestSchedules(t *testing.T) {
	prog, pkg := load(t, "schedules")
	wants := expectations(t, prog, pkg)
	var all strings.Builder
	for stmt, loop := range pkg.Directives.Loops {
		if loop.Work == nil {
			continue
		}
		line := prog.FileSet().Position(stmt.Pos()).Line
		unit, errs := offload.Loop(prog, pkg, loop, offload.Options{})
		require.Empty(t, errs, "line %d", line)
		report := strings.Join(unit.Instances[0].Report, "\n")
		all.WriteString(report)
		assert.NotEmpty(t, wants[line], "line %d expects nothing", line)
		for _, want := range wants[line] {
			text, lacks := strings.CutPrefix(want, "!")
			assert.Equal(t, !lacks, strings.Contains(report, text), "line %d: %q in\n%s", line, want, report)
		}
	}
	// What no report says may have been reworded, and lacking it then shows nothing.
	for line, texts := range wants {
		for _, want := range texts {
			assert.True(t, strings.Contains(all.String(), strings.TrimPrefix(want, "!")), "line %d: no report has %q", line, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	prog, pkg := load(t, "refusals")
	var errs diag.List
	for _, loop := range pkg.Directives.Loops {
		if loop.Work != nil {
			_, more := offload.Loop(prog, pkg, loop, offload.Options{})
			errs = append(errs, more...)
		}
	}
	for _, fn := range pkg.Directives.Funcs {
		if fn.Kernel != nil {
			_, more := offload.Kernel(prog, pkg, fn, offload.Options{})
			errs = append(errs, more...)
		} else {
			errs = append(errs, offload.Code(prog, pkg, fn)...)
		}
	}
	got := map[int]string{}
	for _, e := range errs {
		assert.NotEmpty(t, e.Remedy)
		// An error inside a library is expected at the user's call.
		at := e.Pos
		for _, c := range e.Calls {
			if prog.FileSet().File(at) != prog.FileSet().File(pkg.Files[0].Pos()) {
				at = c.Pos
			}
		}
		got[prog.FileSet().Position(at).Line] += e.Format(func(token.Pos) string { return "" }) + "\n"
	}
	for line, wants := range expectations(t, prog, pkg) {
		for _, want := range wants {
			assert.Contains(t, got[line], want, "line %d", line)
		}
		delete(got, line)
	}
	assert.Empty(t, got, "errors that no line expects")
}

// The golden file shows what a change does to the code that people read.
func TestGolden(t *testing.T) {
	prog, pkg := load(t, "golden")
	require.Len(t, pkg.Directives.Loops, 1)
	var text strings.Builder
	for _, loop := range pkg.Directives.Loops {
		unit, errs := offload.Loop(prog, pkg, loop, offload.Options{})
		require.Empty(t, errs)
		for _, v := range unit.Instances[0].Plan.Variants {
			if v.Source != "" {
				fmt.Fprintf(&text, "// ---- %s\n%s\n", v.Name, v.Source)
			}
		}
	}
	path := filepath.Join("testdata", "golden", "saxpy.cl")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(text.String()), 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), text.String(), "if this is meant, run go test -update")
}
