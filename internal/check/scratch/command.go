package scratch

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// A Command is a program to run.
type Command struct {
	Args    []string
	Dir     string
	Env     []string      // added to this process's environment, less its NU_ variables
	Timeout time.Duration // ten minutes if zero
}

// Output is what a command printed.
type Output struct{ Stdout, Stderr string }

// driverLog matches the lines of PoCL's event log.
var driverLog = regexp.MustCompile(`(?m)^.*(POCL|\*\*\* INFO|\| +EVENTS \|).*\n`)

// Run runs c. The error of a command that fails quotes the start of its standard error.
func (c Command) Run() (Output, error) {
	if c.Timeout == 0 {
		c.Timeout = 10 * time.Minute
	}
	ctx, cancel := context.WithTimeout(context.Background(), c.Timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.WaitDelay = c.Dir, time.Second
	for _, v := range cmd.Environ() {
		if !strings.HasPrefix(v, "NU_") || strings.HasPrefix(v, "NU_CACHE=") {
			cmd.Env = append(cmd.Env, v)
		}
	}
	cmd.Env = append(cmd.Env, c.Env...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	out := Output{stdout.String(), stderr.String()}
	if err == nil {
		return out, nil
	}
	if ctx.Err() != nil {
		err = fmt.Errorf("ran for over %v", c.Timeout)
	}
	return out, fmt.Errorf("%s: %w\n%s", filepath.Base(c.Args[0]), err, Head(driverLog.ReplaceAllString(out.Stderr, ""), 24))
}

// Head returns the first n lines of text.
func Head(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[:min(n, len(lines))], "\n")
}
