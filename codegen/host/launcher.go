package host

import (
	"fmt"
	"go/types"
	"unicode"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/offload"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// launcherName gives launchReverse for reverse, and LaunchReverse for Reverse.
func launcherName(kernel *types.Func) string {
	if kernel.Exported() {
		return "Launch" + kernel.Name()
	}
	first, size := utf8.DecodeRuneInString(kernel.Name())
	return "launch" + string(unicode.ToUpper(first)) + kernel.Name()[size:]
}

// A parameter is one of a launcher's, after the configuration.
type parameter struct {
	name  string
	typ   string
	array bool
}

// parameters returns the name of the launcher's configuration, and its other parameters.
func parameters(kernel *types.Func, im *imports) (config string, params []parameter) {
	taken := map[string]bool{"": true, "_": true, kernel.Name(): true}
	unique := func(name, otherwise string) string {
		for taken[name] || types.Universe.Lookup(name) != nil {
			name, otherwise = otherwise, otherwise+"_"
		}
		taken[name] = true
		return name
	}
	all := kernel.Signature().Params()
	for i := 1; i < all.Len(); i++ {
		p := parameter{name: unique(all.At(i).Name(), fmt.Sprint("arg", i))}
		if slice, ok := all.At(i).Type().Underlying().(*types.Slice); ok {
			p.typ, p.array = fmt.Sprintf("*%s[%s]", im.nu("Array"), im.typ(slice.Elem())), true
		} else {
			p.typ = im.typ(all.At(i).Type())
		}
		params = append(params, p)
	}
	return unique("c", "config"), params
}

func signature(kernel *types.Func, im *imports) *jen.Statement {
	config, params := parameters(kernel, im)
	return jen.Func().Id(launcherName(kernel)).ParamsFunc(func(g *jen.Group) {
		g.Id(config).Id(im.nu("Config"))
		for _, p := range params {
			g.Id(p.name).Id(p.typ)
		}
	}).Error()
}

// Declare returns a file with an empty launcher for each kernel, so that the package can be type-checked.
func Declare(pkg *types.Package, kernels []*types.Func) ([]byte, diag.List) {
	var errs diag.List
	var decls string
	im := newImports(pkg)
	for _, kernel := range kernels {
		switch name, sig := launcherName(kernel), kernel.Signature(); {
		case sig.Recv() != nil || sig.TypeParams().Len() > 0:
			errs.Add(kernel.Pos(), fmt.Sprintf("the kernel %s is a method or is generic", kernel.Name()), "make it a plain function, which may call one")
		case sig.Params().Len() == 0 || types.Unalias(sig.Params().At(0).Type()).String() != nuPath+".Thread":
			errs.Add(kernel.Pos(), fmt.Sprintf("the kernel %s does not start with a nu.Thread", kernel.Name()), "make t nu.Thread its first parameter")
		case pkg.Scope().Lookup(name) != nil:
			errs.Add(pkg.Scope().Lookup(name).Pos(), fmt.Sprintf("%s is the name of the launcher of the kernel %s", name, kernel.Name()), "rename one of them")
		default:
			decls += render(signature(kernel, im).Block(jen.Return(jen.Nil()))) + "\n"
		}
	}
	return fmt.Appendf(nil, "//go:build %s\n\npackage %s\n%s%s", minVersion, pkg.Name(), im, decls), errs
}

func (w *writer) launchers() {
	for i, k := range w.Kernels {
		w.launcher(w.Package.Info.Defs[k.Decl.Name].(*types.Func), k.Unit, w.declare(fmt.Sprint("kernel", i+1), k.Unit))
	}
}

func (w *writer) launcher(kernel *types.Func, unit *offload.Unit, loop string) {
	config, params := parameters(kernel, w.imports)
	taken := map[string]bool{}
	thread := w.names.fresh("thread", taken)
	var copies, bound pairs
	args := []jen.Code{jen.Id(thread)}
	var roots []jen.Code
	for i, p := range params {
		// The thread's body outlives the launcher, so it and the roots share no variable.
		root, value := w.names.fresh(p.name+"_", taken), p.name
		copies.add(root, p.name)
		roots = append(roots, jen.Id(w.imports.launch("Copy")).Call(jen.Op("&").Id(root)))
		if p.array && writes(unit, i) {
			value += ".Write()"
		} else if p.array {
			value += ".Read()"
		}
		bound.add(p.name, value)
		args = append(args, jen.Id(p.name))
	}
	bind := jen.Func().Params().Func().Params(jen.Id(w.imports.nu("Thread"))).Block(
		jen.Id(assignment(bound.copies, ":=", bound.originals)).Return(
			jen.Func().Params(jen.Id(thread).Id(w.imports.nu("Thread"))).Block(jen.Id(kernel.Name()).Call(args...)),
		),
	)
	w.launcherDecls = append(w.launcherDecls,
		fmt.Sprintf("// %s starts the kernel %s on the grid %s, and does not wait for it.\n", launcherName(kernel), kernel.Name(), config)+
			render(signature(kernel, w.imports).Block(
				jen.Id(assignment(copies.copies, ":=", copies.originals)).Return(
					jen.Id(loop).Dot("Launch").Call(append([]jen.Code{jen.Id(config), bind}, roots...)...),
				),
			)))
}

// writes reports whether a kernel may write the array that is one of its roots.
func writes(unit *offload.Unit, root int) bool {
	p := unit.Instances[0].Plan
	for _, v := range p.Variants {
		for i, use := range v.Uses {
			if use.Write != 0 && p.Operands[i].Kind != plan.Constant && p.Operands[i].Path.Root == root {
				return true
			}
		}
	}
	return false
}
