package normalize

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// resolve gives an access its Mem if its tag can only name one. With all set,
// it gives the others a branch for each, and keeps tags that are in memory in a shadow.
//
//	v := *tag[o]  =>  if tag == 1 { v := a[o] } else { v := b[o] }
func resolve(f *ir.Func, list []*ir.Stmt, all bool) []*ir.Stmt {
	p := analysis.FindPointers(f, list)
	visible := map[*ir.Mem]bool{}
	var walk func([]*ir.Stmt) []*ir.Stmt
	walk = func(list []*ir.Stmt) []*ir.Stmt {
		var b ir.Builder
		for _, s := range list {
			if s.Do == ir.Alloc {
				visible[s.Mem] = true
				defer delete(visible, s.Mem)
			}
			if s.Tag == nil {
				b.Add(s.Inside(walk))
				continue
			}
			tags := slices.DeleteFunc(p.Tags(s.Tag), func(t int64) bool { return f.Tags[t-1].Space == ir.Private && !visible[f.Tags[t-1]] })
			if len(tags) > 1 && !all {
				b.Add(s)
			} else {
				dispatch(&b, f, s, tags)
			}
		}
		return b.List
	}
	if list = walk(list); all {
		list = shadowTags(list)
	}
	return list
}

// dispatch adds an access for each of some tags. With none, a check has already failed.
func dispatch(b *ir.Builder, f *ir.Func, s *ir.Stmt, tags []int64) {
	var result *ir.Var
	if s.Var != nil {
		result = b.Decl(s.Var.Name, ir.Number(s.Var.Type, 0))
		defer b.Add(&ir.Stmt{Do: ir.Let, Var: s.Var, Args: []*ir.Expr{result.Ref()}})
	}
	one := func(tag int64) {
		c := s.Copy()
		c.Tag, c.Mem = nil, f.Tags[tag-1]
		if result != nil {
			c.Var = s.Var.Like(s.Var.Type)
		}
		switch {
		case c.Do == ir.Load && c.Var.Type.Kind == ir.Tag && c.Mem.Rows != nil:
			b.Assign(result, ir.Int(ir.Tag, int64(slices.Index(f.Tags, c.Mem.Rows)+1)))
			return
		case c.Do == ir.Update, c.Do == ir.Atomic && c.Mem.Space == ir.Private:
			prove.PlainUpdate(b, c)
		default:
			b.Add(c)
		}
		if result != nil {
			b.Assign(result, c.Var.Ref())
		}
	}
	var chain func([]int64)
	chain = func(tags []int64) {
		if len(tags) == 1 {
			one(tags[0])
		} else if len(tags) > 1 {
			b.IfElse(ir.Binary(ir.Eq, s.Tag, ir.Int(ir.Tag, tags[0])), func() { one(tags[0]) }, func() { chain(tags[1:]) })
		}
	}
	chain(tags)
}

func shadowTags(list []*ir.Stmt) []*ir.Stmt {
	shadows := map[*ir.Mem]*ir.Mem{}
	isTag := func(s *ir.Stmt) bool { return s.IsAccess() && s.Moved().Kind == ir.Tag && s.Mem.Space == ir.Private }
	ir.Walk(list, func(s *ir.Stmt) {
		if isTag(s) && shadows[s.Mem] == nil {
			shadows[s.Mem] = &ir.Mem{Name: s.Mem.Name + "Tags", Size: s.Mem.Size, NoWrite: s.Mem.NoWrite}
		}
	})
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.Do == ir.Alloc {
			b.Add(s)
		}
		if shadow := shadows[s.Mem]; shadow != nil && (s.Do == ir.Alloc || isTag(s)) {
			s = s.Copy()
			s.Mem = shadow
		} else if s.Do == ir.Alloc {
			return
		}
		b.Add(s)
	})
}

// accessErrors reports the accesses that are left to memory that may not be read, or written.
func accessErrors(f *ir.Func, list []*ir.Stmt, reads bool) (errs diag.List) {
	p := analysis.FindPointers(f, list)
	ir.Walk(list, func(s *ir.Stmt) {
		if !s.IsAccess() || s.Site == nil {
			return
		}
		for _, m := range p.Targets(s) {
			r := m.NoAccess
			if s.Writes() && r == nil && (s.Mem != nil || reads) {
				r = m.NoWrite
			}
			if r != nil && (reads || s.Writes()) {
				errs = append(errs, s.Site.Error(r.Cause, r.Remedy))
			}
		}
	})
	return errs
}
