// Package tracetool is the command "nugo trace". It explains a trace, checks it
// by firing the net of package petri, draws it, exports it, and runs it again
// under other assumptions.
package tracetool

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/build/atomicfile"
)

const usage = `Usage: nugo trace COMMAND [flags] run.jsonl

Record a trace with NU_TRACE=run.jsonl ./prog. On a device that shares the
host's memory, add NU_ZEROCOPY=0 to see the copies that a GPU would make.

  summary   time and bytes by source line, the critical path, and advice
  check     replay the trace on the Petri net; exit 1 at the first event that is not enabled
  view      write one offline HTML file: the advice, the timeline, the net, and every event
              -o file         default: the trace's name, with .html
  export    write the net, the timeline or a profile for other tools
              -format f       pnml, dot, svg, chrome (for Perfetto), or pprof
              -o file         default: standard output
  predict   run the timed net under other assumptions
              -bandwidth b    of the bus, such as 25GB/s
              -latency d      of each copy, such as 10us
              -split n        cut each loop with its copies into n pieces that overlap

Example:
  nugo trace predict -bandwidth 25GB/s -split 4 run.jsonl
`

// A command declares its flags, and returns what to do once they are parsed.
type command func(*flag.FlagSet) func(*job) error

// A job is one use of a command. What it writes to out is printed if it succeeds.
type job struct {
	file   string
	out    *bytes.Buffer
	stderr io.Writer

	cutShort int // the line in the middle of which the trace ends, if it does
}

// A usageError is a wrong command line.
type usageError struct{ error }

func commandNamed(name string) command {
	switch name {
	case "summary":
		return func(*flag.FlagSet) func(*job) error { return summary }
	case "check":
		return func(*flag.FlagSet) func(*job) error { return check }
	case "view":
		return viewCommand
	case "export":
		return exportCommand
	case "predict":
		return predictCommand
	}
	return nil
}

// Main runs "nugo trace" with the arguments after those words, and returns the exit status.
func Main(args []string, stdout, stderr io.Writer) int {
	j := &job{out: new(bytes.Buffer), stderr: stderr}
	err := j.run(args)
	if errors.Is(err, flag.ErrHelp) {
		j.out.WriteString(usage)
		err = nil
	}
	if err == nil {
		_, err = stdout.Write(j.out.Bytes())
	}
	switch {
	case err == nil:
		return 0
	case errors.As(err, new(usageError)):
		j.warnf("nugo trace: %v\n\n%s", err, strings.TrimSpace(usage))
		return 2
	}
	j.warnf("%v", err)
	return 1
}

func (j *job) run(args []string) error {
	if len(args) == 0 {
		return usageError{errors.New("no command")}
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		return flag.ErrHelp
	}
	cmd := commandNamed(args[0])
	if cmd == nil {
		return usageError{fmt.Errorf("unknown command %q", args[0])}
	}
	flags := flag.NewFlagSet(args[0], flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	do := cmd(flags)
	var files []string
	for rest := args[1:]; len(rest) > 0; { // Flags may follow the file.
		if err := flags.Parse(rest); errors.Is(err, flag.ErrHelp) {
			return err
		} else if err != nil {
			return usageError{err}
		}
		if rest = flags.Args(); len(rest) > 0 {
			files, rest = append(files, rest[0]), rest[1:]
		}
	}
	if len(files) != 1 {
		return usageError{fmt.Errorf("%s takes one trace, not %d", args[0], len(files))}
	}
	j.file = files[0]
	return do(j)
}

func (j *job) printf(format string, args ...any) { fmt.Fprintf(j.out, format, args...) }

func (j *job) warnf(format string, args ...any) {
	_, _ = fmt.Fprintf(j.stderr, format+"\n", args...) // There is nowhere else to report to.
}

// save writes data to the named file, whole or not at all; or to the output, if there is no name.
func (j *job) save(name string, data []byte) error {
	if name == "" || name == "-" {
		j.out.Write(data)
		return nil
	}
	if err := j.replace(name, data); err != nil {
		return fmt.Errorf("%s: cannot write: %w; name another file with -o", name, pathless(err))
	}
	return nil
}

func (j *job) replace(name string, data []byte) error {
	if old, err := os.Stat(name); err == nil {
		if in, err := os.Stat(j.file); err == nil && os.SameFile(old, in) {
			return errors.New("it is the trace itself")
		}
	}
	if old, err := os.Lstat(name); err == nil && !old.Mode().IsRegular() {
		return os.WriteFile(name, data, 0o666) // A link, pipe or device must stay one.
	}
	return atomicfile.Write(name, data)
}

func pathless(err error) error {
	if pe, ok := errors.AsType[*os.PathError](err); ok {
		return pe.Err
	}
	return err
}
