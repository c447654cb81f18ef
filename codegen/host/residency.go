package host

import (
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
//	f.step(source)                        nu_scope.Open()
//	ch <- 1                               nu_scope.Sync(), which clears the bit
//
// A callee shares the scope only after Open, and Sync and every launch undo that.
// So code that knows nothing of scopes always runs with an empty one, and what it calls starts afresh.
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

// A keeper splices a residency into its file.
type keeper struct {
	*writer
	*residency
	scope string // the variable's name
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
	switch {
	case g.Opaque:
		return k.scope + ".Synced()"
	case g.over != nil:
		return k.scope + ".Turns(&" + k.rangeName(g.over) + ")"
	case len(g.Calls) > 0:
		return k.scope + ".Open()" + k.accesses(g)
	case g.Prints:
		return k.scope + ".Prints()" + k.accesses(g)
	}
	return k.scope + k.accesses(g)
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
	for _, fn := range k.functions {
		k.start(fn)
	}
	var calls []func()
	for _, g := range slices.Concat(k.before, k.elses, k.operands) {
		for _, call := range g.Calls {
			if call.Followed {
				k.edits.insert(call.Expr.End(), ", "+k.scope+k.accesses(g)+")")
				calls = append(calls, func() { k.edits.insert(call.Expr.Pos(), k.imports.launch("Then")+"(") })
			}
		}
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
	for _, g := range k.operands {
		k.edits.insert(g.pos, "("+k.expression(g)+".Zero() == 0 && (")
		k.edits.insert(g.end, "))")
	}
	for _, stmt := range k.ranges {
		k.edits.insert(stmt.X.Pos(), fmt.Sprintf("%s(&%s, &%s, ", k.imports.launch("Over"), k.scope, k.rangeName(stmt)))
		k.edits.insert(stmt.X.End(), ")")
	}
	for _, call := range k.moves {
		k.edits.replace(call.Fun, k.imports.launch([]string{1: "Clear", 2: "Move"}[len(call.Args)]))
		k.edits.insert(call.Lparen+1, "&"+k.scope+", ")
	}
	for _, open := range calls {
		open()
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
	k.edits.insert(fn.body.Lbrace+1, text)
	if w := k.apart; fn.method != "" {
		w.decls = append(w.decls, fmt.Sprintf("func init() { %s[%s](%q) }", w.imports.launch("Joins"), w.imports.typ(fn.receiver), fn.method))
	}
}
