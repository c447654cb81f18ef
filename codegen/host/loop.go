package host

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/nugo-gpu/nugo/internal/front/source"
)

// loops splices a launch around each marked loop:
//
//	for i := range x { s += x[i] }
//
//	=>
//
//	{
//		nu_range := x
//		nu_x, nu_s, nu_r := x, s, nu_range
//		if nu_done, nu_check := loop.Run(options, Copy(&nu_x), Copy(&nu_s), Copy(&nu_r)); nu_done {
//			s = nu_s
//		} else {
//			for i := range nu_range { s += x[i] }
//			if nu_check != nil { nu_s = s; nu_check.Verify(...) }
//		}
//	}
//
// Only copies have their address taken, so that the original loop keeps its
// variables in registers, and the compiler still removes its bounds checks.
func (w *writer) loops() {
	for _, loop := range w.Loops {
		w.revealPredeclared("nil", loop.Stmt.Pos())
		for _, root := range loop.Unit.Roots {
			if root.Var != nil {
				w.reveal(root.Var, loop.Stmt.Pos())
			} else if root.Type != nil {
				w.reveal(root.Type.Obj(), loop.Stmt.Pos())
			}
		}
	}
	resident := &keeper{writer: w, residency: &w.residency, scope: w.names.fresh("scope", nil), shadows: w.names.fresh("shadows", nil)}
	var sites []*site
	for i, loop := range w.Loops {
		s := &site{writer: w, Loop: loop, residency: w.residency.loops[loop.Stmt], keeper: resident, scope: resident.scope, taken: map[string]bool{resident.scope: true, resident.shadows: true}}
		s.prepare(w.apart.declare(fmt.Sprint("loop", i+1), loop.Unit))
		sites = append(sites, s)
	}
	// Every site has copied its header by now, so the edits are sorted only once more.
	for _, s := range sites {
		s.splice()
	}
	resident.splice()
}

// A site is the launch of one loop.
type site struct {
	*writer
	Loop
	residency loopResidency
	keeper    *keeper
	scope     string
	taken     map[string]bool

	around   string   // opens a loop around the launch
	before   []string // statements that evaluate the header
	replaced []edit   // parts of the header that the original loop must not evaluate again
	copies   pairs
	results  pairs
	roots    []jen.Code
	run      string
	// Late variables get their values before the launch, or else before the original loop.
	takeFirst, takeLast string

	// The variables that hold the index's first value, the first value that is compared, and the bound.
	low, tested, high string
	starts            map[*types.Var]string // the first values of the header's variables that are declared earlier
}

// pairs are the two sides of an assignment.
type pairs struct{ copies, originals []string }

func (p *pairs) add(copied, original string) {
	p.copies, p.originals = append(p.copies, copied), append(p.originals, original)
}

func assignment(left []string, op string, right []string) string {
	if len(left) == 0 {
		return ""
	}
	return strings.Join(left, ", ") + " " + op + " " + strings.Join(right, ", ") + "; "
}

func (s *site) fresh(word string) string { return s.names.fresh(word, s.taken) }

func (s *site) prepare(loop string) {
	for _, root := range s.Unit.Roots {
		s.root(root)
	}
	options := jen.Id(s.imports.launch("Options")).ValuesFunc(func(g *jen.Group) {
		if s.residency.scoped {
			g.Id("Scope").Op(":&").Id(s.scope)
		}
		if s.Work.On != "" {
			g.Id("On").Op(":").Id(s.renamed(s.Work.On, s.Work.Pos))
		}
		if s.Work.Split != "" {
			g.Id("Split").Op(":").Id(s.apart.helper("int", "type %s = int")).Call(jen.Id(s.renamed(s.Work.Split, s.Work.Pos)))
		}
	})
	method, args, late := "Run", []jen.Code{options}, s.keeper.shadower(s.Stmt.Pos())
	switch {
	case s.Unit.InOrder():
		method = "RunInOrder"
	case s.residency.scoped:
		method, args = "RunAhead", append(args, jen.Id(late.ofRoots(s.Loop)))
	}
	if late.l != nil && method == "RunAhead" {
		s.takeLast = late.take(s.Loop)
	} else if late.l != nil {
		s.takeFirst = late.take(s.Loop)
	}
	s.run = render(jen.Id(loop).Dot(method).Call(append(args, s.roots...)...))
}

