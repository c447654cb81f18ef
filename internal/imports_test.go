package internal

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/build/gocmd"
)

const module = "github.com/nugo-gpu/nugo/"

// rules say what packages may import, directly. A name covers the packages below it.
var rules = []struct {
	why       string
	packages  string
	only, not string
}{
	{
		why:      "it is built into users' programs, from the source that the command carries",
		packages: "runtime internal/plan",
		only:     "runtime internal/plan github.com/ebitengine/purego",
		not:      "go/ast go/types",
	},
	{
		why:      "Go syntax and types go no further than lift",
		packages: "internal/ir internal/ir/analysis transforms codegen/opencl codegen/golang",
		not:      "go/ast go/types annotate internal/front/lift internal/front/source",
	},
	{
		why:      "a stage knows nothing of what runs it, or of the runtime",
		packages: "annotate codegen transforms internal/ir internal/ir/analysis internal/front/lift internal/offload internal/front/macro",
		not:      "cmd internal/build/driver internal/front/load runtime",
	},
	{
		why:      "printers decide nothing",
		packages: "codegen",
		not:      "transforms internal/front/lift",
	},
	{
		why:      "the IR is below everything that works on it",
		packages: "internal/ir",
		not:      "internal/ir/analysis transforms codegen",
	},
	{
		why:      "the command is the top",
		packages: "internal/build/driver internal/front/load internal/build/embedded internal/tracetool",
		not:      "cmd",
	},
}

func under(name, list string) bool {
	name = strings.TrimPrefix(name, module)
	return slices.ContainsFunc(strings.Fields(list), func(root string) bool { return name == root || strings.HasPrefix(name, root+"/") })
}

func TestImportDirections(t *testing.T) {
	g, err := gocmd.New("..", nil)
	require.NoError(t, err)
	pkgs, err := g.List([]string{"./..."})
	require.NoError(t, err)
	for _, rule := range rules {
		covered := 0
		for _, p := range pkgs {
			if !under(p.ImportPath, rule.packages) {
				continue
			}
			covered++
			for _, imported := range p.Imports {
				first, _, _ := strings.Cut(imported, "/")
				allowed := rule.only == "" || path.Ext(first) == "" || under(imported, rule.only)
				forbidden := imported != "runtime" && !strings.HasPrefix(imported, "runtime/") && under(imported, rule.not)
				assert.True(t, allowed && !forbidden, "%s imports %s, but %s", p.ImportPath, imported, rule.why)
			}
		}
		assert.Positive(t, covered, "no package is among %s", rule.packages)
	}
}
