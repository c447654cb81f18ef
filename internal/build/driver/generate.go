package driver

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/nugo-gpu/nugo/codegen/host"
	"github.com/nugo-gpu/nugo/internal/build/genfile"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/load"
)

// A Change is a file that is not as nugo generate would leave it.
type Change struct {
	Name string
	Text []byte // nil to remove the file
	// Source says that the user wrote the file, and that only its build constraint changes.
	Source bool
}

// Generate returns the changes that bring generated files up to date, with
// those to the user's own files last, and reports whether any file is generated.
func Generate(cfg Config) (changes []Change, generates bool, err error) {
	users := maps.Clone(cfg.Go.Overlay)
	r, err := Translate(cfg)
	if err == nil {
		err = r.Listing.Err()
	}
	if err == nil {
		err = r.checkPortable()
	}
	if err != nil {
		return nil, false, err
	}
	sources, err := r.constraints()
	if err != nil {
		return nil, false, err
	}
	if len(sources) > 0 {
		// A constraint moves the lines below it, and generated code knows its lines.
		cfg.Go.Overlay = users
		for _, c := range sources {
			cfg.Go.Overlay[c.Name] = c.Text
		}
		if r, err = Translate(cfg); err != nil {
			return nil, false, err
		}
	}
	want, err := r.generated()
	if err != nil {
		return nil, false, err
	}
	changes, err = r.differences(want)
	return append(changes, sources...), len(want) > 0, err
}

// sources returns the files of the named packages that are built on this platform, and those that are not.
func (r *Result) sources() (built, ignored []string) {
	for _, p := range r.Listing.Packages {
		if load.Editable(p) && r.Listing.Named(p) {
			for _, base := range slices.Concat(p.GoFiles, p.CgoFiles) {
				built = append(built, filepath.Join(p.Dir, base))
			}
			for _, base := range p.IgnoredGoFiles {
				ignored = append(ignored, filepath.Join(p.Dir, base))
			}
		}
	}
	slices.Sort(built)
	return slices.Compact(built), ignored
}

// constraints keeps each file with marked loops out of the builds that take its twin, and lets the others back in.
func (r *Result) constraints() (changes []Change, err error) {
	hasLoops := map[string]bool{}
	for _, file := range r.Files {
		hasLoops[file.Name()] = len(file.Loops) > 0
	}
	built, _ := r.sources()
	for _, name := range built {
		src, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		x, excluded := genfile.Original(genfile.Constraint(src))
		if hasLoops[name] {
			x = genfile.And(x, genfile.Untranslated)
		}
		if excluded != hasLoops[name] {
			changes = append(changes, Change{name, genfile.Constrain(src, x), true})
		}
	}
	return changes, nil
}

func (r *Result) generated() (map[string][]byte, error) {
	var mu sync.Mutex
	want := map[string][]byte{}
	_, err := r.print(r.Files, func(f *host.File) ([]byte, diag.List) {
		files, errs := f.Generate()
		mu.Lock()
		defer mu.Unlock()
		maps.Copy(want, files)
		return nil, errs
	}, portable)
	return want, err
}

// differences compares what is wanted with what is on the disk.
func (r *Result) differences(want map[string][]byte) (changes []Change, err error) {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		switch old, err := os.ReadFile(name); {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, err
		case err == nil && !genfile.Generated(old):
			return nil, fmt.Errorf("%s was not written by nugo, which needs its name; rename it", name)
		case !bytes.Equal(normal(old), normal(want[name])):
			changes = append(changes, Change{Name: name, Text: want[name]})
		}
	}
	built, ignored := r.sources()
	slices.Sort(ignored)
	for _, name := range slices.Compact(ignored) {
		source := genfile.Source(name)
		if source == "" || want[name] != nil {
			continue
		}
		// A source that is for another platform keeps its generated files.
		if _, err := os.Stat(source); !errors.Is(err, fs.ErrNotExist) && !slices.Contains(built, source) {
			continue
		}
		// The text goes first, since only its Go file leads to it.
		for _, name := range []string{genfile.Text(name), name} {
			if old, _ := os.ReadFile(name); genfile.Generated(old) {
				changes = append(changes, Change{Name: name})
			}
		}
	}
	return changes, nil
}

// normal undoes what a checkout on Windows does to a file.
func normal(text []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte(genfile.BOM)), []byte("\r\n"), []byte("\n"))
}
