package tracetool

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// awkward is a name that would be markup in each format.
const awkward = `</script><img src=x><b>"&amp;\N{{data}}`

// runScript runs one of the scripts in web.
func runScript(t *testing.T, args ...string) (string, error) {
	const install = "install Node.js, then run: npm ci --prefix internal/tracetool/web"
	_, err := exec.LookPath("node")
	require.NoError(t, err, install)
	require.DirExists(t, "web/node_modules", install)
	cmd := exec.Command("node", args...)
	cmd.Dir, cmd.Stderr = "web", os.Stderr
	out, err := cmd.Output()
	return string(out), err
}

func TestPm4jsFiresTheSequence(t *testing.T) {
	s := bounce(awkward, 3)
	s.array(2, "v", "array")
	s.launch("b", "r", 2, 2, s.copy(tracefile.Upload, 2, 1))
	s.launch("b", "r", 2, 2)
	s.wait()
	net := ok(t, "export", "-format", "pnml", s.save(t))
	out, err := runScript(t, "fire.cjs", saveText(t, net))
	require.NoError(t, err, out)
	require.Equal(t, "fired 54\n", out)

	// The net must constrain: t2 is the first upload, which the launch after it needs.
	require.Contains(t, net, "t2 t3 ")
	out, err = runScript(t, "fire.cjs", saveText(t, strings.Replace(net, "t2 t3 ", "t3 t2 ", 1)))
	require.Error(t, err)
	require.Equal(t, "firing 2: t3 is not enabled\n", out)
}

func TestLongRunsUnfoldToTheSameNet(t *testing.T) {
	transitions := func(steps int) int {
		return strings.Count(ok(t, "export", "-format", "pnml", bounce("u", steps).save(t)), "<transition ")
	}
	require.Equal(t, transitions(3), transitions(300))
}

func xmlText(t *testing.T, doc string) (text string) {
	for d := xml.NewDecoder(strings.NewReader(doc)); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return text
		}
		require.NoError(t, err)
		if data, ok := token.(xml.CharData); ok {
			text += string(data)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	file := bounce(awkward+"\x01", 1).save(t)
	for _, format := range []string{"pnml", "svg"} {
		require.Contains(t, xmlText(t, ok(t, "export", "-format", format, file)), awkward, format)
	}
	require.Contains(t, ok(t, "export", "-format", "dot", file), `\n</script><img src=x><b>\"&amp;amp;\\N{{data}}`)
	require.NotContains(t, ok(t, "summary", file), "\x01")
}

func TestChromeSlicesDoNotOverlap(t *testing.T) {
	s := bounce("u", 2)
	s.host(tracefile.Event{Kind: tracefile.Host, Dur: 3 * ms}) // another goroutine, during a wait
	out := filepath.Join(t.TempDir(), "run.json")
	require.Empty(t, ok(t, "export", "-format", "chrome", "-o", out, s.save(t)))
	data, err := os.ReadFile(out)
	require.NoError(t, err)
	var doc struct {
		TraceEvents []struct {
			Name, Ph string
			Ts, Dur  float64
			Tid      int
		}
	}
	require.NoError(t, json.Unmarshal(data, &doc))
	ends, took := map[int]float64{}, map[string]float64{}
	for _, e := range doc.TraceEvents {
		if e.Ph == "X" {
			require.GreaterOrEqual(t, e.Ts, ends[e.Tid])
			ends[e.Tid], took[e.Name] = e.Ts+e.Dur, took[e.Name]+e.Dur
		}
	}
	require.Len(t, ends, 3)
	require.Equal(t, 4000.0, took["launch step"])
}

func TestProfileHasEachLinesTime(t *testing.T) {
	p, err := profile.ParseData([]byte(ok(t, "export", "-format", "pprof", bounce("u", 3).save(t))))
	require.NoError(t, err)
	got := map[string][]int64{}
	for _, s := range p.Sample {
		at := s.Location[0].Line[0]
		got[fmt.Sprint(at.Function.Name, " in ", at.Function.Filename, " ", at.Line)] = s.Value
	}
	require.Equal(t, []int64{6 * ms, 0, 0, 3}, got["launch step at main.go:10 in main.go 10"])
	require.Equal(t, []int64{3 * ms, 0, 3 * mb, 3}, got["download u at main.go:20 in main.go 20"])
	require.InEpsilon(t, 12*ms, got["wait at main.go:20 in main.go 20"][1], 0.01)
}
