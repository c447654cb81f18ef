package coherence

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A Keeping is memory that the user has promised not to change, so that its copy on a device stays good.
// Its functions take Mu themselves, unless they say otherwise.
type Keeping struct {
	Pos     string
	pieces  []*piece // in order, and apart
	bundles []keptBundle
}

type piece struct {
	Part
	array *Array      // nil until a device uses it
	sum   uint64      // of its bytes, under NU_CHECK
	ended atomic.Bool // a marked loop may have written it
}

type keptBundle struct {
	parts []Part
	array *Array
}

// keepings is read without a lock, and replaced under Mu.
var keepings atomic.Pointer[[]*Keeping]

// AnyKept reports whether any memory is kept. It takes no lock.
func AnyKept() bool { return keepings.Load() != nil }

func allKeepings() []*Keeping {
	if list := keepings.Load(); list != nil {
		return *list
	}
	return nil
}

var seed = maphash.MakeSeed()

func (p *piece) digest() uint64 { return maphash.Bytes(seed, unsafe.Slice((*byte)(p.Home), p.Size)) }

// Keep starts to keep parts, which may overlap. Changed needs it to be checked.
func Keep(parts []Part, pos string, checked bool) *Keeping {
	k := &Keeping{Pos: pos}
	slices.SortFunc(parts, func(a, b Part) int { return cmp.Compare(a.addresses().Lo, b.addresses().Lo) })
	for _, p := range parts {
		if n := len(k.pieces); n > 0 && k.pieces[n-1].addresses().Overlaps(p.addresses()) {
			k.pieces[n-1].Size = k.pieces[n-1].addresses().Hull(p.addresses()).Len()
		} else if p.Size > 0 {
			k.pieces = append(k.pieces, &piece{Part: p})
		}
	}
	for i := 0; checked && i < len(k.pieces); i++ {
		k.pieces[i].sum = k.pieces[i].digest()
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	keepings.Store(new(append(slices.Clip(allKeepings()), k)))
	return k
}

// End frees the devices' copies.
func (k *Keeping) End() {
	const why = "nu.Keep is released"
	device.Mu.Lock()
	defer device.Mu.Unlock()
	if rest := slices.DeleteFunc(slices.Clone(allKeepings()), func(other *Keeping) bool { return other == k }); len(rest) > 0 {
		keepings.Store(&rest)
	} else {
		keepings.Store(nil)
	}
	for _, p := range k.pieces {
		if p.array != nil {
			p.array.first.discard(why)
		}
	}
	for _, b := range k.bundles {
		b.array.first.discard(why)
	}
}

func (k *Keeping) find(addresses Span) []*piece {
	i, j := overlapping(k.pieces, addresses, (*piece).addresses)
	return k.pieces[i:j]
}

// Changed reports whether any piece that has some of these addresses has changed. It takes no lock.
func (k *Keeping) Changed(addresses Span) bool {
	return slices.ContainsFunc(k.find(addresses), func(p *piece) bool { return !p.ended.Load() && p.digest() != p.sum })
}

// Broken returns a keeping for which Changed holds, or nil. It takes no lock.
func Broken(addresses Span) *Keeping {
	for _, k := range allKeepings() {
		if k.Changed(addresses) {
			return k
		}
	}
	return nil
}

// Unkeep makes plain memory again of the pieces that a loop is about to write. It takes no lock.
func Unkeep(addresses Span) {
	for _, k := range allKeepings() {
		for _, p := range k.find(addresses) {
			p.ended.Store(true)
		}
	}
}

// holder returns the piece that has all of these addresses, or nil.
func (k *Keeping) holder(addresses Span) *piece {
	if some := k.find(addresses); len(some) == 1 && !some[0].ended.Load() && some[0].addresses().Meet(addresses) == addresses {
		return some[0]
	}
	return nil
}

func keptArray(base unsafe.Pointer, size int64) *Array {
	a := new(Array)
	a.Init(base, size, 0, false)
	a.first.kept = true
	return a
}

// Kept returns an array that has all of these addresses, or nil if they are not kept. The caller holds Mu.
func Kept(addresses Span) *Array {
	for _, k := range allKeepings() {
		if p := k.holder(addresses); p != nil {
			if p.array == nil {
				p.array = keptArray(p.Home, p.Size)
			}
			return p.array
		}
	}
	return nil
}

// KeptGathered is Kept for a gathered copy of the parts. The caller holds Mu.
func KeptGathered(parts []Part, size int64) *Array {
	const mostBundles = 1024 // a program that keeps arranging its rows anew gathers them for each launch
	for _, k := range allKeepings() {
		if slices.ContainsFunc(parts, func(p Part) bool { return k.holder(p.addresses()) == nil }) {
			continue
		}
		if i := slices.IndexFunc(k.bundles, func(b keptBundle) bool { return slices.Equal(b.parts, parts) }); i >= 0 {
			return k.bundles[i].array
		}
		if len(k.bundles) < mostBundles && k.gathered()+size <= 2*k.size() {
			a := keptArray(unsafe.Pointer(&Gathered(parts, size)[0]), size)
			k.bundles = append(k.bundles, keptBundle{slices.Clone(parts), a})
			return a
		}
	}
	return nil
}

func (k *Keeping) gathered() (n int64) {
	for _, b := range k.bundles {
		n += b.array.size
	}
	return n
}

func (k *Keeping) size() (n int64) {
	for _, p := range k.pieces {
		n += p.Size + 8 // rows keep their alignment
	}
	return n
}
