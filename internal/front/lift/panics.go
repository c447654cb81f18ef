package lift

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"strconv"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// runtimePanics are variables of package math/bits that the linker fills in.
var runtimePanics = map[string]string{"overflowError": "integer overflow", "divideError": "integer divide by zero"}

func (l *lifter) panicking(e *ast.CallExpr) {
	arg, site := ast.Unparen(e.Args[0]), l.at(e)
	if text := runtimePanics[types.ExprString(arg)]; text != "" && l.frame.pkg.Types.Path() == "math/bits" {
		l.require(ir.Truth(false), site, text)
	} else if _, isCall := arg.(*ast.CallExpr); !isCall || l.info().Types[arg].Value != nil || !l.leftToGo(e, "") {
		p, text := l.panicValue(l.info(), arg)
		l.check(ir.Truth(false), site, plan.Check{Text: text, Explicit: true}, ir.Long(0), ir.Long(0))
		p.Pos = site.Pos
		l.Panics[len(l.Panics)-1] = p
	}
}

// panicValue says how launch code can make the value of e, and describes it.
func (l *lifter) panicValue(info *types.Info, e ast.Expr) (source.Panic, string) {
	if tv := info.Types[e]; tv.Value != nil {
		return l.panicConstant(tv.Value, types.Default(tv.Type))
	}
	id, _ := e.(*ast.Ident)
	if sel, ok := e.(*ast.SelectorExpr); ok {
		id = sel.Sel
	}
	if v, ok := info.Uses[id].(*types.Var); ok && isGlobal(v) {
		if l.nameable(v) {
			return source.Panic{Global: v}, v.Name()
		}
		// Launch code cannot name the variable, but can make an equal value.
		pkg := l.source(e.Pos(), v.Pkg())
		own, _ := pkg.Types.Scope().Lookup(v.Name()).(*types.Var)
		init := pkg.Facts().Init[own]
		call, _ := init.(*ast.CallExpr)
		switch {
		case !pkg.Facts().Fixed(own) || init == nil:
		case pkg.Info.Types[init].Value != nil:
			return l.panicValue(pkg.Info, init)
		case call != nil && types.ExprString(call.Fun) == "errors.New" && pkg.Info.Types[call.Args[0]].Value != nil:
			p, text := l.panicValue(pkg.Info, call.Args[0])
			p.Error = true
			return p, text
		}
	}
	l.fail(e.Pos(), "on a device, panic takes a constant or a package variable", "use a constant message")
	return source.Panic{}, ""
}

func (l *lifter) panicConstant(c constant.Value, t types.Type) (p source.Panic, text string) {
	basic := t.Underlying().(*types.Basic)
	switch text = c.ExactString(); {
	case c.Kind() == constant.String:
		p.Value, text = text, constant.StringVal(c)
	case basic.Info()&types.IsComplex != 0:
		text = fmt.Sprint(complex(number(constant.Real(c), ir.F64).Float(), number(constant.Imag(c), ir.F64).Float()))
	case basic.Info()&types.IsFloat != 0:
		text = strconv.FormatFloat(number(c, ir.F64).Float(), 'g', -1, 64)
	}
	if p.Value == "" {
		p.Value = basic.Name() + "(" + text + ")"
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		if obj := named.Obj(); isGlobal(obj) && named.TypeArgs().Len() == 0 && l.nameable(obj) {
			p.Type = obj
		} else if obj.Pkg() == l.pkg.Types {
			l.fail(l.current, "the type "+obj.Name()+" of this panic's value is generic or local to a function", "use a plain type declared at package level")
		}
	}
	return p, text
}
