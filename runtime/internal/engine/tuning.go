package engine

import (
	"encoding/json"
	"maps"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cache"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A tuning is what is known about one loop on one device.
type tuning struct {
	read    sync.Once
	shelf   cache.Shelf
	key     string
	winners atomic.Pointer[map[int]*variant]

	searched sync.Map // the size classes that this process has searched
}

// sizeClass groups launches whose costs are within a factor of 4.
func (r *run) sizeClass() int {
	cost := r.cost()
	if cost > 1<<60 { // it depends on the data
		cost = r.trips
	}
	return bits.Len64(uint64(cost)) / 2
}

// winner returns the tuned variant for a size class or its neighbours, or nil.
func (t *tuning) winner(class int) *variant {
	if winners := t.winners.Load(); winners != nil {
		for _, c := range [...]int{class, class - 1, class + 1} {
			if v := (*winners)[c]; v != nil {
				return v
			}
		}
	}
	return nil
}

// tuning returns what is known about the loop on d. Its files are read on first use.
func (r *run) tuning(d *device.Device) *tuning {
	t := r.tunings.on(d)
	t.read.Do(func() {
		t.shelf = cache.Shelf{Root: r.config.Cache, Folder: plan.TuningFolder, Format: plan.TuningFormat}
		t.key = cache.Key(d.Identity(), string(d.Target()), r.ID)
		for _, file := range append(r.firstFormat(d), loadTuning(t.shelf, t.key)) {
			for class, w := range file.Winners {
				if v := r.variantOf(w, d.Target()); v != nil {
					t.adopt(class, v)
				}
			}
		}
	})
	return t
}

// surveys has, for each cache, its files of the first format. Nothing writes those any more.
var surveys sync.Map

// firstFormat returns what files of the first format say about the loop on d, oldest first.
func (r *run) firstFormat(d *device.Device) (files []plan.Tuning) {
	shelf := cache.Shelf{Root: r.config.Cache, Folder: plan.TuningFolder, Format: plan.FirstTuningFormat}
	if r.Version == 1 { // the plan is as old as the file, and has the ID that its name was made from
		layout, _ := json.Marshal([]any{r.Params, r.Operands, r.Results, r.Record, len(r.Checks), r.Prints}) // plain data cannot fail
		return []plan.Tuning{loadTuning(shelf, cache.Key(d.Identity(), string(d.Target()), r.ID, string(layout)))}
	}
	survey, _ := surveys.LoadOrStore(shelf.Root, sync.OnceValue(func() []plan.Tuning {
		return slices.DeleteFunc(plan.ReadTunings(shelf.Root), func(t plan.Tuning) bool { return t.ID != "" })
	}))
	for _, t := range survey.(func() []plan.Tuning)() {
		if t.Device == d.Identity() && t.Concerns(&r.Plan) {
			files = append(files, loadTuning(shelf, t.File))
		}
	}
	return files
}

// variantOf returns the program's variant for a winner, or nil if it was built without that.
func (in *instance) variantOf(w plan.Winner, target plan.Target) *variant {
	i := slices.IndexFunc(in.variants, func(own *variant) bool {
		if w.Variant != nil {
			return own.Name == w.Variant.Name
		}
		// The first version's schedules do not tell its variants apart.
		return own.Schedule == w.Schedule && (own.Name == w.Name || in.Version > 1)
	})
	var v variant
	switch {
	case i >= 0:
		v = *in.variants[i]
	case in.Version == 1 && w.Variant != nil && len(w.Variant.Uses) == len(in.Operands):
		v = *newVariant(w.Variant) // from the translator that made the plan
	default:
		return nil
	}
	if v.Target != target {
		return nil
	}
	if slices.EqualFunc(w.Groups, v.Steps, func(shape []int64, s plan.Step) bool { return shape == nil || len(shape) == len(s.Global) && !s.Fixed }) {
		v.groups = w.Groups
	}
	return &v
}

func loadTuning(shelf cache.Shelf, key string) (t plan.Tuning) {
	if json.Unmarshal(shelf.Load(key), &t) != nil || t.Winners == nil {
		return plan.Tuning{Winners: map[int]plan.Winner{}}
	}
	return t
}

func (t *tuning) adopt(class int, v *variant) {
	winners := map[int]*variant{}
	if old := t.winners.Load(); old != nil {
		maps.Copy(winners, *old)
	}
	winners[class] = v
	t.winners.Store(&winners)
}

// store adds a winner to the file, which another process may have changed meanwhile.
func (t *tuning) store(d *device.Device, p *plan.Plan, class int, w plan.Winner) error {
	f := loadTuning(t.shelf, t.key)
	f.Device, f.Loop, f.ID, f.Winners[class] = d.Identity(), p.Name+" "+p.Pos, p.ID, w
	data, err := json.MarshalIndent(f, "", "\t")
	if err != nil {
		return err
	}
	return t.shelf.Store(t.key, append(data, '\n'))
}
