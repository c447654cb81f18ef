package ir

import (
	"fmt"
	"strings"
)

// A Namer gives distinct names to variables, labels and memory.
type Namer struct {
	// Spell turns a name from the user's program into one that the output allows. It must not end one in "_" and digits.
	Spell func(string) string
	names map[any]string
	count map[string]int
}

// Name returns the name of a thing, choosing one that resembles hint on first use.
func (n *Namer) Name(thing any, hint string) string {
	if name, ok := n.names[thing]; ok {
		return name
	}
	if n.names == nil {
		n.names, n.count = map[any]string{}, map[string]int{}
	}
	if n.Spell != nil {
		hint = n.Spell(hint)
	}
	name := hint
	if n.count[hint]++; n.count[hint] > 1 {
		name = fmt.Sprintf("%s_%d", hint, n.count[hint])
	}
	n.names[thing] = name
	return name
}

// Identifier spells any name with ASCII letters and digits alone.
func Identifier(name string) string {
	var b strings.Builder
	for _, r := range name {
		switch {
		case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
			b.WriteRune(r)
		case r > 127:
			fmt.Fprintf(&b, "u%04x", r)
		}
	}
	if b.Len() == 0 {
		return "t"
	}
	return b.String()
}

// Format prints statements, for tests and for reports of the translator's own faults.
func Format(list []*Stmt) string {
	var p printer
	p.list(list, "")
	return p.String()
}

type printer struct {
	strings.Builder
	Namer
}

func (p *printer) expr(e *Expr) string {
	switch {
	case e.Op == Const && e.Type.IsFloat():
		return fmt.Sprint(e.Float())
	case e.Op == Const:
		return fmt.Sprint(int64(e.Bits))
	case e.Op == Ref:
		return p.Name(e.Var, e.Var.Name)
	case Add <= e.Op && e.Op <= Shr || e.Op.IsCompare():
		return fmt.Sprintf("(%s %v %s)", p.expr(e.Args[0]), e.Op, p.expr(e.Args[1]))
	case e.Op == Convert:
		return fmt.Sprintf("%v(%s)", e.Type, p.exprs(e.Args))
	case e.Op == Call:
		return fmt.Sprintf("%s(%s)", e.Name, p.exprs(e.Args))
	case e.Op == Lane || e.Op.IsPosition():
		return fmt.Sprintf("%v%d(%s)", e.Op, e.Bits, p.exprs(e.Args))
	}
	return fmt.Sprintf("%v(%s)", e.Op, p.exprs(e.Args))
}

func (p *printer) exprs(list []*Expr) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = p.expr(e)
	}
	return strings.Join(texts, ", ")
}

func (p *printer) list(list []*Stmt, indent string) {
	for _, s := range list {
		p.WriteString(indent + p.head(s))
		if s.Mask != nil {
			p.WriteString(" where " + p.expr(s.Mask))
		}
		if s.Rare && s.Do == If {
			p.WriteString(" rarely")
		}
		p.WriteString([...]string{"", " in order", " claimed", " deferred", " local", " aligned"}[s.Manner])
		if s.Do == If || s.Do == Block || s.IsLoop() {
			p.WriteString(" {\n")
			p.list(s.Body, indent+"\t")
			if len(s.Else) > 0 {
				p.WriteString(indent + "} else {\n")
				p.list(s.Else, indent+"\t")
			}
			p.WriteString(indent + "}")
		}
		p.WriteString("\n")
	}
}

func (p *printer) head(s *Stmt) string {
	v, at, args := "_", "", p.exprs(s.Args)
	if s.Var != nil {
		v = p.Name(s.Var, s.Var.Name)
	}
	if s.IsAccess() {
		if s.Mem != nil {
			at = p.Name(s.Mem, s.Mem.Name)
		} else {
			at = "*" + p.expr(s.Tag)
		}
		at, args = at+"["+p.expr(s.Args[0])+"]", p.exprs(s.Args[1:])
	}
	switch s.Do {
	case Let:
		return v + " := " + args
	case Decl:
		return "var " + v + " = " + args
	case Assign:
		return v + " = " + args
	case Alloc:
		return "alloc " + p.Name(s.Mem, s.Mem.Name)
	case Load:
		return v + " := " + at
	case Store:
		return at + " = " + args
	case Update:
		return fmt.Sprintf("%s %v= %s", at, s.Op, args)
	case Atomic:
		return fmt.Sprintf("%s := atomic %s %v %s", v, at, s.Op, args)
	case Reduce:
		return "reduce " + s.Reduction.Targets[0].Name + " " + args
	case Check:
		return "check " + p.expr(s.Args[0])
	case Fault:
		return "fault " + args
	case Print:
		return "print " + args
	case If:
		return "if " + args
	case Block:
		return p.Name(s.Label, s.Label.Name) + ":"
	case Exit:
		return "exit " + p.Name(s.Label, s.Label.Name)
	case For:
		return "for " + v + " in " + p.expr(s.Args[0]) + ".." + p.exprs(s.Args[1:])
	case Loop:
		return "loop"
	case Prefetch:
		return "prefetch " + p.Name(s.Mem, s.Mem.Name) + "[" + args + "]"
	}
	return "barrier"
}
