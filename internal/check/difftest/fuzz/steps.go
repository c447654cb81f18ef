package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/check/difftest"
	"github.com/nugo-gpu/nugo/internal/check/difftest/direct"
	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

// prepare returns the function that tests the next loop, or the next batch.
func (r *run) prepare() (step func() error, err error) {
	dir := r.builds.Dir
	// Thousands of kernels that will never run again do not belong in the user's caches.
	env := []string{"NU_CACHE=" + filepath.Join(dir, "cache"), "POCL_CACHE_DIR=" + filepath.Join(dir, "pocl")}
	if !*optimise {
		env = append(env, "POCL_WORK_GROUP_SPECIALIZATION=0", "POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable")
	}
	tester := &direct.Tester{Schedules: *schedules, Trials: *trials, EveryPass: *everyPass, Largest: *largest}
	switch *on {
	case "interpreter":
		return r.directly(tester, tester.Test), nil
	case "builds":
		return r.building(env)
	case "oclgrind":
		driver, err := scratch.Oclgrind(dir)
		if err != nil {
			return nil, err
		}
		// The interpreter finds races far sooner.
		tester.Log = filepath.Join(dir, "log")
		env = append(append(env, driver...), "OCLGRIND_DATA_RACES=0", "OCLGRIND_MAX_ERRORS=1000", "OCLGRIND_LOG="+tester.Log)
	case "driver":
	default:
		return nil, fmt.Errorf("-on=%s: it must be interpreter, driver, oclgrind or builds", *on)
	}
	for _, setting := range append(env, "NU_DEVICE=opencl") {
		name, value, _ := strings.Cut(setting, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	return r.directly(tester, tester.TestOnDriver), err
}

func (r *run) directly(tester *direct.Tester, test func(difftest.Loop) *direct.Failure) func() error {
	return func() error {
		// A kernel may end the process. Its loop then stands as failed, and the next run goes on after it.
		l := difftest.Generate(r.Next)
		r.Next, r.Failed = r.Next+1, append(r.Failed, l.Name)
		if err := r.save(); err != nil {
			return err
		}
		r.Failed, tester.Counts = r.Failed[:len(r.Failed)-1], r.Counts
		f := test(l)
		if r.Counts = tester.Counts; f == nil {
			return nil
		}
		f = direct.Shrink(f, *shrink)
		return r.fail(f.Loop, f)
	}
}

func (r *run) building(env []string) (step func() error, err error) {
	all := strings.Split(*kinds, ",")
	for _, kind := range all {
		if kind != "loop" && !slices.Contains(difftest.Kinds(), kind) {
			return nil, fmt.Errorf("-kinds has %q; there are loop, %s", kind, strings.Join(difftest.Kinds(), ", "))
		}
	}
	if r.builds.Checkout, err = scratch.Build(r.builds.Dir); err != nil {
		return nil, err
	}
	chosen, err := difftest.Modes(r.builds.Dir, strings.Fields(strings.ReplaceAll(*modes, ",", " "))...)
	for i := range chosen {
		chosen[i].Env = append(chosen[i].Env, env...)
	}
	return func() error {
		var batched []difftest.Loop
		for ; len(batched) < *batch && (*loops == 0 || r.Loops < *loops); r.Loops++ {
			if kind := all[r.Next%uint64(len(all))]; kind == "loop" {
				batched = append(batched, difftest.Generate(r.Next))
			} else {
				batched = append(batched, difftest.GenerateProgram(kind, r.Next))
			}
			r.Next++
		}
		failures, ran, err := r.builds.Compare(batched, chosen)
		for _, n := range ran {
			r.Pairs += n
		}
		if len(chosen) > 0 {
			r.Refused += len(batched) - ran[chosen[0].Name]
		}
		for _, f := range failures {
			f = r.builds.Shrink(f, *shrink)
			err = errors.Join(err, r.fail(f.Loop, f))
		}
		return err
	}, err
}
