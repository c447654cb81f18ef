// Package gocmd runs the go command on a source tree with an overlay, and reads its command lines.
package gocmd

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Tag is the build tag that selects translated files.
const Tag = "nugo"

// Go is the go command in one directory, with one set of build flags.
type Go struct {
	Dir string // absolute
	Env Env
	// Overlay replaces files, by absolute name. A nil entry hides its file.
	Overlay map[string][]byte

	flags Flags // those of GOFLAGS, then those of the command line
}

// Env is what nugo needs of go env.
type Env struct {
	GOOS, GOARCH, GOFLAGS, GOMOD, GOWORK, GOVERSION string
}

// New asks the go command about dir, and reads the overlay that flags name, if any.
func New(dir string, flags Flags) (*Go, error) {
	if other, ok := flags.Value("C"); ok {
		dir = absolute(dir, other)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New("the go command is not on PATH; install Go from https://go.dev/dl")
	}
	g := &Go{Dir: dir, Overlay: map[string][]byte{}}
	out, err := Output(g.Command("env", "-json", "GOOS", "GOARCH", "GOFLAGS", "GOMOD", "GOWORK", "GOVERSION"))
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(out, &g.Env); err != nil {
		return nil, fmt.Errorf("reading go env: %w", err)
	}
	g.flags = slices.Concat(defaults(g.Env.GOFLAGS), flags)
	if name, _ := g.Flag("overlay"); name != "" {
		if err := g.readOverlay(g.Abs(name)); err != nil {
			return nil, fmt.Errorf("reading -overlay: %w", err)
		}
	}
	return g, nil
}

// Flag returns a build flag's value, from the command line or else from GOFLAGS.
func (g *Go) Flag(name string) (string, bool) { return g.flags.Value(name) }

// Abs resolves a name that is relative to g.Dir.
func (g *Go) Abs(name string) string { return absolute(g.Dir, name) }

func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// Command returns the go command with exactly these arguments.
func (g *Go) Command(args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Dir = g.Dir
	return cmd
}

// Output runs cmd. If it fails, the error is what it printed.
func Output(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(string(bytes.TrimSpace(exit.Stderr)))
	}
	return out, err
}

// ReadFile reads a file as the go command will see it.
func (g *Go) ReadFile(name string) ([]byte, error) {
	data, ok := g.Overlay[name]
	if !ok {
		return os.ReadFile(name)
	}
	if data == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return data, nil
}

// overlayFile is the format of the go command's -overlay flag.
type overlayFile struct {
	Replace map[string]string
}

// ReadReplacements reads an overlay file, and returns the file that stands in for each name.
func ReadReplacements(name string) (map[string]string, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var overlay overlayFile
	err = json.Unmarshal(data, &overlay)
	return overlay.Replace, err
}

func (g *Go) readOverlay(name string) error {
	replacements, err := ReadReplacements(name)
	if err != nil {
		return err
	}
	for name, actual := range replacements {
		g.Overlay[g.Abs(name)] = nil
		if actual != "" {
			if g.Overlay[g.Abs(name)], err = os.ReadFile(g.Abs(actual)); err != nil {
				return err
			}
		}
	}
	return nil
}

// WriteOverlay writes the overlay's files into dir, and returns the value for -overlay.
func (g *Go) WriteOverlay(dir string) (string, error) {
	overlay := overlayFile{map[string]string{}}
	for i, name := range slices.Sorted(maps.Keys(g.Overlay)) {
		overlay.Replace[name] = ""
		if data := g.Overlay[name]; data != nil {
			overlay.Replace[name] = filepath.Join(dir, strconv.Itoa(i)+"-"+filepath.Base(name))
			if err := os.WriteFile(overlay.Replace[name], data, 0o600); err != nil {
				return "", err
			}
		}
	}
	data, err := json.Marshal(overlay)
	if err != nil {
		return "", err
	}
	name := filepath.Join(dir, "overlay.json")
	return name, os.WriteFile(name, data, 0o600)
}

// Tags returns the value for -tags: the user's, and Tag.
func (g *Go) Tags() string {
	user, _ := g.Flag("tags")
	tags := strings.FieldsFunc(user, func(r rune) bool { return strings.ContainsRune(", '\"", r) })
	return strings.Join(append(tags, Tag), ",")
}
