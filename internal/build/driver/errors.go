package driver

import (
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/diag"
)

// A Refusal is all that is wrong with the user's source.
type Refusal struct {
	Fset   *token.FileSet
	Errors diag.List

	dir string
}

func refusal(dir string, fset *token.FileSet, errs diag.List) error {
	if len(errs) == 0 {
		return nil
	}
	return &Refusal{fset, errs.Sorted(), dir}
}

// Error has a line for each error and for each call that leads to it.
func (r *Refusal) Error() string {
	var lines []string
	for _, e := range r.Errors {
		text := e.Format(func(pos token.Pos) string { return Where(r.dir, r.Fset.Position(pos)) })
		if e.Remedy == "" { // Go's own errors have none
			text = strings.TrimSuffix(text, "; ")
		}
		// A file that is in two variants of a package is parsed twice.
		if !slices.Contains(lines, text) {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}

// Where prints a position as the go command does when it runs in dir.
func Where(dir string, pos token.Position) string {
	if rel, err := filepath.Rel(dir, pos.Filename); err == nil && len(rel) < len(pos.Filename) {
		if pos.Filename = rel; filepath.Base(rel) == rel {
			pos.Filename = "." + string(filepath.Separator) + rel
		}
	}
	return pos.String()
}
