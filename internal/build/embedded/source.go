package embedded

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal"
	"github.com/nugo-gpu/nugo/internal/build/gocmd"
	"github.com/nugo-gpu/nugo/runtime"
)

// The runtime's one dependency. A test keeps these equal to go.mod and go.sum.
const (
	puregoPath    = "github.com/ebitengine/purego"
	puregoVersion = "v0.11.3"
	puregoSum     = "h1:OB+JLpdm7ioymhyA+6s5kbb/uOuYycAgL8NNTFc5MLg="
)

// puregoZip is empty in the repository: whoever built nugo has purego in their
// module cache. make dist overlays it with the module's archive, for those who have not.
//
//go:embed purego.zip
var puregoZip []byte

func runtimeFiles(*gocmd.Go) (tree, error) {
	files := tree{}
	if err := files.add("runtime", runtime.Source); err != nil {
		return nil, err
	}
	delete(files, "runtime/embed.go")
	return files, files.add("internal", internal.Source)
}

func puregoFiles(g *gocmd.Go) (tree, error) {
	source, err := puregoSource(g)
	if err != nil {
		return nil, fmt.Errorf("the runtime needs %s@%s, which the go command must download once: %w", puregoPath, puregoVersion, err)
	}
	files := tree{}
	return files, files.add(".", source)
}

func puregoSource(g *gocmd.Go) (fs.FS, error) {
	const module = puregoPath + "@" + puregoVersion
	if len(puregoZip) > 0 {
		archive, err := zip.NewReader(bytes.NewReader(puregoZip), int64(len(puregoZip)))
		if err != nil {
			return nil, err
		}
		return fs.Sub(archive, module)
	}
	// Outside the user's module, whose go.sum would change; puregoSum stands in for the checksum database.
	cmd := g.Command("mod", "download", "-json", module)
	cmd.Dir = os.TempDir()
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOFLAGS=-mod=mod", "GOSUMDB=off", "GOTOOLCHAIN=local")
	out, err := gocmd.Output(cmd)
	var got struct{ Dir, Sum, Error string }
	switch _ = json.Unmarshal(out, &got); { // without output, err says why
	case got.Error != "":
		return nil, fmt.Errorf("%s", got.Error)
	case err != nil:
		return nil, err
	case got.Sum != puregoSum:
		return nil, fmt.Errorf("its checksum is %s, not %s", got.Sum, puregoSum)
	}
	return os.DirFS(got.Dir), nil
}

// A tree is files by their slash-separated names.
type tree map[string][]byte

// add adds what a build needs of source, under dir.
func (t tree) add(dir string, source fs.FS) error {
	return fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		unneeded := strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(name, "_test.go") ||
			slices.Contains([]string{"testdata", "examples", "go.mod", "go.sum"}, entry.Name())
		switch {
		case entry.IsDir() && unneeded:
			return fs.SkipDir
		case !entry.IsDir() && !unneeded:
			t[path.Join(dir, name)], err = fs.ReadFile(source, name)
		}
		return err
	})
}
