package coherence

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A Part is some of the user's memory, and its place in a gathered copy.
type Part struct {
	Home         unsafe.Pointer
	Size, Offset int64
}

func (p Part) addresses() Span { return Span{0, p.Size}.Shift(int64(uintptr(p.Home))) }

// Gathered returns size bytes with a copy of each part.
func Gathered(parts []Part, size int64) []byte {
	data := device.Aligned(size, 128)
	for _, p := range parts {
		Snapshot(data[p.Offset:], unsafe.Slice((*byte)(p.Home), p.Size))
	}
	return data
}

// A bundle is a gathered copy of scattered memory, which a scope keeps. Its data is
// the host's side of a region, so a device's results reach the parts in two moves.
type bundle struct {
	parts  []Part // in order, and apart; none if the data is the runtime's own
	data   []byte
	before []byte // the data as the parts have it, once a launch may write it
	behind set    // the data that the parts may have newer
	region *Region
	rivals bool // another bundle has had some of the same memory
}

func (b *bundle) find(addresses Span) []Part {
	i, j := overlapping(b.parts, addresses, Part.addresses)
	return b.parts[i:j]
}

// scatter stores what launches have changed in s, which is the data of part of p.
func (b *bundle) scatter(p Part, s Span) {
	if b.before != nil {
		StoreChanged(unsafe.Slice((*byte)(p.Home), p.Size)[s.Lo-p.Offset:], b.before[s.Lo:], b.data[s.Lo:s.Hi])
		copy(b.before[s.Lo:], b.data[s.Lo:s.Hi])
	}
}

// release is Scope.Release for one bundle.
func (b *bundle) release(addresses Span, how Access, why string) error {
	parts := b.find(addresses)
	if len(parts) == 0 || how == Read && b.before == nil {
		return nil
	}
	dataOf := func(p Part) Span { return addresses.Meet(p.addresses()).Shift(p.Offset - p.addresses().Lo) }
	all := dataOf(parts[0]).Hull(dataOf(parts[len(parts)-1]))
	if err := b.region.ready(all, how, why, device.Ticket.Wait); err != nil {
		return lostError{err}
	}
	b.region.taken(all, how)
	for _, p := range parts {
		if b.scatter(p, dataOf(p)); how != Read {
			b.behind.add(dataOf(p))
		}
	}
	return nil
}

// catchUp gathers again what the host may have changed.
func (b *bundle) catchUp() {
	for _, s := range b.behind {
		i, j := overlapping(b.parts, s, func(p Part) Span { return Span{p.Offset, p.Offset + p.Size} })
		for _, p := range b.parts[i:j] {
			s := s.Meet(Span{p.Offset, p.Offset + p.Size})
			if Snapshot(b.data[s.Lo:s.Hi], unsafe.Slice((*byte)(p.Home), p.Size)[s.Lo-p.Offset:s.Hi-p.Offset]); b.before != nil {
				copy(b.before[s.Lo:], b.data[s.Lo:s.Hi])
			}
		}
	}
	b.behind = b.behind[:0]
}

// HasGathered reports whether the scope has any gathered copy.
func (s *Scope) HasGathered() bool { return len(s.bundles) > 0 }

// EvictGathered is Evict for the gathered copies.
func (s *Scope) EvictGathered(addresses Span, why string) error {
	for _, b := range slices.Clone(s.bundles) {
		if len(b.find(addresses)) > 0 {
			if err := s.Evict(b.region.Address(), why); err != nil {
				return err
			}
		}
	}
	return nil
}

// ReleaseGathered is Release for the gathered copies alone. A launch calls it for what it uses through a region.
func (s *Scope) ReleaseGathered(addresses Span, how Access, why string) error {
	for _, b := range s.bundles {
		if err := b.release(addresses, how, why); err != nil {
			return err
		}
	}
	return nil
}

// ReleaseRow is Release for one of many rows. The others are likely to lie beside it, so all of its region comes home, in one copy.
func (s *Scope) ReleaseRow(addresses Span, how Access, why string) error {
	return s.releaseRow(addresses, how, why, true, nil)
}

func (s *Scope) releaseRow(addresses Span, how Access, why string, inBundles bool, except *bundle) (err error) {
	for i, j := s.find(addresses); err == nil && i < j; i++ {
		err = s.regions[i].Download(nil, s.regions[i].all(), why)
	}
	for i := 0; err == nil && inBundles && i < len(s.bundles); i++ {
		if b := s.bundles[i]; b != except && len(b.find(addresses)) > 0 {
			if err = b.region.Download(nil, b.region.all(), why); err == nil {
				err = b.release(addresses, how, why)
			}
		}
	}
	if err != nil {
		return lostError{err}
	}
	return s.releaseRegions(addresses, how, why)
}

// Gather returns a copy of the parts that a launch may use, and that the scope keeps and stores back.
// The parts are in order and apart, and size is not zero. It gives up Mu while it waits.
func (s *Scope) Gather(parts []Part, size int64, write bool, name, pos string) (unsafe.Pointer, error) {
	const why = "a loop uses it as a row"
	var b *bundle
	if i := slices.IndexFunc(s.bundles, func(b *bundle) bool { return slices.Equal(b.parts, parts) }); i >= 0 {
		b = s.bundles[i]
	}
	rivals := b != nil && b.rivals
	for _, other := range s.bundles {
		if b == nil && slices.ContainsFunc(parts, func(p Part) bool { return len(other.find(p.addresses())) > 0 }) {
			rivals, other.rivals = true, true
		}
	}
	for _, p := range parts {
		if err := s.releaseRow(p.addresses(), accessOf(write), why, rivals, b); err != nil {
			return nil, err
		}
	}
	if b == nil {
		b = &bundle{parts: slices.Clone(parts), data: Gathered(parts, size), rivals: rivals}
		if err := s.add(b, name, pos); err != nil {
			return nil, err
		}
	}
	if b.catchUp(); write && b.before == nil {
		b.before = slices.Clone(b.data)
	}
	return b.region.base, nil
}

// Intern returns a copy of data that the scope keeps, and that no launch may write. data is not empty.
func (s *Scope) Intern(data []byte, name, pos string) (unsafe.Pointer, error) {
	for _, b := range s.bundles {
		if b.parts == nil && bytes.Equal(b.data, data) {
			return b.region.base, nil
		}
	}
	b := &bundle{data: device.Aligned(int64(len(data)), 128)}
	copy(b.data, data)
	return unsafe.Pointer(&b.data[0]), s.add(b, name, pos)
}

func (s *Scope) add(b *bundle, name, pos string) (err error) {
	if b.region, err = s.Region(unsafe.Pointer(&b.data[0]), int64(len(b.data)), false, name, pos); err == nil {
		s.bundles = append(s.bundles, b)
	}
	return err
}

// forget stores back and forgets the bundle of a region that has come home, if it has one.
func (s *Scope) forget(r *Region, intact bool) {
	s.bundles = slices.DeleteFunc(s.bundles, func(b *bundle) bool {
		for i := 0; b.region == r && intact && i < len(b.parts); i++ {
			p := b.parts[i]
			b.scatter(p, Span{p.Offset, p.Offset + p.Size})
		}
		return b.region == r
	})
}
