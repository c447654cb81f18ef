package engine

import (
	"encoding/json"
	"maps"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cache"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A tuningFile holds the winners of one loop on one device.
type tuningFile struct {
	Device  string         `json:"device"` // for people, as is Loop
	Loop    string         `json:"loop"`
	Winners map[int]winner `json:"winners"` // by size class
}

// A winner is a whole variant, since ordinary builds lack the trials.
type winner struct {
	Variant     *plan.Variant `json:"variant"`
	Groups      [][]int64     `json:"groups,omitempty"`
	Nanoseconds int64         `json:"nanoseconds"`
}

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

// tuning returns what is known about the loop on d. Its file is read on first use.
func (r *run) tuning(d *device.Device) *tuning {
	t := r.tunings.on(d)
	t.read.Do(func() {
		// A stored variant counts params, operands and checks by number, so they are part of the key.
		layout, _ := json.Marshal([]any{r.Params, r.Operands, r.Results, r.Record, len(r.Checks), r.Prints}) // plain data cannot fail
		t.shelf = cache.Shelf{Root: r.config.Cache, Folder: "tuning", Format: "nugo-tuning-1"}
		t.key = cache.Key(d.Identity(), string(d.Target()), r.ID, string(layout))
		for class, w := range t.load().Winners {
			if w.Variant != nil && len(w.Variant.Uses) == len(r.Operands) && (w.Groups == nil || len(w.Groups) == len(w.Variant.Steps)) {
				t.adopt(class, r.variantOf(w))
			}
		}
	})
	return t
}

// variantOf shares the program's own build of a winner, if it has one.
func (in *instance) variantOf(w winner) *variant {
	v := newVariant(w.Variant)
	v.groups = w.Groups
	for _, own := range in.variants {
		if own.Name == v.Name && own.Source == v.Source {
			v.builds = own.builds
		}
	}
	return v
}

func (t *tuning) load() (f tuningFile) {
	if json.Unmarshal(t.shelf.Load(t.key), &f) != nil || f.Winners == nil {
		return tuningFile{Winners: map[int]winner{}}
	}
	return f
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
func (t *tuning) store(d *device.Device, loop string, class int, w winner) error {
	f := t.load()
	f.Device, f.Loop, f.Winners[class] = d.Identity(), loop, w
	data, err := json.MarshalIndent(f, "", "\t")
	if err != nil {
		return err
	}
	return t.shelf.Store(t.key, append(data, '\n'))
}
