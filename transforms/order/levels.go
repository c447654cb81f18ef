package order

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// What iterations do to one running value may depend on another, as the length of a run does on the value before.
// Its totals are then found a level later, by tiles that already know how they start with the other.
//
//	speed += a; place += speed  =>  totals of speed; its starts; totals of place; its starts; the iterations

// carried is what a running value and buckets have in common.
type carried struct {
	form
	name    string
	site    *ir.Site // of a statement that changes it
	changes func(*ir.Stmt) bool
	// replaces says that an iteration may.
	replaces bool
	// needs has the others on which its changes depend, all of lower levels.
	needs []*carried
	level int
}

func (s *splitter) allCarried() (all []*carried) {
	for _, r := range s.running {
		all = append(all, &r.carried)
	}
	for _, b := range s.buckets {
		all = append(all, &b.carried)
	}
	return all
}

// readBy returns what a list reads of all that iterations hand on.
func (s *splitter) readBy(list []*ir.Stmt) (read []*carried) {
	reads := ir.Reads(list)
	for _, r := range s.running {
		if reads[r.start()] > 0 {
			read = append(read, &r.carried)
		}
	}
	for _, b := range s.buckets {
		if ir.Contains(list, func(x *ir.Stmt) bool { return x.Do == ir.Load && x.Mem == b.Mem }) {
			read = append(read, &b.carried)
		}
	}
	return read
}

func changesAny(some []*carried) func(*ir.Stmt) bool {
	return func(x *ir.Stmt) bool { return slices.ContainsFunc(some, func(c *carried) bool { return c.changes(x) }) }
}

// changing returns the part of an iteration that changes c.
func (s *splitter) changing(body []*ir.Stmt, c *carried) []*ir.Stmt {
	return s.tidy(s.slice(body, c.changes))
}

// tidy puts a slice in the shape in which forms are looked for.
func (s *splitter) tidy(list []*ir.Stmt) []*ir.Stmt {
	list = simplify.List(list)
	return withoutIdleChoices(s.analyze(list), list)
}

// withNeeds returns some, and all that they depend on.
func withNeeds(some []*carried) []*carried {
	all := slices.Clone(some)
	for i := 0; i < len(all); i++ {
		for _, c := range all[i].needs {
			if !slices.Contains(all, c) {
				all = append(all, c)
			}
		}
	}
	return all
}

// findLevels gives each a level above those that it needs, or returns two that need each other.
func (s *splitter) findLevels() (x, y *carried) {
	all := s.allCarried()
	for _, c := range all {
		c.level, c.needs = 0, slices.DeleteFunc(s.readBy(s.changing(s.body, c)), func(d *carried) bool { return d == c })
	}
	for _, c := range all {
		for _, d := range c.needs {
			if slices.Contains(withNeeds(d.needs), c) {
				return c, d
			}
		}
	}
	for range all {
		for _, c := range all {
			for _, d := range c.needs {
				c.level = max(c.level, d.level+1)
			}
		}
	}
	return nil, nil
}

func (s *splitter) settleLevels() {
	if len(s.errs) > 0 {
		return
	}
	if x, y := s.findLevels(); x != nil {
		s.refuse(x.site, y.site, fmt.Sprintf("what an iteration does to %s depends on %s, and the reverse", x.name, y.name), "remove //nu:work")
		return
	}
	for _, c := range s.allCarried() {
		if i := slices.IndexFunc(c.needs, func(d *carried) bool { return d.level+1 == c.level }); i >= 0 {
			s.note("%s at %s depends on %s at %s, so it takes a pass after that", c.name, c.site.Where, c.needs[i].name, c.needs[i].site.Where)
		}
	}
}

// atLevel returns those of a level, of which each up to the highest has some.
func (s *splitter) atLevel(level int) []*carried {
	return slices.DeleteFunc(s.allCarried(), func(c *carried) bool { return c.level != level })
}
