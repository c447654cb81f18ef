// Package direct tests random loops under random schedules without building a program.
//
// It lifts a loop, draws its data as the harness would, and interprets the lifted
// code for the results to expect. Then it interprets what each pass makes of
// the loop, or has the runtime launch the finished kernels on a driver.
package direct

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"hash/fnv"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/check/difftest"
	"github.com/nugo-gpu/nugo/internal/check/difftest/trial"
	"github.com/nugo-gpu/nugo/internal/check/scratch"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/lift"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/ir/interp"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/normalize"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// Counts say how much has been tested.
type Counts struct {
	Loops, Refused int
	// Pairs counts the distinct pairs of a loop and a schedule that were compared on at least one trial.
	Pairs int
	// Stages counts the passes whose changed code was compared, and Launches all comparisons.
	Stages, Launches int
}

// A Failure is a loop that some pass gets wrong.
type Failure struct {
	difftest.Loop
	// Schedule is as //nu:schedule takes it, or else says what was being made.
	Schedule string
	Pass     string
	Detail   string

	// again tests another loop as this one was tested.
	again func(difftest.Loop) *Failure
}

func (f *Failure) Error() string {
	return fmt.Sprintf("%s, under %q, after pass %s: %s", f.Name, f.Schedule, f.Pass, f.Detail)
}

// Shrink returns the smallest loop that it finds, within about the time given, to fail after the same pass.
func Shrink(f *Failure, budget time.Duration) *Failure {
	shrunk := *f
	shrunk.Loop = difftest.Shrink(f.Loop, budget, 1, func(loops []difftest.Loop) int {
		found := f.again(loops[0])
		if found == nil || found.Pass != f.Pass {
			return -1
		}
		shrunk.Detail = strings.ReplaceAll(found.Detail, found.Name, f.Name)
		return 0
	})
	return &shrunk
}

// A Tester compares loops with their lifted code.
type Tester struct {
	// Schedules is how many to try for each loop, and Trials on how many sets of data to try each.
	Schedules, Trials int
	// EveryPass compares the code after each pass. Otherwise that is done only when the finished code is wrong, to name the pass.
	EveryPass bool
	// Largest, if set, passes over loops with more operations, and favours small sizes and schedules that make little code. Those are quicker.
	Largest int
	// Log, if set, is a file to which the driver adds its complaints.
	Log string
	Counts

	only *schedule.Schedule
	// ran, if set, is told of each schedule that has been compared.
	ran func(schedule.Schedule)
	// tamper changes each stage, for the tester's own tests.
	tamper func(*pass.Stage)
}

// A subject is a loop under test.
type subject struct {
	*Tester
	*ir.Func
	loop    difftest.Loop
	random  *rand.Rand
	program source.Program
	pkg     *source.Package
	marked  *annotate.Loop
	unit    *lift.Unit
	graph   *analysis.Graph
	nests   *nest.Loop
	samples []*sample
	// early has the stages before any schedule.
	early []pass.Stage
	// current is the schedule being tested, and last the latest pass.
	current, last string

	merging *ir.Module
	merger  *interp.Program
	arena   interp.Memory
}

// Test compares a loop in the interpreter, and returns its first failure, or nil.
func (t *Tester) Test(l difftest.Loop) *Failure {
	return t.with(l, func(s *subject) *Failure {
		if f := s.testNests(); f != nil {
			return f
		}
		return s.eachSchedule(func(v *transforms.Variant, stages []pass.Stage) (bool, *Failure) {
			return s.compare(s.compile(v.Program, v.Uses, v.Trips), stages, s.Trials)
		})
	})
}

// with prepares a loop and tests it. A panic of the translator is a failure too.
func (t *Tester) with(l difftest.Loop, test func(*subject) *Failure) (failure *Failure) {
	seed := fnv.New64a()
	seed.Write([]byte(l.Name))
	s := &subject{Tester: t, loop: l, random: rand.New(rand.NewPCG(seed.Sum64(), 0)), current: "any schedule", last: "lift"}
	defer func() {
		if r := recover(); r != nil {
			_, stack, _ := strings.Cut(string(debug.Stack()), "\npanic(")
			failure = s.failure(s.last, fmt.Errorf("the next step panics: %v\n%s", r, scratch.Head(stack, 14)))
		}
		if failure == nil {
			return
		}
		retry := Tester{Schedules: t.Schedules, Trials: trial.Count, EveryPass: true, Log: t.Log, tamper: t.tamper}
		if only, err := schedule.Parse(s.current); err == nil {
			retry.only = &only
		}
		failure.again = func(l difftest.Loop) *Failure { return retry.with(l, test) }
	}()
	t.Loops++
	err := s.prepare()
	switch _, refused := errors.AsType[refusal](err); {
	case refused && l.MayBeRefused():
		t.Refused++
	case errors.Is(err, errLarge):
		t.Loops--
	case err != nil:
		return s.failure(s.last, err)
	case len(s.samples) > 0:
		return test(s)
	}
	return nil
}

func (s *subject) failure(pass string, err error) *Failure {
	return &Failure{Loop: s.loop, Schedule: s.current, Pass: pass, Detail: err.Error()}
}

var errLarge = errors.New("the loop is too large")

type refusal diag.List

func (r refusal) Error() string { return "refused: " + r[0].Cause }

func (s *subject) watch(stages *[]pass.Stage) pass.Watch {
	return func(stage pass.Stage) {
		if s.tamper != nil {
			s.tamper(&stage)
		}
		*stages, s.last = append(*stages, stage), stage.Pass
	}
}

