package coherence

import "github.com/nugo-gpu/nugo/runtime/internal/device"

// Fetch starts to bring to the host those of the addresses that d lacks, and that are newer on another device.
func (r *Region) Fetch(d *device.Device, addresses Span, pos string) (err error) {
	var has set
	if rep := r.replicaOn(d); rep != nil {
		has = rep.valid
	}
	r.pos = pos
	for rest := addresses.Shift(-r.address); err == nil; {
		gap := has.outside(rest)
		if gap.IsEmpty() {
			break
		}
		rest.Lo, err = gap.Hi, r.Download(nil, gap, "another device needs it")
	}
	r.pos = ""
	return err
}
