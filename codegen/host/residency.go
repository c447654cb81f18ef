package host

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/nugo-gpu/nugo/codegen/host/effects"
)

// Note [Residency]
//
// A function whose launches can follow one another gets a launch.Scope, and so
// does each function that it calls on the way to a marked loop. Its statements are
// walked with one bit of state: whether the device may hold slices. A launch, or a
// call that may reach one, sets the bit. While it is set, each statement gets a guard:
//
//	history = append(history, a[n/2])     nu_scope.Reads(a, "[#]", n/2).Updates(history, "[:]")
//	f.step(source)                        nu_scope.Ahead()
//	f.now, f.next = f.next, f.now         nu_scope.Confirm()
//	ch <- 1                               nu_scope.Sync(), which clears the bit
//
// A callee shares the scope only after Open, and Sync and every launch undo that.
// So code that knows nothing of scopes always runs with an empty one, and what it calls starts afresh.
//
// The host may have run ahead of a loop that will panic. So a statement whose effect would outlast the panic has a Confirm,
// and if it has calls, it says Open rather than Ahead, which makes the callees confirm before they return.
//
// For returns and panics, the function defers a Leave at its start, and a Sync
// after each defer of the user's, so that a Sync runs before any of those.
//
// Go touches two kinds of variable where the source does not name them: a return
// copies the named results, and a for loop copies its own before each turn.

// A residency is where a file's functions keep slices on the device, and where they bring them back.
type residency struct {
	functions []function
	loops     map[ast.Stmt]loopResidency

	before   []*guard // statements
	elses    []*guard // the if after an else, which needs braces for that
	ends     []*guard // the ends of loops' bodies
	operands []*guard // of conditions
	defers   []*ast.DeferStmt
	moves    []*ast.CallExpr
	ranges   []*ast.RangeStmt
}

type function struct {
	body         *ast.BlockStmt
	shares       bool // a scope, with its caller or its callees
	syncsResults bool // a named result may be on the device
	ranges       []*ast.RangeStmt
	lateness     *lateness

	// These are set if an interface may lead to it.
	receiver types.Type
	method   string
}

type loopResidency struct {
	scoped      bool
	before      *guard // for evaluating the roots
	syncResults bool   // storing the results may touch resident memory
}

// A guard prepares the scope for some code.
type guard struct {
	effects.Effects
	pos, end  token.Pos
	addressed map[*types.Var]bool // the roots that may themselves be on the device
	over      *ast.RangeStmt      // the code is a turn of this loop
}

// isAhead reports whether the calls that g guards may leave a panic or their result to come.
func (g *guard) isAhead() bool {
	return !g.Lasts && !slices.ContainsFunc(g.Calls, func(c effects.Call) bool { return c.Followed })
}

// A keeper splices a residency into its file.
type keeper struct {
	*writer
	*residency
	scope, shadows string // the variables' names

	wraps []wrapping
}

// A wrapping is text to put around some code.
type wrapping struct {
	pos, end   token.Pos
	open, shut string
}

// wrap puts text around e, inside what has been put around it before.
func (k *keeper) wrap(e ast.Node, open, shut string) {
	k.wraps = append(k.wraps, wrapping{e.Pos(), e.End(), open, shut})
}

// after puts text after a statement.
func (k *keeper) after(stmt ast.Node, text string) {
	k.wraps = append(k.wraps, wrapping{stmt.Pos() - 1, stmt.End(), "", text})
}

// shadower returns that of the function whose own code has pos. Its lateness is nil if there is none.
func (k *keeper) shadower(pos token.Pos) shadower {
	s := shadower{keeper: k}
	for _, fn := range k.functions { // literals come after the functions that they are in
		if contains(fn.body, pos) {
			s.l = fn.lateness
		}
	}
	return s
}

var verbs = map[effects.Mode]string{effects.Read: "Reads", effects.Update: "Updates", effects.Set: "Sets", effects.Dispatch: "Calls"}

// accesses returns a chain of calls that prepares for g's accesses.
func (k *keeper) accesses(g *guard) (chain string) {
	for _, a := range g.Accesses {
		root, path := k.names.of(a.Root), a.Path
		if g.addressed[a.Root] {
			root, path = "&"+root, "*"+path
		}
		if a.Mode == effects.Dispatch {
			root = strconv.Quote(a.Method) + ", " + root
		}
		chain += fmt.Sprintf(".%s(%s, %q%s)", verbs[a.Mode], root, path, k.renamed(a.Indices, g.pos))
	}
	return chain
}

