package lift

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/ir"
)

// nestOf returns a loop and those nested directly in it, for as long as each body has just one.
func nestOf(loop ast.Stmt) []ast.Stmt {
	var inner []ast.Stmt
	for _, s := range bodyOf(loop).List {
		if labeled, ok := s.(*ast.LabeledStmt); ok {
			s = labeled.Stmt
		}
		switch s.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			inner = append(inner, s)
		}
	}
	if len(inner) != 1 {
		return []ast.Stmt{loop}
	}
	return append([]ast.Stmt{loop}, nestOf(inner[0])...)
}

func indexName(loop ast.Stmt) string {
	var e ast.Expr
	switch s := loop.(type) {
	case *ast.RangeStmt:
		if e = s.Key; isBlank(e) {
			e = s.Value
		}
	case *ast.ForStmt:
		if init, ok := s.Init.(*ast.AssignStmt); ok {
			e = init.Lhs[0]
		}
	}
	if id, ok := e.(*ast.Ident); ok && id.Name != "_" {
		return id.Name
	}
	return "index"
}

// pending returns what the directives seen so far say about a loop that is about to be lifted.
func (l *lifter) pending(loop ast.Stmt) *ir.LoopInfo {
	if l.infos[loop] == nil {
		l.infos[loop] = &ir.LoopInfo{Site: l.site(loop.Pos(), indexName(loop))}
	}
	return l.infos[loop]
}

// spread gives each loop of a nest its number from a directive.
func (l *lifter) spread(loop ast.Stmt, sizes *annotate.Sizes, set func(*ir.LoopInfo, int)) {
	for depth, s := range nestOf(loop) {
		if sizes != nil && depth < len(sizes.N) {
			set(l.pending(s), sizes.N[depth])
		}
	}
}

// loopInfo returns the directives of a loop, and passes on those that concern the loops in it.
func (l *lifter) loopInfo(loop ast.Stmt) *ir.LoopInfo {
	info := l.pending(loop)
	defer delete(l.infos, loop)
	set := l.frame.pkg.Directives
	if set == nil || set.Loops[loop] == nil {
		return info
	}
	d := set.Loops[loop]
	l.Rounds = l.Rounds || d.Work != nil && len(l.calls) > 0 // the original loop would launch this one
	at := func(pos token.Pos) *ir.Site { return l.site(pos, "") }
	if d.Inline.IsValid() {
		info.Inline = at(d.Inline)
	}
	l.spread(loop, d.Unroll, func(info *ir.LoopInfo, n int) { info.Unroll, info.UnrollAt = n, at(d.Unroll.Pos) })
	l.spread(loop, d.Dmine, func(info *ir.LoopInfo, n int) { info.Dmine, info.DmineAt = n, at(d.Dmine.Pos) })
	if d.Tile != nil {
		info.Tile, info.TileAt = d.Tile.N, at(d.Tile.Pos)
	}
	if d.Permute != nil {
		info.PermuteAt = at(d.Permute.Pos)
		for _, name := range d.Permute.Names {
			depth := slices.IndexFunc(nestOf(loop), func(s ast.Stmt) bool { return indexName(s) == name })
			if depth < 0 || depth >= len(d.Permute.Names) {
				l.fail(d.Permute.Pos, name+" is not the variable of one of the directly nested loops", "name each of them once")
			}
			info.Permute = append(info.Permute, depth)
		}
	}
	return info
}

// packed returns the operands that a pack directive names.
func (l *lifter) packed(d *annotate.Names) (mems []*ir.Mem) {
	for _, name := range d.Names {
		i := slices.IndexFunc(l.Func.Operands, func(m *ir.Mem) bool { return m.Name == name && m.Rows == nil })
		if i < 0 {
			l.fail(d.Pos, "the loop reads no slice or array named "+name, "name an operand that it reads")
		}
		mems = append(mems, l.Func.Operands[i])
	}
	return mems
}
