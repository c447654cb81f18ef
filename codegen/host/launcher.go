package host

import (
	"fmt"
	"go/types"
	"unicode"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"

	"github.com/nugo-gpu/nugo/internal/diag"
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