func (s *site) root(root source.Root) {
	switch root.Kind {
	case source.Copied:
		s.pass(root.Var.Name(), s.names.of(root.Var))
	case source.Result:
		s.results.add(s.pass(root.Var.Name(), s.names.of(root.Var)), s.names.of(root.Var))
	case source.Shared:
		s.arg("Share", "&"+s.names.of(root.Var))
	case source.TypeArg:
		s.arg("Copy", "(*"+s.names.of(root.Type.Obj())+")(nil)")
	case source.Low:
		s.low = s.start(root)
		s.tested = s.low
		s.pass("first", s.low)
	case source.Start:
		s.pass("first", s.start(root))
	case source.Shifted:
		s.tested = s.indexed("tested", "%s "+root.Op.String()+"= "+s.expr(root.Expr))
	case source.Last:
		s.results.add(s.pass("last", s.starts[root.Var]), s.names.of(root.Var))
	case source.High:
		s.high = s.indexed("high", "%s = "+s.expr(root.Expr))
	case source.Step:
		s.step(root.Expr, root.Op)
	case source.Range:
		if s.receives(s.Package.Info) {
			s.pass("operand", s.batches(root.Expr))
			break
		}
		operand := s.once("range", root.Expr)
		if _, isArray := s.Package.Info.TypeOf(root.Expr).Underlying().(*types.Array); isArray {
			s.arg("Share", "&"+operand)
		} else {
			s.pass("operand", operand)
		}
	case source.RangeLen:
		length := s.fresh("len")
		s.before = append(s.before, length+" := ("+s.expr(root.Expr)+").Len()")
		s.arg("Copy", "&"+length)
	}
}

func (s *site) arg(how, pointer string) {
	s.roots = append(s.roots, jen.Id(s.imports.launch(how)).Call(jen.Id(pointer)))
}

// pass makes a copy of a variable the next root, and returns the copy's name.
func (s *site) pass(word, variable string) string {
	name := s.fresh(word + "_")
	s.copies.add(name, variable)
	s.arg("Copy", "&"+name)
	return name
}

// expr returns the text of a part of the header, to be evaluated before the loop.
func (s *site) expr(e ast.Expr) string {
	for n := range ast.Preorder(e) {
		id, _ := n.(*ast.Ident)
		if obj := s.Package.Info.Uses[id]; obj != nil && contains(s.Stmt, obj.Pos()) && !contains(e, obj.Pos()) {
			s.errs.Add(id.Pos(), fmt.Sprintf("the header of this loop uses %s, which it declares", id.Name), "declare it before the loop")
		}
	}
	return s.mark(e.Pos()) + strings.ReplaceAll(s.edits.apply(e.Pos(), e.End(), false), "\r", "") + " " + s.mark(s.Stmt.Pos())
}

