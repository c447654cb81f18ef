package annotate

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/front/syntax"
)

// maxDimensions is the number of dimensions of an OpenCL grid.
const maxDimensions = 3

const streamType = "*github.com/nugo-gpu/nugo/runtime/nu.Stream"

// work parses the arguments of //nu:work and //nu:kernel.
func (p *parser) work(m Mark, args []string) (*Work, *mistake) {
	w := &Work{Sizes: Sizes{Pos: m.Comment.Pos()}}
	var seen []string
	for _, arg := range args {
		name, value, assigns := strings.Cut(arg, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		var bad *mistake
		switch {
		case slices.Contains(seen, name):
			bad = &mistake{fmt.Sprintf("the clause %s is given twice", name), "keep one"}
		case arg == "fma" || arg == "fastmath" || arg == "ftz" || assigns && (name == "on" || name == "split"):
			seen = append(seen, name)
			bad = p.clause(m, w, name, value)
		default:
			bad = p.groupSize(m, w, arg, name)
		}
		if bad != nil {
			return nil, bad
		}
	}
	if len(w.N) > maxDimensions {
		return nil, &mistake{fmt.Sprintf("//nu:work has %d sizes", len(w.N)), fmt.Sprintf("give at most %d", maxDimensions)}
	}
	if bad := fitsNest(m, len(w.N), "sizes"); bad != nil {
		return nil, bad
	}
	return w, nil
}

func (p *parser) groupSize(m Mark, w *Work, arg, name string) *mistake {
	n, bad := p.size(m, arg)
	if bad == nil && m.Name == "work" {
		w.N = append(w.N, n)
		return nil
	}
	if _, err := p.eval(m, arg); err != nil && token.IsIdentifier(name) && name != "_" {
		cause := fmt.Sprintf("%s is neither a clause nor a constant", arg)
		switch clause := nearest(name, clauses); clause {
		case "":
			return &mistake{cause, usage(m.Name)}
		case "on", "split":
			return &mistake{cause, fmt.Sprintf("write %s=expression", clause)}
		default:
			return &mistake{cause, "write " + clause}
		}
	}
	if m.Name == "kernel" {
		return &mistake{"//nu:kernel takes no sizes", "give them to its launcher, as in nu.Grid(n).Group(64)"}
	}
	return bad
}

func (p *parser) clause(m Mark, w *Work, name, value string) *mistake {
	switch {
	case name == "fma":
		w.FMA = true
		return nil
	case name == "ftz":
		w.FTZ = true
		return nil
	case name == "fastmath":
		w.FastMath = true
		return nil
	case m.Name == "kernel":
		return &mistake{fmt.Sprintf("//nu:kernel takes no %s clause", name), "choose a stream at the launch, as in nu.Grid(n).On(s)"}
	}
	remedy := map[string]string{"on": "give a *nu.Stream", "split": "give a positive integer"}[name]
	tv, err := p.eval(m, value)
	switch {
	case err != nil:
		return &mistake{fmt.Sprintf("%s=%s: %v", name, value, err), remedy + " that is in scope at the loop"}
	case !tv.IsValue():
		return &mistake{fmt.Sprintf("%s=%s is not a value", name, value), remedy}
	case name == "on" && isStream(tv.Type):
		w.On = value
	case name == "split" && isInteger(tv.Type):
		if tv.Value != nil {
			if _, bad := p.size(m, value); bad != nil {
				return &mistake{fmt.Sprintf("split=%s is out of range", value), remedy}
			}
		}
		w.Split = value
	default:
		return &mistake{fmt.Sprintf("%s=%s has type %s", name, value, types.TypeString(tv.Type, (*types.Package).Name)), remedy}
	}
	return nil
}

func isStream(t types.Type) bool {
	ptr, ok := types.Unalias(t).(*types.Pointer)
	return ok && "*"+types.Unalias(ptr.Elem()).String() == streamType
}

func isInteger(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsInteger != 0
}

// eval checks an expression in the scope of the directive.
func (p *parser) eval(m Mark, expr string) (types.TypeAndValue, error) {
	tv, err := types.Eval(p.fset, p.pkg, m.Comment.Pos(), expr)
	if typeErr, ok := errors.AsType[types.Error](err); ok {
		return tv, errors.New(typeErr.Msg)
	} else if err != nil {
		return tv, errors.New("not a Go expression")
	}
	return tv, nil
}

func (p *parser) size(m Mark, arg string) (int, *mistake) {
	if arg == "_" {
		return 0, nil
	}
	const remedy = "write a positive integer, a named constant, or _ to leave it to nugo"
	tv, err := p.eval(m, arg)
	if err != nil {
		return 0, &mistake{fmt.Sprintf("//nu:%s %s: %v", m.Name, arg, err), remedy}
	}
	if tv.Value == nil {
		return 0, &mistake{fmt.Sprintf("the size %s is not a constant", arg), remedy}
	}
	if v := constant.ToInt(tv.Value); v.Kind() == constant.Int && constant.Sign(v) > 0 {
		n, exact := constant.Int64Val(v)
		if exact && n <= math.MaxInt32 {
			return int(n), nil
		} else if m.Name == "work" {
			return math.MaxInt32, nil // a hint, which is cut down anyway
		}
		return 0, &mistake{fmt.Sprintf("the size %s is too large", arg), remedy}
	}
	return 0, &mistake{fmt.Sprintf("the size %s is not a positive integer", arg), remedy}
}

// factors parses the arguments of //nu:dmine, //nu:unroll and //nu:tile.
func (p *parser) factors(m Mark, args []string) (*Sizes, *mistake) {
	if len(args) == 0 {
		return nil, &mistake{fmt.Sprintf("//nu:%s needs a size", m.Name), usage(m.Name)}
	}
	if m.Name == "unroll" && len(args) > 1 {
		return nil, &mistake{"//nu:unroll takes one size", "mark each loop of the nest, or use //nu:dmine"}
	}
	sizes := &Sizes{Pos: m.Comment.Pos()}
	for _, arg := range args {
		n, bad := p.size(m, arg)
		if bad != nil {
			return nil, bad
		}
		sizes.N = append(sizes.N, n)
	}
	if bad := fitsNest(m, len(args), "sizes"); bad != nil {
		return nil, bad
	}
	return sizes, nil
}

func permutation(m Mark, args []string) (*Names, *mistake) {
	if len(args) < 2 {
		return nil, &mistake{"//nu:permute needs at least two loop variables", usage(m.Name)}
	}
	if bad := fitsNest(m, len(args), "names"); bad != nil {
		return nil, bad
	}
	vars := loopVariables(m.Target)[:len(args)]
	sorted := slices.Sorted(slices.Values(vars))
	if slices.Contains(vars, "_") || len(slices.Compact(slices.Clone(sorted))) < len(vars) {
		return nil, &mistake{"//nu:permute cannot tell the loops apart", "give each loop a variable with a name of its own"}
	}
	if !slices.Equal(sorted, slices.Sorted(slices.Values(args))) {
		return nil, &mistake{
			fmt.Sprintf("//nu:permute %s does not name the variables of this nest", strings.Join(args, " ")),
			fmt.Sprintf("list %s, each once, in the order that you want", strings.Join(vars, " and ")),
		}
	}
	return &Names{m.Comment.Pos(), args}, nil
}

// operands parses the arguments of //nu:pack.
func (p *parser) operands(m Mark, args []string) (*Names, *mistake) {
	if len(args) == 0 {
		return nil, &mistake{"//nu:pack names no operand", usage(m.Name)}
	}
	const remedy = "name a slice or array that the loop reads"
	for i, arg := range args {
		tv, err := p.eval(m, arg)
		switch {
		case slices.Contains(args[:i], arg):
			return nil, &mistake{fmt.Sprintf("//nu:pack names %s twice", arg), "keep one"}
		case err != nil:
			return nil, &mistake{fmt.Sprintf("//nu:pack %s: %v", arg, err), remedy}
		case !tv.IsValue() || slices.ContainsFunc(strings.Split(arg, "."), func(s string) bool { return !token.IsIdentifier(s) }):
			return nil, &mistake{fmt.Sprintf("%s is neither a variable nor a field", arg), remedy}
		}
	}
	return &Names{m.Comment.Pos(), args}, nil
}

func fitsNest(m Mark, n int, what string) *mistake {
	if depth := len(nest(m.Target)); n > depth {
		return &mistake{
			fmt.Sprintf("//nu:%s has %d %s for a nest of depth %d", m.Name, n, what, depth),
			"give one for each directly nested loop, outermost first",
		}
	}
	return nil
}

func loopBody(n ast.Node) (*ast.BlockStmt, bool) {
	switch n := n.(type) {
	case *ast.ForStmt:
		return n.Body, true
	case *ast.RangeStmt:
		return n.Body, true
	}
	return nil, false
}

// nest returns a loop and those directly nested in it: each is the only loop
// among the statements of the one before.
func nest(n ast.Node) []ast.Node {
	body, ok := loopBody(n)
	if !ok {
		return nil
	}
	var inner []ast.Node
	for _, s := range body.List {
		if _, ok := loopBody(syntax.Unlabelled(s)); ok {
			inner = append(inner, syntax.Unlabelled(s))
		}
	}
	if len(inner) != 1 {
		return []ast.Node{n}
	}
	return append([]ast.Node{n}, nest(inner[0])...)
}

// loopVariables names each loop of a nest by its index, or else its value, or else "_".
func loopVariables(n ast.Node) []string {
	var names []string
	for _, loop := range nest(n) {
		var vars []ast.Expr
		switch loop := loop.(type) {
		case *ast.RangeStmt:
			vars = []ast.Expr{loop.Key, loop.Value}
		case *ast.ForStmt:
			if init, ok := loop.Init.(*ast.AssignStmt); ok {
				vars = init.Lhs
			}
		}
		name := "_"
		for _, v := range vars {
			if id, ok := v.(*ast.Ident); ok && name == "_" {
				name = id.Name
			}
		}
		names = append(names, name)
	}
	return names
}
