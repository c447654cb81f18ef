package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/pass"
)

// A stageFilter selects the stages that nugo explain -ir prints. The nil one selects none.
type stageFilter struct {
	want    string // a pass, a variant, or variant/pass; empty for all
	matched bool
	names   []string // of the variants and passes that were seen
}

// stageFlag takes -ir or -ir=stage off a command line.
func stageFlag(args []string) (rest []string, f *stageFilter) {
	for _, arg := range args {
		if name, value, _ := strings.Cut(arg, "="); name == "-ir" || name == "--ir" {
			f = &stageFilter{want: value}
		} else {
			rest = append(rest, arg)
		}
	}
	return rest, f
}

func (f *stageFilter) print(b *strings.Builder, stages []pass.Stage) {
	for _, s := range stages {
		f.names = append(f.names, s.Variant, s.Pass)
		if !slices.Contains([]string{"", s.Pass, s.Variant, s.Variant + "/" + s.Pass}, f.want) {
			continue
		}
		f.matched = true
		for _, step := range s.Steps {
			fmt.Fprintf(b, "// After %s/%s, the step %s.\n%s\n", s.Variant, s.Pass, step.Name, ir.Format(step.Body))
		}
	}
}

// unmatched returns an error if there were stages, and none was selected.
func (f *stageFilter) unmatched() error {
	if f == nil || f.matched || f.names == nil {
		return nil
	}
	slices.Sort(f.names)
	return usageError(fmt.Sprintf("-ir=%s names no stage; give a variant, a pass or variant/pass, from: %s", f.want, strings.Join(slices.Compact(f.names), " ")))
}
