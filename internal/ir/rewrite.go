package ir

// Walk calls f for every statement of a list, outer ones first.
func Walk(list []*Stmt, f func(*Stmt)) {
	for _, s := range list {
		f(s)
		Walk(s.Body, f)
		Walk(s.Else, f)
	}
}

// Contains reports whether f holds for some statement of a list, at any depth.
func Contains(list []*Stmt, f func(*Stmt) bool) bool {
	for _, s := range list {
		if f(s) || Contains(s.Body, f) || Contains(s.Else, f) {
			return true
		}
	}
	return false
}

// Does reports whether some statement of a list, at any depth, has one of the actions.
func Does(list []*Stmt, actions ...Do) bool {
	var set uint32
	for _, a := range actions {
		set |= 1 << a
	}
	return Contains(list, func(s *Stmt) bool { return set>>s.Do&1 != 0 })
}

// Exprs calls f for each of s's own expressions.
func (s *Stmt) Exprs(f func(*Expr)) {
	for _, a := range s.Args {
		f(a)
	}
	for _, e := range [...]*Expr{s.Tag, s.Mask} {
		if e != nil {
			f(e)
		}
	}
}

// Uses reports whether one of s's own expressions mentions a variable in the set.
func (s *Stmt) Uses(set map[*Var]bool) (found bool) {
	s.Exprs(func(e *Expr) { found = found || e.Uses(set) })
	return found
}

// VisitExprs calls f for every expression in a list, at any depth.
func VisitExprs(list []*Stmt, f func(*Expr)) {
	Walk(list, func(s *Stmt) { s.Exprs(func(e *Expr) { e.Visit(f) }) })
}

// Reads counts the mentions of each variable in a list's expressions.
func Reads(list []*Stmt) map[*Var]int {
	reads := map[*Var]int{}
	VisitExprs(list, func(e *Expr) {
		if e.Op == Ref {
			reads[e.Var]++
		}
	})
	return reads
}

// Size counts the statements and operations of a list.
func Size(list []*Stmt) (n int) {
	Walk(list, func(*Stmt) { n++ })
	VisitExprs(list, func(e *Expr) {
		if len(e.Args) > 0 {
			n++
		}
	})
	return n
}

// Map returns a copy of s with each of its own expressions passed through f.
func (s *Stmt) Map(f func(*Expr) *Expr) *Stmt {
	c := s.Copy()
	for i, a := range c.Args {
		c.Args[i] = f(a)
	}
	if c.Tag != nil {
		c.Tag = f(c.Tag)
	}
	if c.Mask != nil {
		c.Mask = f(c.Mask)
	}
	return c
}

// Rewrite rebuilds a list, inner statements first. For each statement, f adds what replaces it to b.
func Rewrite(list []*Stmt, f func(b *Builder, s *Stmt)) []*Stmt {
	var b Builder
	for _, s := range list {
		f(&b, s.Inside(func(inner []*Stmt) []*Stmt { return Rewrite(inner, f) }))
	}
	return b.List
}

// Descend rebuilds a list, outer statements first. f may add what replaces a
// statement to b and return true; otherwise the statement stays, and the lists in it are visited.
func Descend(list []*Stmt, f func(b *Builder, s *Stmt) bool) []*Stmt {
	var b Builder
	for _, s := range list {
		if !f(&b, s) {
			b.Add(s.Inside(func(inner []*Stmt) []*Stmt { return Descend(inner, f) }))
		}
	}
	return b.List
}

// Inside returns s with the lists in it passed through f.
func (s *Stmt) Inside(f func([]*Stmt) []*Stmt) *Stmt {
	if s.Body == nil && s.Else == nil {
		return s
	}
	c := s.WithBody(f(s.Body))
	if s.Else != nil {
		c.Else = f(s.Else)
	}
	return c
}

// RewriteExprs passes every expression of a list through f, from the leaves up.
func RewriteExprs(list []*Stmt, f func(*Expr) *Expr) []*Stmt {
	return Rewrite(list, func(b *Builder, s *Stmt) {
		b.Add(s.Map(func(e *Expr) *Expr { return e.Rewrite(f) }))
	})
}

// A Cloner copies statements, giving new identities to all that they declare.
type Cloner struct {
	Vars   map[*Var]*Expr
	Mems   map[*Mem]*Mem
	labels map[*Label]*Label
}

