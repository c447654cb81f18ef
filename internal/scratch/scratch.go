// Package scratch builds and runs throwaway modules, for the project's own checks.
package scratch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// Module is nugo's module path.
const Module = "github.com/nugo-gpu/nugo"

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

// A Checkout is nugo's source tree, with the command built from it.
type Checkout struct {
	Root string
	Nugo string // the binary
}

// Build finds the checkout that serves the current directory, and builds its command into dir.
func Build(dir string) (Checkout, error) {
	out, err := Command{Args: []string{"go", "list", "-m", "-f", "{{.Dir}}", Module}}.Run()
	if err != nil {
		return Checkout{}, fmt.Errorf("run this inside nugo's source tree: %w", err)
	}
	c := Checkout{Root: strings.TrimSpace(out.Stdout), Nugo: filepath.Join(dir, "nugo")}
	_, err = Command{Args: []string{"go", "build", "-buildvcs=false", "-o", c.Nugo, "./cmd/nugo"}, Dir: c.Root}.Run()
	return c, err
}

// Write creates files, named by slash-separated paths, under dir.
func Write(dir string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			return err
		}
	}
	return nil
}

// Sift returns the items that build together, and reports each of the others.
// Errors that name an item, as named tells, convict it at once; for a crash, the items are halved.
// The last call of build is for the items returned.
func Sift[T any](items []T, build func([]T) (Output, error), named func(T) string, report func(T, error)) ([]T, error) {
	for len(items) > 0 {
		out, err := build(items)
		if err == nil {
			break
		}
		var rest []T
		for _, item := range items {
			if at := strings.Index(out.Stderr, named(item)); at >= 0 {
				report(item, errors.New(Head(out.Stderr[at:], 1)))
			} else {
				rest = append(rest, item)
			}
		}
		if len(rest) == len(items) {
			if _, err := build(nil); err != nil {
				return nil, err
			}
			if rest = halve(items, err, build, report); len(rest) == len(items) {
				return nil, err
			}
		}
		items = rest
	}
	return items, nil
}

// halve finds which of items, which together fail with err, fail alone, and returns the others.
func halve[T any](items []T, err error, build func([]T) (Output, error), report func(T, error)) (good []T) {
	if len(items) == 1 {
		report(items[0], err)
		return nil
	}
	for _, half := range [][]T{items[:len(items)/2], items[len(items)/2:]} {
		if _, err := build(half); err != nil {
			half = halve(half, err, build, report)
		}
		good = append(good, half...)
	}
	return good
}

// Oclgrind returns the variables that make Oclgrind, with race detection, the only driver. It writes an .icd file into dir.
// Oclgrind prints what it finds on standard error, and leaves the exit status alone.
func Oclgrind(dir string) ([]string, error) {
	for _, pattern := range []string{"/usr/lib/oclgrind", "/usr/lib/*/oclgrind", "/usr/lib", "/usr/lib64", "/usr/local/lib"} {
		if found, _ := filepath.Glob(pattern + "/liboclgrind-rt-icd.so"); len(found) > 0 {
			env := []string{"OCL_ICD_VENDORS=" + filepath.Join(dir, "oclgrind"), "OCLGRIND_DATA_RACES=1", "OCLGRIND_MAX_ERRORS=3", "OCLGRIND_NUM_THREADS=1"}
			// Oclgrind miscomputes some optimised vector code that real drivers get right.
			env = append(env, "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable")
			return env, Write(dir, map[string]string{"oclgrind/oclgrind.icd": found[0] + "\n"})
		}
	}
	return nil, errors.New("liboclgrind-rt-icd.so is missing; install Debian's oclgrind")
}
