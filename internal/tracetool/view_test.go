package tracetool

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

var shots = flag.String("shots", "", "save a screenshot of each viewer test in this `folder`")

// tracesToView returns those that web/browse.cjs opens, by name.
func tracesToView(t *testing.T) map[string]string {
	source := filepath.Join(t.TempDir(), "main.go")
	require.NoError(t, os.WriteFile(source, []byte(strings.Repeat("\n", 9)+"for i := range u { // "+awkward+"\n"), 0o666))
	small := bounce(awkward, 3)
	for i, e := range small.events {
		small.events[i].Pos = strings.Replace(e.Pos, "main.go", source, 1)
	}

	long := newScript()
	long.array(1, "u", "array")
	for range 100_000 {
		long.launch("step", "w", 1, 0)
	}
	long.wait()
	long.access(tracefile.Read, 1)

	devices := bounce("u", 1)
	devices.host(tracefile.Event{Kind: tracefile.Device, Device: 1, Name: "other"})
	devices.host(tracefile.Event{Kind: tracefile.Alloc, Device: 1, Array: 1, Bytes: mb})
	devices.command(tracefile.Event{Kind: tracefile.Copy, Dir: tracefile.Upload, Device: 1, Array: 1, Bytes: mb}, ms)
	devices.wait()

	cut := bounce("u", 2).text()
	cut = cut[:strings.LastIndex(cut, `"download"`)]
	all := map[string]string{
		"small": small.text(), "long": long.text(), "devices": devices.text(), "cut": cut, "nothing": "", "header": cut[:strings.Index(cut, "\n")],
	}
	for _, name := range []string{"bounce", "pipeline", "heat"} {
		all[name] = unzipped(t, "release1/"+name)
	}
	return all
}

func TestViewerInABrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	var browser string
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && browser == "" {
			browser = path
		}
	}
	require.NotEmpty(t, browser, "install Chromium (apt-get install chromium), or name it in $CHROMIUM")
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "name"), []byte(awkward), 0o666))
	for name, text := range tracesToView(t) {
		file := filepath.Join(dir, name+".jsonl")
		require.NoError(t, os.WriteFile(file, []byte(text), 0o666))
		status, _, errs := tool("view", file)
		require.Zero(t, status, errs)
	}
	out, err := runScript(t, "browse.cjs", browser, dir, *shots)
	require.NoError(t, err)
	require.NotEmpty(t, out)
	for line := range strings.Lines(out) {
		var scenario struct {
			Name     string
			Problems []string
		}
		require.NoError(t, json.Unmarshal([]byte(line), &scenario))
		assert.Empty(t, scenario.Problems, scenario.Name)
	}
}

func TestAHugeTraceIsRefusedUnread(t *testing.T) {
	file := saveText(t, "")
	require.NoError(t, os.Truncate(file, mostViewedBytes+1))
	status, _, errs := tool("view", file)
	require.Equal(t, 1, status)
	require.Contains(t, errs, "a page holds 400 MiB")
}
