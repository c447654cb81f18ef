package coherence

import (
	"slices"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// Move copies the bytes of from over those of to or, if from is empty, clears them. It does so on the device
// if that spares a copy to or from the host. Otherwise it reports false, and the host may do it.
func (s *Scope) Move(to, from Span) (done bool, err error) {
	const why = "the host copies or clears it"
	dst, src := s.replicated(to), s.replicated(from)
	gathered := func(b *bundle) bool { return len(b.find(to))+len(b.find(from)) > 0 }
	if dst != nil && !to.Overlaps(from) && !slices.ContainsFunc(s.bundles, gathered) {
		rep := &dst.replicas[0]
		uses := []Use{{Region: dst, Name: dst.name, Write: to.Shift(-dst.address), Dense: true}}
		if from.IsEmpty() {
			return true, moveOn(rep.writer, uses)
		}
		if src != nil && src.replicas[0].device == rep.device && src.isAway(from.Shift(-src.address)) {
			return true, moveOn(rep.writer, append(uses, Use{Region: src, Name: src.name, Read: from.Shift(-src.address)}))
		}
	}
	if err := s.Release(from, Read, why); err != nil {
		return false, err
	}
	return false, s.Release(to, Overwrite, why)
}

// replicated returns the region that has all these addresses, if it is in the memory of exactly one device.
func (s *Scope) replicated(addresses Span) *Region {
	if i, j := s.find(addresses); i < j {
		if r := s.regions[i]; r.Address().Meet(addresses) == addresses && len(r.replicas) == 1 && !r.replicas[0].device.Shared {
			return r
		}
	}
	return nil
}

// moveOn fills the first of the uses, or copies the second to it.
func moveOn(q *device.Queue, uses []Use) (err error) {
	Begin()
	for i := range uses {
		uses[i].Pin()
	}
	for i := range uses {
		if err := uses[i].Prepare(q); err != nil {
			return err
		}
	}
	to := &uses[0]
	if len(uses) == 1 {
		e := to.Region.event(record.Fill, to.Write, "the program clears it")
		_, err = q.Fill(to.Mem, to.Offset+to.Write.Lo, to.Write.Len(), 0, &e)
	} else {
		from, e := &uses[1], record.Event{Name: to.Name, Why: "the program copies it"}
		if record.On() {
			e.Uses = to.Describe(from.Describe(nil))
		}
		_, err = q.Move(to.Mem, to.Offset+to.Write.Lo, from.Mem, from.Offset+from.Read.Lo, to.Write.Len(), &e)
	}
	if err != nil {
		return err
	}
	for i := range uses {
		uses[i].Commit(q)
	}
	return q.Pace()
}
