package embedded

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"go/build/constraint"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/build/atomicfile"
	"github.com/nugo-gpu/nugo/internal/build/genfile"
)

// runtimeVersion is the language version that the runtime is written in.
const runtimeVersion = "go1.26"

// asModule adds a go.mod. A go line above 1.20 would force the user's up, and
// change the meaning of their loop variables, so each file states its own version.
func (t tree) asModule(path string) tree {
	for name, src := range t {
		if strings.HasSuffix(name, ".go") {
			t[name] = genfile.Constrain(src, genfile.And(genfile.Constraint(src), &constraint.TagExpr{Tag: runtimeVersion}))
		}
	}
	t["go.mod"] = []byte("module " + path + "\n\ngo 1.20\n")
	return t
}

// unpack returns a directory that holds exactly t. Its name depends only on the
// contents, so that the go command's cache serves from build to build.
func (t tree) unpack(name, scratch string) (string, error) {
	digest := sha256.New()
	for _, file := range slices.Sorted(maps.Keys(t)) {
		digest.Write(fmt.Appendf(nil, "%q %x\n", file, sha256.Sum256(t[file])))
	}
	name = fmt.Sprintf("%s-%x", name, digest.Sum(nil)[:8])
	if cache, err := os.UserCacheDir(); err == nil {
		if dir := filepath.Join(cache, "nugo", "src", name); t.mend(dir) == nil {
			return dir, nil
		}
	}
	dir := filepath.Join(scratch, name)
	return dir, t.mend(dir)
}

// mend makes dir equal to t. Other processes may be doing the same, or building from it.
func (t tree) mend(dir string) error {
	for name, want := range t {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if got, err := os.ReadFile(file); err == nil && bytes.Equal(got, want) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := atomicfile.Write(file, want); err != nil {
			return err
		}
	}
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, wanted := t[name]; err != nil || wanted || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		return os.Remove(filepath.Join(dir, filepath.FromSlash(name)))
	})
}
