package tracetool

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// scripts are the viewer's, in order.
var scripts = []string{"common.js", "run.js", "timeline.js", "net.js", "steps.js", "view.js"}

// mostViewedBytes keeps a page within what a browser will load: some two million events.
const mostViewedBytes = 400 << 20

func viewCommand(flags *flag.FlagSet) func(*job) error {
	out := flags.String("o", "", "")
	return func(j *job) error {
		r, err := j.loadToView()
		if err != nil {
			return err
		}
		p := newPage(r, j.file)
		if err := r.replay(j.file, nil); err != nil {
			j.warnf("%v\nwarning: the page opens at that event", err)
			if v, ok := errors.AsType[*violation](err); ok {
				p.Refusal = &refusal{v.line, v.what + ": " + v.why}
			}
		}
		p.CutShort = j.cutShort
		data, err := json.Marshal(p) // It escapes <, so no name can end the script element.
		if err != nil {
			return err
		}
		script := ""
		for _, name := range scripts {
			script += asset(name)
		}
		html := strings.NewReplacer(
			"{{title}}", escape(p.Name), "/*style*/", asset("view.css"), "<!--net-->", newFigure().svg(), "{{data}}", string(data), "/*script*/", script,
		).Replace(asset("view.html"))
		name := cmp.Or(*out, strings.TrimSuffix(j.file, ".jsonl")+".html")
		if name != "-" {
			j.printf("wrote %s; open it in a browser\n", name)
		}
		return j.save(name, []byte(html))
	}
}

// loadToView also takes a file with nothing in it, which a program leaves if it is killed at once.
func (j *job) loadToView() (*run, error) {
	info, err := os.Stat(j.file)
	switch {
	case err != nil || !info.Mode().IsRegular():
	case info.Size() == 0:
		j.warnf("%s: warning: the trace is empty", j.file)
		return &run{events: []*event{{Event: &tracefile.Event{Kind: tracefile.Header}, line: 1}}}, nil
	case info.Size() > mostViewedBytes:
		return nil, fmt.Errorf("%s: the trace has %s, and a page holds %s; view its start (head -n 1000000), or use nugo trace summary",
			j.file, size(info.Size()), size(mostViewedBytes))
	}
	return j.load()
}