// NewCloner returns a Cloner that also replaces v, if it is not nil, by value.
func NewCloner(v *Var, value *Expr) *Cloner {
	c := &Cloner{Vars: map[*Var]*Expr{}, Mems: map[*Mem]*Mem{}, labels: map[*Label]*Label{}}
	if v != nil {
		c.Vars[v] = value
	}
	return c
}

// Clone returns a copy of a list in which v, if it is not nil, is replaced by value.
func Clone(list []*Stmt, v *Var, value *Expr) []*Stmt { return NewCloner(v, value).List(list) }

// List copies a list.
func (c *Cloner) List(list []*Stmt) []*Stmt {
	var out []*Stmt
	for _, s := range list {
		n := c.Head(s)
		n.Body, n.Else = c.List(s.Body), c.List(s.Else)
		out = append(out, n)
	}
	return out
}

// Head copies a statement without the lists in it.
func (c *Cloner) Head(s *Stmt) *Stmt {
	if s.Var != nil && s.Do != Assign {
		c.Vars[s.Var] = s.Var.Like(s.Var.Type).Ref()
	}
	n := s.Map(func(e *Expr) *Expr { return e.Replace(c.Vars) })
	n.Body, n.Else = nil, nil
	switch s.Do {
	case Alloc:
		m := *s.Mem
		c.Mems[s.Mem] = &m
	case Block:
		c.labels[s.Label] = &Label{s.Label.Name}
	}
	if r := c.Vars[s.Var]; r != nil {
		n.Var = r.Var
	}
	if m := c.Mems[s.Mem]; m != nil {
		n.Mem = m
	}
	if l := c.labels[s.Label]; l != nil {
		n.Label = l
	}
	return n
}

// HoistAllocs takes out of a list, at any depth, the declarations of its private memory.
// Copies of the rest that run one after another can share them.
func HoistAllocs(list []*Stmt) (allocs, rest []*Stmt) {
	rest = Descend(list, func(_ *Builder, s *Stmt) bool {
		if s.Do == Alloc {
			allocs = append(allocs, s)
		}
		return s.Do == Alloc
	})
	return allocs, rest
}

// Declared returns the variables and the private memory that a list declares, at any depth.
func Declared(list []*Stmt) (map[*Var]bool, map[*Mem]bool) {
	vars, mems := map[*Var]bool{}, map[*Mem]bool{}
	Walk(list, func(s *Stmt) {
		if s.Do == Alloc {
			mems[s.Mem] = true
		} else if s.Var != nil && s.Do != Assign {
			vars[s.Var] = true
		}
	})
	return vars, mems
}

// Carried returns the variables that a list assigns but does not declare, in order.
func Carried(list []*Stmt) []*Var {
	var carried []*Var
	seen := map[*Var]bool{}
	Walk(list, func(s *Stmt) {
		if s.Do == Assign && !seen[s.Var] {
			carried = append(carried, s.Var)
		}
		if s.Do == Assign || s.Do == Decl {
			seen[s.Var] = true
		}
	})
	return carried
}

// Escapes returns the labels of the blocks around a list that it may exit.
func Escapes(list []*Stmt) []*Label {
	var out []*Label
	seen := map[*Label]bool{}
	Walk(list, func(s *Stmt) {
		if s.Do == Exit && !seen[s.Label] {
			out = append(out, s.Label)
		}
		if s.Label != nil {
			seen[s.Label] = true
		}
	})
	return out
}

// Leaves reports whether a list may exit the block with this label.
func Leaves(list []*Stmt, l *Label) bool {
	return Contains(list, func(s *Stmt) bool { return s.Do == Exit && s.Label == l })
}

// Terminates reports whether control never reaches the end of a list.
func Terminates(list []*Stmt) bool {
	if len(list) == 0 {
		return false
	}
	switch s := list[len(list)-1]; s.Do {
	case Exit, Loop:
		return true
	case Check:
		return s.Args[0].Is(0)
	case If:
		return Terminates(s.Body) && Terminates(s.Else)
	case Block:
		return Terminates(s.Body) && !Leaves(s.Body, s.Label)
	}
	return false
}

// Written returns the memory that a list writes.
func Written(list []*Stmt) map[*Mem]bool {
	written := map[*Mem]bool{}
	Walk(list, func(s *Stmt) {
		if s.Writes() {
			written[s.Mem] = true
		}
	})
	return written
}
