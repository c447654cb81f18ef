// Package load finds the packages that hold directives, and type-checks them.
//
// It calls go list itself, where go/packages would be usual, because it must
// decide from the first listing what to look at: a package without directives
// costs one read of its files, and a dependency is parsed only if marked code calls it.
package load

import (
	"errors"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/build/genfile"
	"github.com/nugo-gpu/nugo/internal/build/gocmd"
)

// Module is nugo's own module.
const Module = "github.com/nugo-gpu/nugo"

// A Query says what to list.
type Query struct {
	Patterns []string
	Tests    bool
	// Macros names the directives that users have added.
	Macros []string
}

// A Listing is the packages of a query, and all that they import.
type Listing struct {
	// Packages has each package after those that it imports.
	Packages []*gocmd.Package

	g      *gocmd.Go
	query  Query
	marked map[string]bool // by file name: it may hold a directive
	named  map[string]bool // by directory
}

// List lists the packages as their authors wrote them: in the user's own
// modules, it undoes in g's overlay what nugo generate did.
func List(g *gocmd.Go, q Query) (*Listing, error) {
	options := []string{"-deps"}
	if q.Tests {
		options = append(options, "-test")
	}
	l := &Listing{g: g, query: q, marked: map[string]bool{}, named: map[string]bool{}}
	if slices.ContainsFunc(q.Patterns, func(p string) bool { return strings.Contains(p, "...") || p == "all" || p == "work" }) {
		// Under nugo's tag, a wildcard misses a package whose files all wait for their twins.
		tags, _ := g.Flag("tags")
		plain, err := g.List(q.Patterns, "-find", "-tags="+tags)
		if err != nil {
			return nil, err
		}
		for _, p := range plain {
			if Editable(p) {
				l.scan(p)
			}
		}
	}
	for changed := true; changed; {
		var err error
		if l.Packages, err = g.List(q.Patterns, options...); err != nil {
			return nil, err
		}
		changed = false
		for _, p := range l.Packages {
			l.named[p.Dir] = l.named[p.Dir] || !p.DepOnly
			if Editable(p) && l.scan(p) {
				changed = true
			}
		}
	}
	return l, nil
}

// Editable reports whether p is the user's own: in a main module, or in a
// directory that a replace line names. Other packages are never translated.
func Editable(p *gocmd.Package) bool {
	m := p.Module
	switch {
	case p.Standard || p.Dir == "" || p.Name == "main" && strings.HasSuffix(p.ImportPath, ".test"):
		return false
	case m == nil || m.Main:
		return true
	}
	// A vendored module has no Dir.
	return m.Path != Module && m.Replace != nil && m.Replace.Version == "" && m.Dir != ""
}

// scan reads the files of p that it has not seen, and reports whether it changed the overlay.
func (l *Listing) scan(p *gocmd.Package) (changed bool) {
	for _, base := range slices.Concat(p.GoFiles, p.CgoFiles, p.IgnoredGoFiles) {
		name := filepath.Join(p.Dir, base)
		if _, seen := l.marked[name]; seen {
			continue
		}
		// The go command will say what is wrong with a file that cannot be read.
		src, _ := l.g.ReadFile(name)
		if genfile.Generated(src) && genfile.Source(name) != "" {
			// Not deleted, since the command line may name it.
			l.g.Overlay[name] = []byte("//go:build ignore\n\npackage " + packageName(src) + "\n")
			l.marked[name], changed = false, true
			continue
		}
		l.marked[name] = annotate.Mentions(src, l.query.Macros...)
		if original, ok := genfile.Original(genfile.Constraint(src)); ok && (l.marked[name] || hasTwin(name)) {
			l.g.Overlay[name], changed = genfile.Rewrite(src, original), true
		}
	}
	return changed
}

// Marked reports whether a file of p may hold a directive.
func (l *Listing) Marked(p *gocmd.Package) bool {
	return Editable(p) && slices.ContainsFunc(files(p), func(name string) bool { return l.marked[name] })
}

var workLine = regexp.MustCompile(`(?m)^[ \t]*//nu:work\b`)

// Untranslated returns the packages that are not the user's own, and have marked loops that no generated file stands in for.
func (l *Listing) Untranslated() (paths []string) {
	for _, p := range l.Packages {
		if Editable(p) || p.Module == nil || p.Module.Path == Module || p.ForTest != "" {
			continue
		}
		if slices.ContainsFunc(files(p), func(name string) bool {
			src, _ := l.g.ReadFile(name)
			return annotate.Mentions(src) && workLine.Match(src) && !genfile.Generated(src)
		}) {
			paths = append(paths, p.ImportPath)
		}
	}
	return paths
}

// Named reports whether the query names p, rather than a package that imports it.
func (l *Listing) Named(p *gocmd.Package) bool { return l.named[p.Dir] }

// Builds reports whether a file, named in full, is in one of the packages.
func (l *Listing) Builds(name string) bool {
	return slices.ContainsFunc(l.Packages, func(p *gocmd.Package) bool { return p.Dir == filepath.Dir(name) && slices.Contains(files(p), name) })
}

// LacksRuntime reports whether a package of nugo's is imported and was not found.
func (l *Listing) LacksRuntime() bool {
	return slices.ContainsFunc(l.Packages, func(p *gocmd.Package) bool {
		return p.Error != nil && strings.HasPrefix(p.ImportPath, Module+"/runtime/")
	})
}

// Err returns what is wrong with the packages that the query names.
func (l *Listing) Err() error {
	var errs []error
	for _, p := range l.Packages {
		if !p.DepOnly && p.ForTest == "" {
			errs = append(errs, p.Err())
		}
	}
	return errors.Join(errs...)
}

func files(p *gocmd.Package) []string {
	names := slices.Sorted(slices.Values(slices.Concat(p.GoFiles, p.CgoFiles)))
	for i, base := range names {
		names[i] = filepath.Join(p.Dir, base)
	}
	return names
}

func hasTwin(name string) bool {
	src, _ := os.ReadFile(genfile.Twin(name))
	return genfile.Generated(src)
}

func packageName(src []byte) string {
	if file, err := parser.ParseFile(token.NewFileSet(), "", src, parser.PackageClauseOnly); err == nil {
		return file.Name.Name
	}
	return "damaged"
}
