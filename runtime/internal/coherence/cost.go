package coherence

import (
	"runtime/metrics"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// Spend counts nanoseconds that the host spends on leaving the scope's memory where it is. It reports
// false once, since the last launch, they exceed what bringing it all back would cost. It needs no lock.
func (s *Scope) Spend(nanos int64) bool {
	const wait, bytesPerNano = 40_000, 5
	s.spent += nanos
	return s.spent <= wait+s.apart/bytesPerNano
}

// Trim follows a launch on d. A scope keeps its slices alive, so Trim writes back the idlest of them if they may be garbage.
func (s *Scope) Trim(d *device.Device) error {
	const mostRegions, mostBundles, leastBytes = 4096, 512, 32 << 20
	if s.spent, s.apart = 0, s.size; d.Shared {
		s.apart = 0
	} else if s.size > leastBytes && s.heap == 0 {
		// Whatever the program has now, it may go on using. What is beyond that, it has made since.
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		s.heap = int64(sample[0].Value.Uint64())
	}
	for len(s.regions) > mostRegions || len(s.bundles) > mostBundles || s.size > leastBytes+s.heap {
		i := s.idlest()
		if s.regions[i].epoch >= s.latest {
			break
		}
		if err := s.drop(i, "the function uses very many slices", device.Ticket.Wait); err != nil {
			return err
		}
	}
	return nil
}

func (s set) count(t Span) (n int64) {
	for _, u := range s {
		n += u.Meet(t).Len()
	}
	return n
}

// Newer returns how many of these bytes are newer on a device. s may be nil.
func (s *Scope) Newer(addresses Span) int64 {
	_, newer := s.Where(addresses, nil)
	return newer
}

// Where returns how many of these bytes d has, and how many are newer on a device. s may be nil.
func (s *Scope) Where(addresses Span, d *device.Device) (there, newer int64) {
	for i, j := s.find(addresses); i < j; i++ {
		t, n := s.regions[i].where(addresses, d)
		there, newer = there+t, newer+n
	}
	for i := 0; s != nil && i < len(s.bundles); i++ {
		b := s.bundles[i]
		for _, p := range b.find(addresses) {
			t, n := b.region.where(addresses.Meet(p.addresses()).Shift(b.region.address+p.Offset-p.addresses().Lo), d)
			there, newer = there+t, newer+n
		}
	}
	return there, newer
}

// Where is as for a Scope. Zeros count as being there.
func (a *Array) Where(addresses Span, d *device.Device) (there, newer int64) {
	if s := a.store(); s.region != nil {
		return s.region.where(addresses, d)
	} else if s.fresh {
		there = addresses.Len()
	}
	return there, 0
}

func (r *Region) where(addresses Span, d *device.Device) (there, newer int64) {
	s := addresses.Shift(-r.address)
	if there = r.zero.count(s); r.replicaOn(d) != nil {
		there = max(there, r.replicaOn(d).valid.count(s))
	}
	return there, r.stale.count(s)
}