func contains(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// once evaluates e into a variable, which the original loop then uses.
func (s *site) once(word string, e ast.Expr) string {
	name := s.fresh(word)
	s.before = append(s.before, name+" := "+s.expr(e))
	if s.Package.Info.Types[e].Value == nil {
		s.replaced = append(s.replaced, edit{e.Pos(), e.End(), name})
	}
	return name
}

// receives reports whether the loop ranges over a channel.
func (l Loop) receives(info *types.Info) bool {
	s, ok := l.Stmt.(*ast.RangeStmt)
	return ok && source.IsChannel(info.TypeOf(s.X))
}

// batches puts the launch in a loop over what a channel has ready, and returns the variable for that.
//
//	for v := range ch { B }  =>  for batch := Receive(ch, nil); batch != nil; batch = Receive(ch, batch) { for _, v := range batch { B } }
func (s *site) batches(e ast.Expr) string {
	ch, batch := s.fresh("channel"), s.fresh("batch")
	s.around = fmt.Sprintf("%[1]s := %[2]s; for %[3]s := %[4]s(%[1]s, nil); %[3]s != nil; %[3]s = %[4]s(%[1]s, %[3]s) { ", ch, s.expr(e), batch, s.imports.launch("Receive"))
	s.replaced = append(s.replaced, edit{e.Pos(), e.End(), batch})
	if key := s.Stmt.(*ast.RangeStmt).Key; key != nil {
		s.replaced = append(s.replaced, edit{key.Pos(), key.Pos(), "_, "})
	}
	return batch
}

// start returns a variable that holds the first value of one of the header's variables.
func (s *site) start(root source.Root) string {
	if root.Var == nil {
		return s.once("low", root.Expr)
	}
	name := s.fresh("low")
	s.before = append(s.before, name+" := "+s.names.of(root.Var))
	if e := root.Expr; e != nil {
		s.before, s.replaced = append(s.before, name+" = "+s.expr(e)), append(s.replaced, edit{e.Pos(), e.End(), name})
	}
	if s.starts == nil {
		s.starts = map[*types.Var]string{}
	}
	s.starts[root.Var] = name
	return name
}

// indexed makes the next root a variable of the index's type, which may have
// no name here, and sets it by a statement in which the first %s stands for it.
func (s *site) indexed(word, set string) string {
	low, name := s.low, s.fresh(word)
	s.before = append(s.before, name+" := "+low, strings.Replace(set, "%s", name, 1))
	s.arg("Copy", "&"+name)
	return name
}

func (s *site) step(e ast.Expr, cmp token.Token) {
	switch {
	case e == nil:
		s.indexed("step", "%s = 1")
	case s.Package.Info.Types[e].Value != nil:
		s.indexed("step", "%s = "+s.expr(e))
	default:
		// Go never evaluates the step of an empty loop, and it may panic.
		step := s.indexed("step", "%s = 1")
		s.before = append(s.before, fmt.Sprintf("if %s %s %s { %s = %s }", s.tested, cmp, s.high, step, s.expr(e)))
	}
}

func (s *site) splice() {
	sync := func(needed bool) string {
		if needed {
			return s.scope + ".Sync(); "
		}
		return ""
	}
	done, check := s.fresh("done"), s.fresh("check")
	start, first, label := s.relabel()

	label = s.takeLast + label

	var open strings.Builder
	open.WriteString("{ " + s.keeper.statement(s.residency.before) + s.takeFirst + s.around)
	for _, stmt := range s.before {
		open.WriteString(stmt + "; ")
	}
	open.WriteString(assignment(s.copies.copies, ":=", s.copies.originals))
	outcome := done + ", " + check
	if s.Unit.InOrder() {
		rest := s.fresh("rest")
		outcome += ", " + rest
		if resumed := s.resume(rest); resumed != "" {
			label = sync(s.residency.syncResults) + resumed + label
		}
	}
	fmt.Fprintf(&open, "if %s := %s%s; ", outcome, s.mark(s.Stmt.Pos()), s.run)
	if results := assignment(s.results.originals, "=", s.results.copies); results == "" {
		fmt.Fprintf(&open, "!%s { %s", done, label)
	} else {
		fmt.Fprintf(&open, "%s { %s%s} else { %s", done, sync(s.residency.syncResults), results, label)
	}
	// A replacement, not an insertion, so that Mask sees what a tool puts before the loop.
	s.edits.add(edit{start, start + token.Pos(len(first)), open.String() + s.mark(start) + first})
	for _, e := range s.replaced {
		s.edits.add(e)
	}
	s.edits.insert(s.Stmt.End(), fmt.Sprintf("; if %s != nil { %s%s } } }", check,
		assignment(s.results.copies, "=", s.results.originals), render(jen.Id(check).Dot("Verify").Call(s.roots...))))
	if s.around != "" {
		s.edits.insert(s.Stmt.End(), "}")
	}
}

// relabel returns where the launch starts, the token there, and any new label for the original loop.
// A goto must arrive before the launch, and a continue at the loop itself.
func (s *site) relabel() (start token.Pos, first, label string) {
	if s.Label == nil {
		return s.Stmt.Pos(), "for", ""
	}
	var inside []*ast.Ident
	jumpedTo := false
	for _, id := range s.names.uses[s.Label.Label.Name] {
		if obj := s.Package.Info.Uses[id]; obj != nil && obj.Pos() == s.Label.Pos() {
			if contains(s.Stmt, id.Pos()) {
				inside = append(inside, id)
			} else {
				jumpedTo = true
			}
		}
	}
	if !jumpedTo {
		return s.Label.Pos(), s.Label.Label.Name, ""
	}
	name := s.fresh("label_" + s.Label.Label.Name)
	for _, id := range inside {
		s.edits.replace(id, name)
		label = name + ": "
	}
	return s.Stmt.Pos(), "for", label
}
