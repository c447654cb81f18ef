package engine

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A trial makes a run use one variant, and times its kernels without their copies.
type trial struct {
	variant *variant
	began   time.Time
	elapsed time.Duration
}

func (t *trial) start(q *device.Queue) (err error) {
	if t != nil {
		err = q.Last().Block("a schedule is being timed")
		t.began = time.Now()
	}
	return err
}

func (t *trial) stop(q *device.Queue) (err error) {
	if t != nil {
		err = q.Last().Block("a schedule is being timed")
		t.elapsed += time.Since(t.began)
	}
	return err
}

// budget is what searches have taken of NU_TUNE. Its lock keeps them from disturbing each other's times.
var budget struct {
	sync.Mutex
	spent time.Duration
}

// A search tries schedules on clones of one launch's data.
type search struct {
	*run
	deadline  time.Time
	reference *Check   // the first candidate's results
	live      [][]byte // where each run leaves what the reference's outputs hold
	best      *variant
	bestTime  time.Duration
	gain      float64 // of best over the default
	tried     int
	skipped   int // for lack of time
}

// tune finds the best schedule for a launch like this, unless that has been done.
func (r *run) tune() error {
	d, class := r.devices[0], r.sizeClass()
	t := r.tuning(d)
	if _, done := t.searched.LoadOrStore(class, true); done {
		return nil
	}
	budget.Lock()
	defer budget.Unlock()
	start, left := time.Now(), r.config.Tune-budget.spent
	defer func() { budget.spent += time.Since(start) }()
	if left <= 0 {
		r.report("not tuned: the time is up")
		return nil
	}
	// Nobody knows how many loops are still to come, so each may have half of what is left.
	s := search{run: r.fork(), deadline: start.Add(left / 2)}
	defer s.free()
	if err := s.isolate(); err != nil {
		return err
	}
	s.explore(t.winner(class))
	if s.best == nil {
		return nil // the launch itself will say what is wrong, if anything is
	}
	t.adopt(class, s.best)
	r.report("best of %d on %s: %s, %.2fx the default", s.tried, d.Name, s.best.label(), s.gain)
	if s.skipped > 0 {
		r.report("its time is up, with %d left untried; a longer budget may find better", s.skipped)
	}
	w := plan.Winner{Name: s.best.Name, Schedule: s.best.Schedule, Groups: s.best.groups, Nanoseconds: s.bestTime.Nanoseconds()}
	if err := t.store(d, &r.Plan, class, w); err != nil {
		r.report("cannot keep the result: %v", err)
	}
	return nil
}

// fork returns a second run of the same bound launch, on the first device.
func (r *run) fork() *run {
	f := newRun(r.instance, r.config, r.stream)
	f.launch = r.launch
	f.devices = r.devices[:1]
	f.values, f.initial = append(f.values[:0], r.values...), append(f.initial[:0], r.initial...)
	f.ops, f.watched = append(f.ops[:0], r.ops...), append(f.watched[:0], r.watched...)
	if f.hasTables {
		_ = f.findRows() // r has met any error
	}
	return f
}

func (r *run) report(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "nugo tune: %s (%d iterations): %s\n", r.Pos, r.trips, fmt.Sprintf(format, args...))
}

func (v *variant) label() string {
	text := v.Name
	if v.Schedule != "" {
		text += " [//nu:schedule " + v.Schedule + "]"
	}
	if v.groups != nil {
		text += fmt.Sprint(" groups ", v.groups)
	}
	return text
}

// explore tries the default, the earlier winner if there is one, the other
// variants, and then other groups for the best of them.
func (s *search) explore(earlier *variant) {
	var ordinary, trials []*variant
	for _, v := range s.variants {
		switch {
		case v.Target != s.devices[0].Target():
		case v.Trial:
			trials = append(trials, v)
		default:
			ordinary = append(ordinary, v)
		}
	}
	// The default is the first ordinary variant that runs. Those after it are only its fallbacks, so they come last.
	for ; s.best == nil && len(ordinary) > 0; ordinary = ordinary[1:] {
		s.try(ordinary[0])
	}
	if s.best == nil {
		return
	}
	// The earlier winner comes early, so that a short search does not undo a long one.
	if earlier != nil {
		s.try(earlier)
	}
	for _, v := range append(trials, ordinary...) {
		s.try(v)
	}
	for i, step := range s.best.Steps {
		if step.Fixed || len(step.Local) == 0 {
			continue
		}
		for _, shape := range groupShapes(len(step.Global)) {
			v := *s.best
			v.groups = make([][]int64, len(v.Steps))
			copy(v.groups, s.best.groups)
			v.groups[i] = shape
			s.try(&v)
		}
	}
}

