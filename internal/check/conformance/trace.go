package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/nugo-gpu/nugo/internal/tracetool"
)

var copied = regexp.MustCompile(`Created (immediate command )?event .* Command (read|write)_buffer`)

// CheckTrace replays a run's trace on the net. If the run's standard error has
// PoCL's log, that must show as many copies and launches as the trace does.
func CheckTrace(file, stderr string, pocl bool) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var complaint bytes.Buffer
	if tracetool.Main([]string{"check", file}, io.Discard, &complaint) != 0 || complaint.Len() > 0 {
		return errors.New(complaint.String())
	}
	// The test of a new device is one launch and one copy, which the trace has as one event. So is asking for a kernel's entry.
	tests := bytes.Count(text, []byte("answered the known questions")) + bytes.Count(text, []byte("said where its code is"))
	for kind, logged := range map[string]*regexp.Regexp{"copy": copied, "launch": launch} {
		got, want := bytes.Count(text, []byte(`{"kind":"`+kind+`"`))+tests, len(logged.FindAllString(stderr, -1))
		if pocl && got != want {
			return fmt.Errorf("the trace has %d %s events, and PoCL's log %d", got, kind, want)
		}
	}
	return nil
}
