package load

import (
	"errors"
	"fmt"
	"go/importer"
	"go/types"
	"io"
	"os"
	"runtime"

	"github.com/nugo-gpu/nugo/internal/build/gocmd"
)

// imports resolves the imports of one package.
type imports struct {
	*program
	from     *gocmd.Package
	compiled types.Importer
}

func (im *imports) Import(path string) (*types.Package, error) {
	id := path
	if mapped, ok := im.from.ImportMap[path]; ok {
		id = mapped
	}
	if pkg := im.eager[id]; pkg != nil {
		return pkg.Types, nil
	}
	pkg, err := im.compiled.Import(id)
	if err != nil && im.g.Env.GOVERSION != runtime.Version() {
		err = fmt.Errorf("%w; nugo was built by %s, so install it again with %s", err, runtime.Version(), im.g.Env.GOVERSION)
	}
	return pkg, err
}

// compiled returns a new importer of export data.
func (p *program) compiled() types.Importer {
	return importer.ForCompiler(p.fset, "gc", func(id string) (io.ReadCloser, error) {
		if name := p.exports[id]; name != "" {
			return os.Open(name)
		}
		// Only generated declarations name it, as cgo's do runtime/cgo.
		built, err := p.g.List([]string{id}, "-export")
		if err != nil {
			return nil, err
		}
		if built[0].Export == "" {
			return nil, errors.Join(fmt.Errorf("%s has no export data", id), built[0].Err())
		}
		return os.Open(built[0].Export)
	})
}