func groupShapes(dims int) (shapes [][]int64) {
	all := [][]int64{{64, 1, 1}, {128, 1, 1}, {256, 1, 1}, {32, 1, 1}, {512, 1, 1}, {8, 1, 1}, {1, 1, 1}}
	if dims > 1 {
		all = append([][]int64{{16, 16, 1}, {32, 8, 1}, {32, 4, 1}, {64, 4, 1}, {8, 8, 1}}, all...)
	}
	for _, shape := range all {
		shapes = append(shapes, shape[:dims])
	}
	return shapes
}

// try times one candidate, and keeps it if it is right and clearly the fastest yet.
func (s *search) try(v *variant) {
	if s.best != nil && time.Now().After(s.deadline) {
		s.skipped++
		return
	}
	elapsed, err := s.measure(v)
	if _, refused := errors.AsType[refusal](err); refused {
		return
	}
	if s.tried++; err != nil {
		s.report("%s: rejected: %v", v.label(), err)
		return
	}
	s.report("%s: %v", v.label(), elapsed)
	if s.best == nil {
		s.best, s.bestTime, s.gain = v, elapsed, 1
		return
	}
	beaten := func() bool { return elapsed < s.bestTime-s.bestTime/32 } // a small gain is likely to be noise
	if beaten() {
		// The machine may have been busier, or the device colder, when the leader was timed.
		if again, err := s.time(s.best); err == nil {
			s.bestTime = min(s.bestTime, again)
		}
	}
	if beaten() {
		s.best, s.bestTime, s.gain = v, elapsed, s.gain*float64(s.bestTime)/float64(elapsed)
	}
}

func (s *search) measure(v *variant) (time.Duration, error) {
	// The first run includes the driver's last compilation, so only its result counts.
	if _, err := s.once(v); err != nil {
		return 0, err
	}
	if err := s.verify(); err != nil {
		return 0, err
	}
	return s.time(v)
}

// time returns the best of several runs: more if they are short, and fewer if v is hopeless.
func (s *search) time(v *variant) (time.Duration, error) {
	const least, most, enough = 3, 25, 50 * time.Millisecond
	best, total := time.Duration(math.MaxInt64), time.Duration(0)
	for n := 1; ; n++ {
		elapsed, err := s.once(v)
		best, total = min(best, max(elapsed, 1)), total+elapsed
		hopeless := s.best != nil && best > 2*s.bestTime
		sure := n >= least && total >= enough || hopeless && (n >= least || total >= enough)
		if err != nil || sure || n == most || time.Now().After(s.deadline) {
			return best, err
		}
	}
}

func (s *search) once(v *variant) (time.Duration, error) {
	for _, c := range s.copies {
		coherence.Snapshot(c.data, c.original)
	}
	s.trial, s.lean = &trial{variant: v}, false
	err := s.onDevices()
	if err == nil && s.fault != nil {
		err = refusal("the loop panics")
	}
	return s.trial.elapsed, err
}

// verify compares the results of the run just made with the first candidate's.
func (s *search) verify() error {
	if s.reference == nil {
		s.reference = s.newCheck()
		for i := range s.reference.outputs {
			o := &s.reference.outputs[i]
			s.live = append(s.live, o.data)
			o.data = slices.Clone(o.data)
		}
		return nil
	}
	d := s.compareResults(s.reference.state, s.state, s.magnitudes, s.cost())
	for i := 0; d == nil && i < len(s.live); i++ {
		d = s.reference.outputs[i].compare(s.live[i])
	}
	if d != nil {
		return errors.New(d.describe("with the default", "with this"))
	}
	return nil
}
