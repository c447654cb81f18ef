package lift

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A bailout abandons a statement, whose error has been recorded.
type bailout struct{}

func (l *lifter) fail(pos token.Pos, cause, remedy string) { l.failAt(l.site(pos, ""), cause, remedy) }

func (l *lifter) failAt(site *ir.Site, cause, remedy string) {
	l.errs = append(l.errs, site.Error(cause, remedy))
	panic(bailout{})
}

// try reports whether f ran without an error.
func (l *lifter) try(f func()) (ok bool) {
	frame, calls, inside := l.frame, l.calls, l.frame.inside
	allocs, yields, loops, depth, guessing := l.allocs, l.yields, l.loops, l.depth, l.guessing
	defer func() {
		if ok {
			return
		}
		if r := recover(); r != (bailout{}) {
			panic(r)
		}
		l.frame, l.calls, frame.inside = frame, calls, inside
		l.allocs, l.yields, l.loops, l.depth, l.guessing = allocs, yields, loops, depth, guessing
		clear(frame.early)
	}()
	f()
	return true
}

// attempt runs f and carries on after an error, so that all are reported. In
// someone else's package the first error says enough, and ends the call.
func (l *lifter) attempt(f func()) bool {
	if l.foreign() || l.steps > maxSteps {
		f()
		return true
	}
	return l.try(f)
}

func (l *lifter) foreign() bool { return !isOwn(l.frame.pkg.Types, l.pkg.Types) }

// isOwn reports whether a package seems to have the same authors as the loop's.
func isOwn(p, loop *types.Package) bool {
	owner := func(p *types.Package) string {
		parts := strings.SplitN(p.Path(), "/", 3)
		if len(parts) > 1 && strings.Contains(parts[0], ".") {
			return parts[0] + "/" + parts[1]
		}
		return parts[0]
	}
	return p.Path() != nuPath && owner(p) == owner(loop)
}

func (u *unitLifter) where(pos token.Pos) string {
	p := u.prog.FileSet().Position(pos)
	return fmt.Sprintf("%s:%d", filepath.Base(p.Filename), p.Line)
}

func (l *lifter) site(pos token.Pos, text string) *ir.Site {
	s := &ir.Site{Pos: pos, Where: l.where(pos), Text: text}
	for _, c := range slices.Backward(l.calls) {
		s.Calls = append(s.Calls, c.Call)
	}
	return s
}

func (l *lifter) at(e ast.Expr) *ir.Site { return l.site(e.Pos(), types.ExprString(e)) }

// refuseType fails for a use of a value that a device cannot hold.
func (l *lifter) refuseType(pos token.Pos, t types.Type) {
	switch t.Underlying().(type) {
	case *types.Map:
		l.fail(pos, "a device can only read a map that was made before the loop", "make it there, or use a slice of keys and one of values")
	case *types.Chan:
		l.fail(pos, "a channel cannot be used on a device", "pass the values through a slice, and send or receive outside the loop")
	case *types.Signature:
		l.fail(pos, "this function value is in a variable that only its own package can name", "call it outside the loop")
	}
	l.fail(pos, "a value of type "+l.typeName(t)+" cannot be used on a device", "compute this outside the loop")
}

// abandon marks the variables of a refused statement, so that their uses add no errors.
func (l *lifter) abandon(s ast.Node) {
	for n := range ast.Preorder(s) {
		if id, ok := n.(*ast.Ident); ok {
			if v, ok := l.info().Defs[id].(*types.Var); ok {
				l.frame.vars[v] = place{broken: true}
			}
		}
	}
}
