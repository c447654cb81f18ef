// Package embedded lends the runtime that the nugo command carries to a module that does not require nugo.
//
// The runtime and purego are unpacked into the user's cache, and an overlay adds
// require and replace lines to go.mod. Unlike -modfile, that works in workspaces.
package embedded

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/nugo-gpu/nugo/internal/build/gocmd"
	"github.com/nugo-gpu/nugo/internal/front/load"
)

// lentVersion is above any that a dependency may ask for, so that go.mod needs no other change.
const lentVersion = "v1.999.0"

// Provide makes the runtime's packages available to g, through its overlay.
// It unpacks them under scratch if the cache cannot be written.
func Provide(g *gocmd.Go, scratch string) error {
	mods, err := mainModules(g)
	if err != nil {
		return err
	}
	if requires(mods, load.Module) {
		return checkVendored(g)
	}
	if vendorDir(g) != "" {
		return fmt.Errorf("this module is vendored and does not require nugo; %s, or build with -mod=mod", vendorRemedy)
	}
	mod := mods[0]
	for _, lent := range []struct {
		path  string
		files func(*gocmd.Go) (tree, error)
	}{{load.Module, runtimeFiles}, {puregoPath, puregoFiles}} {
		if requires(mods, lent.path) {
			continue
		}
		files, err := lent.files(g)
		if err != nil {
			return err
		}
		dir, err := files.asModule(lent.path).unpack(filepath.Base(lent.path), scratch)
		if err != nil {
			return err
		}
		mod.AddNewRequire(lent.path, lentVersion, false)
		if err := mod.AddReplace(lent.path, "", dir, ""); err != nil {
			return err
		}
	}
	mod.Cleanup()
	g.Overlay[mod.Syntax.Name], err = mod.Format()
	return err
}

// Required reports whether g's modules have a nugo of their own.
func Required(g *gocmd.Go) bool {
	mods, err := mainModules(g)
	return err == nil && requires(mods, load.Module)
}

func requires(mods []*modfile.File, path string) bool {
	return slices.ContainsFunc(mods, func(mod *modfile.File) bool {
		return mod.Module != nil && mod.Module.Mod.Path == path ||
			slices.ContainsFunc(mod.Require, func(r *modfile.Require) bool { return r.Mod.Path == path })
	})
}

func inWorkspace(g *gocmd.Go) bool { return g.Env.GOWORK != "" && g.Env.GOWORK != "off" }

// mainModules returns at least one module. Outside any, it makes one up.
func mainModules(g *gocmd.Go) ([]*modfile.File, error) {
	names := []string{g.Env.GOMOD}
	switch alternative, _ := g.Flag("modfile"); {
	case inWorkspace(g):
		var err error
		if names, err = workspace(g); err != nil {
			return nil, err
		}
	case g.Env.GOMOD == "":
		return nil, errors.New("nugo needs modules, which GO111MODULE turns off; unset it")
	case g.Env.GOMOD == os.DevNull:
		mod, err := modfile.Parse(g.Abs("go.mod"), []byte("module main\n\ngo "+strings.TrimPrefix(runtimeVersion, "go")+"\n"), nil)
		return []*modfile.File{mod}, err
	case alternative != "":
		names = []string{g.Abs(alternative)}
	}
	var mods []*modfile.File
	for _, name := range names {
		data, err := g.ReadFile(name)
		if err != nil {
			return nil, err
		}
		mod, err := modfile.Parse(name, data, nil)
		if err != nil {
			return nil, err
		}
		mods = append(mods, mod)
	}
	return mods, nil
}

func workspace(g *gocmd.Go) (gomods []string, err error) {
	data, err := g.ReadFile(g.Env.GOWORK)
	if err != nil {
		return nil, err
	}
	work, err := modfile.ParseWork(g.Env.GOWORK, data, nil)
	if err != nil {
		return nil, err
	}
	for _, use := range work.Use {
		dir := filepath.FromSlash(use.Path)
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(filepath.Dir(g.Env.GOWORK), dir)
		}
		gomods = append(gomods, filepath.Join(dir, "go.mod"))
	}
	if gomods == nil {
		return nil, fmt.Errorf("%s uses no module; run go work use", g.Env.GOWORK)
	}
	return gomods, nil
}

const vendorRemedy = `add import _ "` + load.Module + `/runtime/launch" to a file, require the module, and run go mod vendor`

// vendorDir returns the vendor directory that the go command builds from, or "".
func vendorDir(g *gocmd.Go) string {
	root := g.Env.GOMOD
	if inWorkspace(g) {
		root = g.Env.GOWORK
	}
	dir := filepath.Join(filepath.Dir(root), "vendor")
	if mode, _ := g.Flag("mod"); mode != "" && mode != "vendor" {
		return ""
	}
	if _, err := os.Stat(filepath.Join(dir, "modules.txt")); err != nil {
		return ""
	}
	return dir
}

func checkVendored(g *gocmd.Go) error {
	dir := vendorDir(g)
	if dir == "" {
		return nil
	}
	data, err := g.ReadFile(filepath.Join(dir, "modules.txt"))
	if listed := string(data); strings.Contains(listed, "# "+load.Module+" ") && !strings.Contains(listed, load.Module+"/runtime/launch") {
		return fmt.Errorf("the vendor directory lacks nugo's runtime; %s", vendorRemedy)
	}
	return err
}