// expression returns a guard, whose value is the scope.
func (k *keeper) expression(g *guard) string {
	chain := k.scope
	switch {
	case g.Opaque:
		return chain + ".Synced()"
	case len(g.Calls) > 0 && g.isAhead():
		chain += ".Ahead()"
	case len(g.Calls) > 0:
		chain += ".Open()"
	case g.Prints:
		chain += ".Prints()"
	case g.Lasts && !slices.ContainsFunc(g.Accesses, func(a effects.Access) bool { return a.Mode == effects.Update || a.Mode == effects.Set }):
		chain += ".Confirm()"
	}
	if g.over != nil {
		return chain + ".Turns(&" + k.rangeName(g.over) + ")"
	}
	return chain + k.accesses(g)
}

// statement returns a guard, which may be nil, with a semicolon.
func (k *keeper) statement(g *guard) string {
	switch {
	case g == nil:
		return ""
	case g.Opaque:
		return k.scope + ".Sync(); "
	}
	return k.expression(g) + "; "
}

func (k *keeper) rangeName(stmt *ast.RangeStmt) string {
	return k.names.fresh(fmt.Sprint("over", slices.Index(k.ranges, stmt)+1, "_"), nil)
}

// splice inserts the guards. Text at one place keeps its order, so the outermost opens first and closes last.
func (k *keeper) splice() {
	k.wrapExpressions()
	slices.SortStableFunc(k.wraps, func(a, b wrapping) int { return cmp.Or(cmp.Compare(a.pos, b.pos), cmp.Compare(b.end, a.end)) })
	for _, w := range slices.Backward(k.wraps) {
		if w.shut != "" {
			k.edits.insert(w.end, w.shut)
		}
	}
	for _, fn := range k.functions {
		k.start(fn)
	}
	for _, stmt := range k.defers {
		k.edits.insert(stmt.End(), "; defer "+k.scope+".Sync()")
	}
	for _, g := range k.elses {
		k.edits.insert(g.pos, "{ "+k.statement(g))
		k.edits.insert(g.end, " }")
	}
	for _, g := range k.ends {
		k.edits.insert(g.pos, "; "+k.statement(g))
	}
	for _, g := range k.before {
		k.edits.insert(g.pos, k.statement(g))
	}
	for _, call := range k.moves {
		k.edits.replace(call.Fun, k.imports.launch([]string{1: "Clear", 2: "Move"}[len(call.Args)]))
		k.edits.insert(call.Lparen+1, "&"+k.scope+", ")
	}
	for _, w := range k.wraps {
		if w.open != "" {
			k.edits.insert(w.pos, w.open)
		}
	}
}

func (k *keeper) wrapExpressions() {
	for _, g := range k.operands {
		k.wraps = append(k.wraps, wrapping{g.pos, g.end, "(" + k.expression(g) + ".Zero() == 0 && (", "))"})
	}
	for _, stmt := range k.ranges {
		k.wrap(stmt.X, fmt.Sprintf("%s(&%s, &%s, ", k.imports.launch("Over"), k.scope, k.rangeName(stmt)), ")")
	}
	for _, g := range slices.Concat(k.before, k.elses, k.operands) {
		for _, call := range g.Calls {
			if call.Followed {
				k.wrap(call.Expr, k.imports.launch("Then")+"(", ", "+k.scope+k.accesses(g)+")")
			}
		}
	}
	for _, fn := range k.functions {
		shadower{k, fn.lateness}.rewrite()
	}
}

// start declares a function's scope.
func (k *keeper) start(fn function) {
	text := "\nvar " + k.scope + " " + k.imports.launch("Scope") + "; "
	for _, stmt := range fn.ranges {
		text += "var " + k.rangeName(stmt) + " " + k.imports.launch("Range") + "; "
	}
	if fn.shares {
		text += k.scope + ".Enter(); " + k.mark(fn.body.Rbrace) + "defer " + k.scope + ".Leave();"
	}
	if !fn.shares || fn.syncsResults {
		text += k.mark(fn.body.Rbrace) + "defer " + k.scope + ".Sync();"
	}
	k.edits.insert(fn.body.Lbrace+1, text+shadower{k, fn.lateness}.declarations())
	if w := k.apart; fn.method != "" {
		w.decls = append(w.decls, fmt.Sprintf("func init() { %s[%s](%q) }", w.imports.launch("Joins"), w.imports.typ(fn.receiver), fn.method))
	}
}
