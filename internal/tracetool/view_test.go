package tracetool

import (
	"encoding/json"
	"flag"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

var shots = flag.String("shots", "", "save a screenshot of each viewer test in this `folder`")

// A sight is what web/browse.cjs saw of one step.
type sight struct {
	Title, Fired, Source string
	RAM, Device          []string
}

type visit struct {
	Problems, Steps, Advice, Injected []string
	Opened, Next, End, Clicked        sight
	Moved                             int
	Verdict                           string
}

func browse(t *testing.T, file, step string) visit {
	var browser string
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && browser == "" {
			browser = path
		}
	}
	require.NotEmpty(t, browser, "install Chromium (apt-get install chromium), or name it in $CHROMIUM")
	status, _, errs := tool("view", file)
	require.Zero(t, status, errs)
	address := url.URL{Scheme: "file", Path: strings.TrimSuffix(file, ".jsonl") + ".html", Fragment: step}
	args := []string{"browse.cjs", browser, address.String()}
	if *shots != "" {
		args = append(args, filepath.Join(*shots, t.Name()+".png"))
	}
	out, err := runScript(t, args...)
	require.NoError(t, err)
	var v visit
	require.NoError(t, json.Unmarshal([]byte(out), &v))
	require.Empty(t, v.Problems)
	require.Empty(t, v.Injected)
	return v
}

func TestViewer(t *testing.T) {
	source := filepath.Join(t.TempDir(), "main.go")
	require.NoError(t, os.WriteFile(source, []byte(strings.Repeat("\n", 9)+"for i := range u { // "+awkward+"\n"), 0o666))
	s := bounce(awkward, 3)
	for i, e := range s.events {
		s.events[i].Pos = strings.Replace(e.Pos, "main.go", source, 1)
	}
	v := browse(t, s.save(t), "3")
	code := "10for i := range u { // " + awkward
	require.Equal(t, sight{"upload " + awkward + " at main.go:10", "upload", code, []string{awkward}, []string{awkward}}, v.Opened)
	require.Equal(t, sight{"launch step at main.go:10", "launch", code, []string{awkward + " (stale)"}, []string{awkward}}, v.Next)
	require.GreaterOrEqual(t, v.Moved, 8)
	require.Equal(t, []string{awkward + " (stale)"}, v.End.Device)
	require.Equal(t, "upload", v.Clicked.Fired)
	require.Contains(t, v.Advice[0], awkward+" bounces")
	require.Equal(t, "The net allows every event", v.Verdict)
}

func TestViewerFoldsRepeatsAndShowsARefusal(t *testing.T) {
	s := newScript()
	s.array(1, "u", "array")
	for range 100_000 {
		s.launch("step", "w", 1, 0)
	}
	s.wait()
	s.access(tracefile.Read, 1)
	file := s.save(t)
	v := browse(t, file, "")
	require.Less(t, len(v.Steps), 20)
	require.Contains(t, v.Steps, "99998 repeated firings")
	require.Equal(t, "refused: read u at main.go:1", v.Opened.Title)
	require.Equal(t, "The net refuses an event", v.Verdict)
	info, err := os.Stat(strings.TrimSuffix(file, ".jsonl") + ".html")
	require.NoError(t, err)
	require.Less(t, info.Size(), int64(mb))
}
