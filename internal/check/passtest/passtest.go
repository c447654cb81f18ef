// Package passtest tests one pass of the table on a small loop: what it changes, and that the results stay.
package passtest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/check/difftest"
	"github.com/nugo-gpu/nugo/internal/check/difftest/direct"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// A Loop is the body of a function with a marked loop. It may use package math, the sizes n, m and k, and the functions of difftest's harness.
type Loop string

func (l Loop) around(t *testing.T, text, name string) (before, after pass.Program, err error) {
	s, err := schedule.Parse(text)
	require.NoError(t, err)
	source := "package main\n\nimport \"math\"\n\nvar _ = math.Pi\n\nfunc loop(t *trial) {\nn, m, _, k := t.Start(1, 2)\n_, _, _ = n, m, k\n" + string(l) + "\n}\n"
	return direct.Around(difftest.Loop{Name: "loop", Source: source}, s, name)
}

// A Change is what a pass does to the printed IR, as regular expressions. Names have no suffixes such as _2.
type Change struct {
	// Before matches only before the pass, and After only after it.
	Before, After []string
}

// Changes runs the loop under a schedule, in the interpreter after each pass, and checks what the named one does.
func (l Loop) Changes(t *testing.T, schedule, pass string, c Change) {
	t.Helper()
	before, after, err := l.around(t, schedule, pass)
	require.NoError(t, err)
	require.NotEmpty(t, slices.Concat(c.Before, c.After))
	was, is := format(before), format(after)
	for _, pattern := range c.Before {
		assert.Regexp(t, pattern, was)
		assert.NotRegexp(t, pattern, is)
	}
	for _, pattern := range c.After {
		assert.NotRegexp(t, pattern, was)
		assert.Regexp(t, pattern, is)
	}
}

// Refuses checks that each of some schedules is illegal for the loop, for the reason that it maps to.
func (l Loop) Refuses(t *testing.T, reasons map[string]string) {
	t.Helper()
	for schedule, reason := range reasons {
		_, _, err := l.around(t, schedule, "finish")
		assert.ErrorContains(t, err, reason, schedule)
	}
}

var suffix = regexp.MustCompile(`_\d+\b`)

func format(p pass.Program) string {
	var b strings.Builder
	for _, step := range p.Steps {
		fmt.Fprintf(&b, "step %s\n%s", step.Name, ir.Format(step.Body))
	}
	return suffix.ReplaceAllString(b.String(), "")
}
