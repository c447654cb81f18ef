package host

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	launchPath = "github.com/nugo-gpu/nugo/runtime/launch"
	nuPath     = "github.com/nugo-gpu/nugo/runtime/nu"
)

// imports are the packages that generated code names in one file. Their names
// start with nu_, so that the user's declarations do not hide them.
type imports struct {
	self  *types.Package
	paths map[string]string // by name
}

func newImports(self *types.Package) *imports { return &imports{self, map[string]string{}} }

// name returns the name by which the file imports a package.
func (im *imports) name(path, packageName string) string {
	name := "nu_" + packageName
	for i := 2; im.paths[name] != "" && im.paths[name] != path || name == checkParam || name == errParam; i++ {
		name = "nu_" + packageName + strconv.Itoa(i)
	}
	im.paths[name] = path
	return name
}

// adopt imports those of paths, given by name, that code uses.
func (im *imports) adopt(paths map[string]string, code []string) {
	for name, path := range paths {
		if slices.ContainsFunc(code, func(s string) bool { return strings.Contains(s, name+".") }) {
			im.paths[name] = path
		}
	}
}

func (im *imports) launch(name string) string { return im.name(launchPath, "launch") + "." + name }

func (im *imports) nu(name string) string { return im.name(nuPath, "nu") + "." + name }

func (im *imports) qualifier(pkg *types.Package) string {
	if pkg == nil || pkg.Path() == im.self.Path() {
		return ""
	}
	return im.name(pkg.Path(), pkg.Name())
}

// object names a package-level object.
func (im *imports) object(obj types.Object) string {
	if q := im.qualifier(obj.Pkg()); q != "" {
		return q + "." + obj.Name()
	}
	return obj.Name()
}

func (im *imports) typ(t types.Type) string { return types.TypeString(t, im.qualifier) }

// String returns the import declaration, or "".
func (im *imports) String() string {
	if len(im.paths) == 0 {
		return ""
	}
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(im.paths)) {
		fmt.Fprintf(&b, "\t%s %q\n", name, im.paths[name])
	}
	return "import (\n" + b.String() + ")\n"
}