func (s *subject) prepare() (err error) {
	if s.program, s.pkg, err = s.loop.Load(); err != nil {
		return err
	}
	for _, loop := range s.pkg.Directives.Loops {
		if loop.Work != nil {
			s.marked = loop
		}
	}
	if s.marked == nil {
		return errors.New("no loop is marked")
	}
	var errs diag.List
	if s.unit, errs = lift.Loop(s.program, s.pkg, s.marked); len(errs) > 0 {
		return refusal(errs)
	}
	s.Func = s.unit.Instances[0].Func
	s.graph, s.merging = analysis.NewGraph(s.Func), lower.Merge(s.Func)
	s.merger = interp.Compile(s.merging.Kernels[0].Body)
	lifted := s.compile(pass.Program{Steps: []pass.Step{{Kernel: ir.Kernel{Body: s.Body}}}}, nil, nil)
	if errs = normalize.Func(s.Func, s.watch(&s.early)); len(errs) > 0 {
		return refusal(errs)
	}
	if s.Largest > 0 && ir.Size(s.Body) > s.Largest {
		return errLarge
	}
	for number := range trial.Count {
		sample, ok := s.draw(number)
		if !ok {
			continue
		}
		if sample.want, err = lifted.launch(sample, setting{Units: 1, Pieces: 1}); err != nil {
			return fmt.Errorf("trial %d: %w", number, err)
		}
		sample.want.arena, s.samples = slices.Clone(sample.want.arena), append(s.samples, sample)
	}
	if s.nests, errs = nest.Describe(s.Func, s.graph, s.watch(&s.early)); len(errs) > 0 {
		return refusal(errs)
	}
	for _, sample := range s.samples {
		sample.shared = s.nests.At(schedule.Tested).Shared
	}
	return nil
}

// draw returns a trial's data, and whether the loop would be launched.
func (s *subject) draw(number int) (*sample, bool) {
	t := &trial.Trial{Number: number, Small: true}
	at := slices.IndexFunc(s.pkg.Files[0].Decls, func(d ast.Decl) bool { return d.End() > s.marked.Stmt.Pos() })
	frame := setUp(s.pkg, s.pkg.Files[0].Decls[at].(*ast.FuncDecl), s.marked.Stmt.Pos(), t)
	sample := &sample{Trial: t, f: s.Func, roots: frame.roots(s.unit.Roots, s.unit.Globals)}
	return sample, sample.bind(s.unit.Instances[0].Header)
}

// testNests compares what every schedule starts from, on all trials.
func (s *subject) testNests() *Failure {
	for _, basis := range []schedule.Basis{schedule.Checked, schedule.Hoisted, schedule.Tested} {
		n := s.nests.At(basis)
		s.current = "any schedule that is " + basis.String()
		stages := slices.DeleteFunc(slices.Clone(s.early), func(stage pass.Stage) bool { return stage.Variant != "normalize" && stage.Variant != basis.String() })
		if _, f := s.compare(s.compile(n.Program(), n.Uses, n.Trips), stages, len(s.samples)); f != nil {
			return f
		}
	}
	return nil
}

// shuffled returns the samples in random order. If small loops are asked for, large samples come last.
func (s *subject) shuffled() []*sample {
	var small, large []*sample
	for _, i := range s.random.Perm(len(s.samples)) {
		if sample := s.samples[i]; s.Largest > 0 && sample.Sizes[0]*sample.Sizes[1]*sample.Sizes[2] > 130 {
			large = append(large, sample)
		} else {
			small = append(small, sample)
		}
	}
	return append(small, large...)
}

// compare launches x on up to n of the samples that it applies to, and the stages that led to it on one.
func (s *subject) compare(x *executable, stages []pass.Stage, n int) (ran bool, _ *Failure) {
	for _, sample := range s.shuffled() {
		how := drawSetting(s.random, sample)
		if n == 0 || !x.applies(sample, how) {
			continue
		}
		name, err := "footprints", x.agrees(sample, how) // which are all that x has and the last stage lacks
		if err != nil || s.EveryPass && !ran {
			if first, wrong := s.firstWrong(stages, sample, how); wrong != nil {
				name, err = first, wrong
			}
		}
		if err != nil {
			return true, s.failure(name, fmt.Errorf("trial %d, sizes %v, %+v: %w", sample.Number, sample.Sizes, how, err))
		}
		ran, n = true, n-1
	}
	return ran, nil
}

// firstWrong returns the first pass after which a sample's results are wrong.
func (s *subject) firstWrong(stages []pass.Stage, sample *sample, how setting) (string, error) {
	var suspects []string
	for i, stage := range stages {
		if i > 0 && slices.EqualFunc(stage.Steps, stages[i-1].Steps, func(a, b pass.Step) bool { return slices.Equal(a.Body, b.Body) }) {
			continue
		}
		x := s.compile(stage.Program, nil, nil)
		if suspects = append(suspects, stage.Pass); x.open {
			continue
		}
		if err := x.agrees(sample, how); err != nil {
			return strings.Join(suspects, " or "), err
		}
		s.Stages, suspects = s.Stages+1, nil
	}
	return "", nil
}

func (x *executable) agrees(s *sample, how setting) error {
	x.Launches++
	got, err := x.launch(s, how)
	if err != nil {
		return err
	}
	// Checks that are not lowered do not know their iteration, so among work-items any may come first.
	if x.checks && got.panic != "" && slices.ContainsFunc(x.variant.Steps, func(s plan.Step) bool { return s.Global != nil }) {
		got.panic = cmp.Or(s.want.panic, got.panic)
	}
	return s.compare(got)
}
