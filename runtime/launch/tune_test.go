package launch_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cache"
	"github.com/nugo-gpu/nugo/runtime/launch"
)

// tunable has a slow default and, as far as they are named, a fast trial and a faster one that is wrong.
func tunable(version int, trials ...string) *launch.Loop {
	return add(1, "dst", "src").with(func(p *plan.Plan) {
		p.Version = version
		for _, name := range trials {
			v := p.Variants[0]
			if v.Name, v.Schedule, v.Trial = name, "cpu "+name+"()", true; name == "wrong" {
				v.Source = strings.Replace(v.Source, "+ k;", ";", 1)
			}
			p.Variants = append(p.Variants, v)
		}
		p.Variants[0].Source = strings.Replace(p.Variants[0].Source, "+ k;", "+ k; for (volatile int n = 0; n < 50000; n++) {}", 1)
	}).loop()
}

func TestTuning(t *testing.T) {
	dir := t.TempDir()
	vars := separate + " NU_CACHE=" + dir
	require.Equal(t, "cpu", variantUsed(t, vars, tunable(plan.Version, "wrong", "fast")), "trials run only if they have won")
	said := stderrOf(t, func() {
		require.Equal(t, "fast", variantUsed(t, vars+" NU_TUNE=10m", tunable(plan.Version, "wrong", "fast")))
	})
	require.Contains(t, said, "wrong [//nu:schedule cpu wrong()]: rejected: dst[0] is 1 with the default, but 0 with this")
	require.Equal(t, "fast", variantUsed(t, vars, tunable(plan.Version, "fast")), "a build that has the winner runs it")
	require.Equal(t, "cpu", variantUsed(t, vars, tunable(plan.Version)), "no code comes from the file")

	name := filepath.Join(dir, plan.TuningFolder, plan.ReadTunings(dir)[0].File)
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(name, bytes.Replace(data, []byte(`"nanoseconds": `), []byte(`"nanoseconds": 1`), 1), 0o666))
	require.Equal(t, "cpu", variantUsed(t, vars, tunable(plan.Version, "fast")), "damage only costs time")
}

func TestStoredTuningsGiveTheirChoice(t *testing.T) {
	dir := t.TempDir()
	stderrOf(t, func() { variantUsed(t, separate+" NU_TUNE=10m NU_CACHE="+dir, add(1, "dst", "src").loop()) })
	here := plan.ReadTunings(dir)[0]
	var layout []byte
	add(1, "dst", "src").with(func(p *plan.Plan) { layout, _ = json.Marshal([]any{p.Params, p.Operands, nil, 0, len(p.Checks), nil}) }).loop()

	for name, c := range map[string]struct {
		sample, file string
		loop         *launch.Loop
		want         string
	}{
		"the present format":                  {"tuning-2", here.File, tunable(plan.Version, "fast"), "fast"},
		"the first, with a plan of its time":  {"tuning-1", cache.Key(here.Device, "cpu", here.ID, string(layout)), tunable(1), "fast"},
		"the first, with a newer translation": {"tuning-1", "any", tunable(plan.Version, "wrong", "fast"), "fast"},
		"the first's source is not used then": {"tuning-1", "any", tunable(plan.Version), "cpu"},
	} {
		format, dir := "nugo-"+c.sample, t.TempDir()
		sample := cache.Shelf{Root: "../../testdata", Folder: "formats", Format: format}.Load(c.sample)
		require.NotEmpty(t, sample, name)
		sample = regexp.MustCompile(`"device": ".*"`).ReplaceAllLiteral(sample, []byte(`"device": `+strconv.Quote(here.Device)))
		require.NoError(t, cache.Shelf{Root: dir, Folder: plan.TuningFolder, Format: format}.Store(c.file, sample))
		assert.Equal(t, c.want, variantUsed(t, separate+" NU_CACHE="+dir, c.loop), name)
	}
}
