package direct

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/check/difftest"
	"github.com/nugo-gpu/nugo/transforms"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// Around compares a loop under one schedule, after every pass and on every trial. It returns the code before and after the named pass.
func Around(l difftest.Loop, s schedule.Schedule, name string) (before, after pass.Program, err error) {
	t := Tester{EveryPass: true}
	failure := t.with(l, func(sub *subject) *Failure {
		n := sub.nests.At(s.Basis)
		sub.current = s.String()
		stages := []pass.Stage{{Pass: "nest", Program: n.Program()}}
		var v *transforms.Variant
		if v, err = transforms.Apply(n, s, sub.watch(&stages)); err != nil {
			return nil
		}
		i := slices.IndexFunc(stages, func(stage pass.Stage) bool { return stage.Pass == name })
		if i < 1 {
			err = fmt.Errorf("the pass %s does not run", name)
			return nil
		}
		before, after = stages[i-1].Program, stages[i].Program
		ran, failure := sub.compare(sub.compile(v.Program, v.Uses, v.Trips), stages, len(sub.samples))
		if !ran {
			err = errors.New("no trial meets the schedule's requirements")
		}
		return failure
	})
	if failure != nil {
		err = failure
	}
	return before, after, err
}
