package analysis

import (
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// Pointers knows which memory each tag may name, anywhere in a function.
type Pointers struct {
	tags    []*ir.Mem
	holds   map[any]map[int64]bool // by variable or Mem
	changed bool
}

// FindPointers follows the tags of f through a list's variables and memory.
func FindPointers(f *ir.Func, list []*ir.Stmt) *Pointers {
	p := &Pointers{tags: f.Tags, holds: map[any]map[int64]bool{}, changed: true}
	for _, m := range f.Tags {
		if m.Rows != nil {
			p.add(m, int64(slices.Index(f.Tags, m.Rows)+1))
		}
	}
	for p.changed {
		p.changed = false
		ir.Walk(list, p.visit)
	}
	return p
}

func (p *Pointers) add(holder any, tags ...int64) {
	for _, t := range tags {
		if p.holds[holder] == nil {
			p.holds[holder] = map[int64]bool{}
		}
		if !p.holds[holder][t] {
			p.holds[holder][t], p.changed = true, true
		}
	}
}

func (p *Pointers) visit(s *ir.Stmt) {
	switch {
	case s.Do == ir.Store && s.Moved().Kind == ir.Tag:
		for _, m := range p.Targets(s) {
			p.add(m, p.Tags(s.Args[1])...)
		}
	case s.Var == nil || s.Var.Type.Kind != ir.Tag:
	case s.Do == ir.Load:
		for _, m := range p.Targets(s) {
			p.add(s.Var, p.Held(m)...)
		}
	default:
		p.add(s.Var, p.Tags(s.Args[0])...)
	}
}

// Held returns the tags that a variable or a Mem may hold, in order.
func (p *Pointers) Held(holder any) []int64 { return slices.Sorted(maps.Keys(p.holds[holder])) }

// Tags returns the values other than 0 that a tag may have, in order.
func (p *Pointers) Tags(e *ir.Expr) []int64 {
	switch {
	case e.Op == ir.Select:
		return slices.Compact(slices.Sorted(slices.Values(append(p.Tags(e.Args[1]), p.Tags(e.Args[2])...))))
	case e.Op == ir.Ref:
		return p.Held(e.Var)
	case e.Is(0):
		return nil
	}
	return []int64{int64(e.Bits)}
}

// Mems returns the memory that some tags name.
func (p *Pointers) Mems(tags []int64) (mems []*ir.Mem) {
	for _, t := range tags {
		mems = append(mems, p.tags[t-1])
	}
	return mems
}

// Targets returns the memory that an access may touch.
func (p *Pointers) Targets(s *ir.Stmt) []*ir.Mem {
	if s.Mem != nil {
		return []*ir.Mem{s.Mem}
	}
	return p.Mems(p.Tags(s.Tag))
}
