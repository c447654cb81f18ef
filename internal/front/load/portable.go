package load

import (
	"bytes"
	"errors"
	"go/build"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/nugo-gpu/nugo/internal/build/gocmd"
	"github.com/nugo-gpu/nugo/internal/front/source"
)

var portables sync.Map // of functions that check a package once, by *gocmd.Package

// Portable implements source.Porter.
func (v *view) Portable(path string) (*source.Package, error) {
	listed := v.byID[v.ids[path]]
	if listed == nil || listed.Standard {
		return nil, errors.New("it has no other version")
	}
	check, _ := portables.LoadOrStore(listed, sync.OnceValues(func() (*source.Package, error) { return v.dependency(v.withoutAssembly(listed)) }))
	return check.(func() (*source.Package, error))()
}

// withoutAssembly returns a package with the files that it would have on a processor that nobody has written assembly for.
func (p *program) withoutAssembly(listed *gocmd.Package) *gocmd.Package {
	context := build.Default
	context.GOOS, context.GOARCH, context.CgoEnabled, context.ToolTags = p.g.Env.GOOS, "portable", false, nil
	context.BuildTags = append(strings.Split(p.g.Tags(), ","), "noasm", "purego")
	context.OpenFile = func(name string) (io.ReadCloser, error) {
		data, err := p.g.ReadFile(name)
		return io.NopCloser(bytes.NewReader(data)), err
	}
	other := *listed
	other.CgoFiles, other.GoFiles = nil, slices.DeleteFunc(slices.Concat(listed.GoFiles, listed.IgnoredGoFiles), func(name string) bool {
		match, _ := context.MatchFile(listed.Dir, name) // a file that cannot be read is in no build
		return !match || strings.HasSuffix(name, "_test.go")
	})
	return &other
}
