// Package cli is the nugo command, as a function that a program can call with macros of its own.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/nugo-gpu/nugo/annotate/quote"
	"github.com/nugo-gpu/nugo/cmd/nugo/vet"
	"github.com/nugo-gpu/nugo/internal/build/driver"
	"github.com/nugo-gpu/nugo/internal/build/gocmd"
	"github.com/nugo-gpu/nugo/internal/front/macro"
)

// Main runs the nugo command on os.Args, with a directive added for each macro, and exits.
func Main(macros ...quote.Macro) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400) // translation keeps little of what it allocates
	}
	if isVetTool(os.Args[1:]) {
		unitchecker.Main(vet.New(macros...))
	}
	c := &invocation{stdout: os.Stdout, stderr: os.Stderr, macros: macros}
	os.Exit(c.main(os.Args[1:]))
}

// isVetTool reports whether the arguments are those that go vet gives its -vettool.
func isVetTool(args []string) bool {
	if len(args) == 0 {
		return false
	}
	configured := strings.HasSuffix(args[len(args)-1], ".cfg") && (len(args) == 1 || strings.HasPrefix(args[0], "-"))
	return configured || args[0] == "-V=full" || args[0] == "-flags"
}

// An invocation is one run of the command.
type invocation struct {
	stdout, stderr io.Writer
	macros         macro.Set
	scratch        string // a directory that is removed at the end
}

// An exitStatus ends the command with nothing more to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// A usageError is a wrong command line.
type usageError string

func (e usageError) Error() string { return string(e) }

// positioned matches a message that starts with file:line, which editors look for at the start of a line.
var positioned = regexp.MustCompile(`^(\w:)?[^:\n]+:\d+`)

func (c *invocation) main(args []string) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			c.say("nugo: %s; this is a bug in nugo, so please report it", driver.Internal(cause))
			status = 1
		}
		if c.scratch != "" {
			_ = os.RemoveAll(c.scratch) // nothing is lost if a temporary file stays
		}
	}()
	if len(args) == 0 {
		c.say("%s", overview())
		return 2
	}
	err := c.dispatch(args[0], args[1:])
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	if _, ok := errors.AsType[usageError](err); ok {
		c.say("nugo: %v", err)
		return 2
	}
	if positioned.MatchString(err.Error()) {
		c.say("%v", err)
	} else {
		c.say("nugo: %v", err)
	}
	return 1
}

func (c *invocation) dispatch(name string, args []string) error {
	switch name {
	case "help", "-h", "-help", "--help":
		return c.help(args)
	case "-version", "--version":
		name = "version"
	case coverTool:
		return c.toolexec(args)
	}
	cmd, err := find(name)
	if err != nil {
		return err
	}
	if len(args) > 0 && name != "trace" && slices.Contains([]string{"-h", "-help", "--help"}, args[0]) {
		return c.help([]string{name})
	}
	err = cmd.run(c, args)
	if usage, ok := errors.AsType[usageError](err); ok {
		return usageError(fmt.Sprintf("%s\nusage: nugo %s\nRun 'nugo help %s' for more.", usage, strings.TrimSpace(name+" "+cmd.args), name))
	}
	return err
}

// say prints a line on standard error, where a failure to write cannot be reported.
func (c *invocation) say(format string, args ...any) {
	_, _ = fmt.Fprintf(c.stderr, format+"\n", args...)
}

// config returns what translating the packages of a command line needs.
func (c *invocation) config(line gocmd.Line) (driver.Config, error) {
	if line.Unknown != "" {
		return driver.Config{}, usageError(fmt.Sprintf("the flag %s is unknown or lacks its value", line.Unknown))
	}
	if err := c.macros.Check(); err != nil {
		return driver.Config{}, err
	}
	g, err := gocmd.New(".", line.Flags)
	if err != nil {
		return driver.Config{}, err
	}
	c.scratch, err = os.MkdirTemp("", "nugo-")
	return driver.Config{Go: g, Patterns: line.Patterns, Macros: c.macros, Scratch: c.scratch}, err
}
