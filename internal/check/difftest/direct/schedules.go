package direct

import (
	"reflect"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms"
	"github.com/nugo-gpu/nugo/transforms/cpu"
	"github.com/nugo-gpu/nugo/transforms/gpu"
	"github.com/nugo-gpu/nugo/transforms/machine"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// A test compares a variant, given the stages that led to it, and reports whether it applied to any trial.
type test func(v *transforms.Variant, stages []pass.Stage) (ran bool, _ *Failure)

// eachSchedule tests distinct schedules until it has enough that ran: first nugo's own
// choices, in random order, and then changes to those that Apply has accepted so far.
func (s *subject) eachSchedule(test test) *Failure {
	type accepted struct {
		schedule.Schedule
		size int
	}
	var legal []accepted
	tried, wanted := map[string]bool{}, s.Pairs+s.Schedules
	try := func(candidate schedule.Schedule) *Failure {
		if s.current = candidate.String(); tried[s.current] {
			return nil
		}
		tried[s.current], s.last = true, "nest"
		var stages []pass.Stage
		v, err := transforms.Apply(s.nests.At(candidate.Basis), candidate, s.watch(&stages))
		if err != nil {
			return nil
		}
		ran, failure := test(v, stages)
		if ran {
			s.Pairs, legal = s.Pairs+1, append(legal, accepted{candidate, ir.Size(v.Steps[len(v.Steps)-1].Body)})
		}
		if ran && s.ran != nil {
			s.ran(candidate)
		}
		return failure
	}
	if s.only != nil {
		return try(*s.only)
	}
	choices := s.choices()
	for _, i := range s.random.Perm(len(choices)) {
		if s.Pairs+s.Schedules/3 >= wanted {
			break
		}
		if chosen, ok := choices[i](); ok {
			if failure := try(chosen); failure != nil {
				return failure
			}
		}
	}
	for left := 10 * s.Schedules; left > 0 && s.Pairs < wanted && len(legal) > 0; left-- {
		from := pick(s, legal...)
		for i := 0; i < 3 && s.Largest > 0; i++ {
			if other := pick(s, legal...); other.size < from.size {
				from = other
			}
		}
		if failure := try(s.changed(from.Schedule)); failure != nil {
			return failure
		}
	}
	return nil
}

func pick[T any](s *subject, choices ...T) T { return choices[s.random.IntN(len(choices))] }

// choices returns the cost model's answer to each wish. For some it is told of wider vectors.
func (s *subject) choices() (list []func() (schedule.Schedule, bool)) {
	add := func(m machine.Machine, wishes ...schedule.Wish) {
		for _, w := range wishes {
			list = append(list, func() (schedule.Schedule, bool) {
				s.current, s.last = "the choice of "+w.Name, "nest"
				chosen, ok := transforms.Choose(s.nests.At(w.Basis), m, w)
				if ok && chosen.Jam && s.random.IntN(4) > 0 {
					chosen = s.shrunk(chosen)
				}
				for i := 0; w.Wide && i < len(chosen.Loops); i++ {
					chosen.Loops[i].Least = 0 // or no trial would be large enough
				}
				return chosen, ok
			})
		}
	}
	for _, w := range cpu.Wishes {
		add(map[bool]machine.Machine{false: machine.CPU, true: machine.AVX512}[w.Wide], w)
	}
	add(machine.GPU, slices.Concat(gpu.Wishes, gpu.Trials)...)
	add(machine.Host, cpu.HostWishes...)
	for _, w := range cpu.Trials {
		add(pick(s, machine.CPU, machine.CPU, machine.AVX512), w)
	}
	return list
}

// shrunk returns a GPU's schedule with groups and tiles that a trial's sizes can fill.
func (s *subject) shrunk(from schedule.Schedule) schedule.Schedule {
	from.Loops, from.Depth, from.Fill, from.Few = slices.Clone(from.Loops), min(from.Depth, pick(s, 2, 4)), 0, 0
	most := pick(s, 2, 2, 4, 16)
	for i := range from.Loops {
		l := &from.Loops[i]
		l.Group, l.Block, l.Least, l.Long = min(l.Group, most), min(l.Block, pick(s, 2, 4)), 0, 0
	}
	return from
}

// numbers has the values to try for the parts of a schedule for which small ones will not do.
var numbers = map[string][]int{
	"block": {0, 2, 3, 4, 5, 6, 8, 16, 32},
	"lanes": {0, 2, 4, 8, 16},
	"tail":  {0, 2, 4, 8},
	"tile":  {0, 1, 2, 5, 16, 64},
	"group": {1, 2, 3, 4, 8, 16, 64},
	"cache": {0, 64, 4096},
}

// changed returns a schedule that differs from another in a few parts, and may be illegal. It finds the parts by their tags, so a new one needs nothing here.
func (s *subject) changed(from schedule.Schedule) schedule.Schedule {
	from.Loops = slices.Clone(from.Loops)
	for range 1 + s.random.IntN(3) {
		loops := from.Loops
		loop := &loops[max(s.random.IntN(len(loops)), s.random.IntN(len(loops)))]
		switch s.random.IntN(12) {
		case 0:
			other := &loops[s.random.IntN(len(loops))]
			loop.Name, other.Name = other.Name, loop.Name
		case 1:
			if inner := s.innerLoops(from.Basis); len(inner) > 0 {
				from.Loops = append(loops, schedule.Loop{Name: pick(s, inner...)})
				s.change(&from.Loops[len(loops)], from.Target)
			}
		case 2, 3, 4, 5:
			s.change(&from, from.Target)
		case 6, 7:
			if from.Target == plan.CPU {
				loop.Lanes = pick(s, 2, 4, 8, 16)
				loop.Block, loop.Tail = loop.Lanes*pick(s, 1, 1, 2, 3), min(loop.Tail, loop.Lanes)
			}
		default:
			s.change(loop, from.Target)
		}
	}
	return from
}

var fields = map[reflect.Type][]reflect.StructField{
	reflect.TypeFor[schedule.Schedule](): reflect.VisibleFields(reflect.TypeFor[schedule.Schedule]()),
	reflect.TypeFor[schedule.Loop]():     reflect.VisibleFields(reflect.TypeFor[schedule.Loop]()),
}

// change draws one part of a Schedule or a Loop anew.
func (s *subject) change(of any, target plan.Target) {
	v := reflect.ValueOf(of).Elem()
	field := pick(s, slices.DeleteFunc(slices.Clone(fields[v.Type()]), func(f reflect.StructField) bool {
		name, on := f.Tag.Get("part"), f.Tag.Get("on")
		return name == "" || name == "instance" || name == "least" || on != "" && !strings.Contains(on, string(target))
	})...)
	switch part := v.FieldByIndex(field.Index); part.Kind() {
	case reflect.Bool:
		part.SetBool(!part.Bool())
	case reflect.Int:
		values := numbers[field.Tag.Get("part")]
		if values == nil {
			values = []int{0, 1, 2, 3, 4, 8, 16}
		}
		part.SetInt(int64(pick(s, values...)))
	case reflect.Slice: // of operands' names
		var names []string
		for _, m := range s.Operands {
			if s.random.IntN(2) == 0 {
				names = append(names, schedule.Word(m.Name))
			}
		}
		part.Set(reflect.ValueOf(names))
	}
}

func (s *subject) innerLoops(b schedule.Basis) (names []string) {
	ir.Walk(s.nests.At(b).Body, func(loop *ir.Stmt) {
		if loop.Do == ir.For && loop.Info != nil {
			names = append(names, loop.Info.Site.Text)
		}
	})
	return names
}
