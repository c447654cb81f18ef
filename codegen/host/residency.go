package host

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Note [Residency]
//
// A function whose marked loops can follow one another, with nothing between
// them that may touch their slices, gets a launch.Scope. Its statements are
// walked with one bit of state: whether the device may hold slices. A launch sets
// the bit; a statement that may touch such memory (see footprint) gets a Sync
// before it, which clears the bit.
//
// For returns and panics, the function defers a Sync at its start, and another
// after each defer of the user's, so a Sync always runs first.
//
// Go touches two kinds of variable where the source does not name them: a return
// stores into the named results, and a for loop copies its own before each turn.

// A residency is where a file's functions keep slices on the device, and where they bring them back.
type residency struct {
	scope string // the variable's name
	loops map[ast.Stmt]loopResidency

	functions []*ast.BlockStmt
	before    []token.Pos // of statements
	ends      []token.Pos // of statements and blocks, where a Sync follows
	defers    []*ast.DeferStmt
	operands  []ast.Expr // of conditions
}

type loopResidency struct {
	scoped      bool
	syncBefore  bool // evaluating the roots may touch resident memory
	syncResults bool // so may storing the results
}

func (w *writer) planResidency() *residency {
	r := &residency{scope: w.names.fresh("scope", nil), loops: map[ast.Stmt]loopResidency{}}
	marked := map[ast.Node]Loop{}
	for _, loop := range w.Loops {
		marked[loop.Stmt] = loop
	}
	untyped := reinterprets(w.Package.Info)
	var flows []*flow
	byBody := map[*ast.BlockStmt]*flow{}
	ast.PreorderStack(w.Syntax, nil, func(n ast.Node, stack []ast.Node) bool {
		loop, ok := marked[n]
		if !ok {
			return true
		}
		signature, body, around := enclosing(w.Package.Info, stack)
		if body == nil {
			return false
		}
		if byBody[body] == nil {
			byBody[body] = &flow{
				footprint: newFootprint(w, stack[1], untyped), results: signature.Results, body: body,
				marked: map[ast.Stmt]Loop{}, launches: map[ast.Node]bool{}, comesRound: map[ast.Stmt]bool{},
			}
			flows = append(flows, byBody[body])
		}
		f := byBody[body]
		f.marked[loop.Stmt] = loop
		f.add(loop.Unit)
		for _, n := range around {
			f.launches[n] = true
		}
		return false
	})
	for _, f := range flows {
		f.plan(r)
	}
	return r
}

// enclosing returns the innermost function in stack, and the nodes inside it. It returns
// nil in the body of a range over a function, which is itself a function that the iterator calls.
func enclosing(info *types.Info, stack []ast.Node) (*ast.FuncType, *ast.BlockStmt, []ast.Node) {
	for i, n := range slices.Backward(stack) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			return n.Type, n.Body, stack[i+1:]
		case *ast.FuncLit:
			return n.Type, n.Body, stack[i+1:]
		case *ast.RangeStmt:
			switch info.TypeOf(n.X).Underlying().(type) {
			case *types.Signature, *types.Interface: // the latter is a type parameter, which may be a function
				if !isSequence(info.TypeOf(n.X)) {
					return nil, nil, nil
				}
			}
		}
	}
	return nil, nil, nil
}

func (r *residency) splice(w *writer) {
	sync := r.scope + ".Sync()"
	for _, body := range r.functions {
		w.edits.insert(body.Lbrace+1, "\nvar "+r.scope+" "+w.imports.launch("Scope")+"; "+w.mark(body.Rbrace)+"defer "+sync+";")
	}
	for _, stmt := range r.defers {
		w.edits.insert(stmt.End(), "; defer "+sync)
	}
	for _, pos := range r.ends {
		w.edits.insert(pos, "; "+sync+";")
	}
	for _, pos := range r.before {
		w.edits.insert(pos, sync+"; ")
	}
	for _, e := range r.operands {
		// A comparison, since its result suits any boolean type.
		synced := w.apart.helper("sync", "func %s(s *"+w.apart.imports.launch("Scope")+") int { s.Sync(); return 0 }")
		w.edits.insert(e.Pos(), "("+synced+"(&"+r.scope+") == 0 && (")
		w.edits.insert(e.End(), "))")
	}
}
