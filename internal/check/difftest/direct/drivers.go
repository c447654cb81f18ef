package direct

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/check/difftest"
	"github.com/nugo-gpu/nugo/internal/check/scratch"
	"github.com/nugo-gpu/nugo/internal/offload"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/launch"
	"github.com/nugo-gpu/nugo/transforms"
	"github.com/nugo-gpu/nugo/transforms/pass"
)

// TestOnDriver is Test with the finished kernels printed, and launched by the runtime on the device that this process's NU_DEVICE names.
func (t *Tester) TestOnDriver(l difftest.Loop) *Failure {
	return t.with(l, func(s *subject) *Failure {
		return s.eachSchedule(func(v *transforms.Variant, _ []pass.Stage) (bool, *Failure) {
			if v.Target == plan.Host { // its code is Go
				return false, nil
			}
			before, _ := os.ReadFile(s.Log) // there may be none
			ran, err := s.launchOnDriver(v)
			if after, _ := os.ReadFile(s.Log); len(after) > len(before) {
				err = errors.New(scratch.Head(string(after[len(before):]), 12))
			}
			if err != nil {
				return true, s.failure("print", err)
			}
			return ran, nil
		})
	})
}

// launchOnDriver compares a variant on some of the samples that it applies to.
func (s *subject) launchOnDriver(variant *transforms.Variant) (ran bool, err error) {
	p := offload.Assemble(s.unit.Instances[0], s.graph, &transforms.Schedule{Variants: []*transforms.Variant{variant}, Cost: s.nests.Cost}).Plan
	v := p.Variants[0]
	if v.Needs.Local > 32<<10 { // more than every device has, and this plan has no next variant
		return false, nil
	}
	// Either kind of kernel runs on either kind of device.
	p.Variants = nil
	for _, v.Target = range []plan.Target{plan.CPU, plan.GPU} {
		p.Variants = append(p.Variants, v)
	}
	text, err := json.Marshal(p)
	if err != nil {
		return false, err
	}
	code := launch.Code{Plan: string(text), Merge: func(state, record []uint64) { s.merge(state, bytesOf(reflect.ValueOf(record))) }}
	// A loop's kernels are built once, and the roots that it is made with stay. So each sample is copied to those.
	var roots []any
	for _, root := range s.samples[0].roots {
		roots = append(roots, reflect.New(root.Type().Elem()).Interface())
	}
	loop, left := launch.New([]launch.Code{code}, roots...), s.Trials
	for _, sample := range s.shuffled() {
		got, done := sample.run(loop, roots, launch.Options{Split: max(s.random.IntN(8)-4, 0)})
		if !done {
			continue
		}
		s.Launches, ran = s.Launches+1, true
		if err := sample.compare(got); err != nil {
			return true, fmt.Errorf("trial %d, sizes %v: %w", sample.Number, sample.Sizes, err)
		}
		if left--; left == 0 {
			break
		}
	}
	return ran, nil
}

// run launches a loop on the sample's Go memory, and puts that back as it was.
func (s *sample) run(loop *launch.Loop, roots []any, o launch.Options) (got outcome, done bool) {
	margins := func() string {
		var b strings.Builder
		s.Print(&b, true, false)
		return b.String()
	}
	before, view := margins(), *s
	view.roots = nil
	for i, root := range roots {
		view.roots = append(view.roots, reflect.ValueOf(root))
		view.roots[i].Elem().Set(s.roots[i].Elem())
	}
	for _, t := range targets(s.f) {
		variable := bytesOf(view.follow(t.Path))
		defer copy(variable, slices.Clone(variable))
	}
	defer func() {
		got = view.current()
		if r := recover(); r != nil {
			got.panic, done = fmt.Sprint(r), true
		}
		if margins() != before {
			got.panic = "none, after a write outside a slice"
		}
		for _, p := range s.pieces {
			copy(p.home, s.arena[p.start:])
		}
	}()
	done, _ = loop.Run(o)
	return got, done
}
