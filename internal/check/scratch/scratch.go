// Package scratch builds and runs throwaway modules, for the project's own checks.
package scratch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Module is nugo's module path.
const Module = "github.com/nugo-gpu/nugo"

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
