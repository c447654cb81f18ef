package engine

import (
	"errors"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// One mechanism serves split=n, several devices, and data that does not fit:
// the outermost loop is cut into pieces, each with its own variant and
// footprint. Legality is settled on the whole range first. Pieces are enqueued
// in order, and coherence makes one wait for another only if their bytes conflict.

// wanted returns the number of pieces that the user asked for.
func (r *run) wanted() int64 {
	if r.grid != nil || r.trial != nil {
		return 1
	}
	return min(int64(max(r.split, len(r.devices))), r.trips)
}

func (r *run) addPiece(first, count int64, d *device.Device) (*piece, error) {
	r.pieces = resize(r.pieces, len(r.pieces)+1)
	p := &r.pieces[len(r.pieces)-1]
	p.reset(first, count, d)
	return p, r.pick(p)
}

// cut decides on the pieces.
func (r *run) cut() error {
	r.pieces, r.tight = r.pieces[:0], false
	whole, err := r.addPiece(0, r.trips, r.devices[0])
	switch {
	case err != nil:
	case r.isShared():
		err = r.cutByShares()
	case r.wanted() > 1:
		r.pieces = r.pieces[:0]
		err = r.addEvenly(0, r.trips, r.wanted(), r.devices[0])
	case r.hasAmpleRoom(whole):
		return nil
	}
	if err != nil || r.fits(r.pieces, 1) == nil {
		return err
	}
	// Arrays are on a device whole or not at all, so they go piece by piece as plain memory does.
	for k := range r.ops {
		r.ops[k].demoted = r.ops[k].Kind == plan.Array
	}
	if err = r.fits(r.pieces, 1); err != nil && r.grid == nil {
		err = r.cutToFit(r.pieces[0].count)
	}
	if _, full := errors.AsType[*tooLarge](err); full && !r.lean {
		r.lean = true
		if r.cut() == nil {
			return nil
		}
	}
	return err
}

// addEvenly adds count iterations as at most n pieces, the longer ones first.
func (r *run) addEvenly(first, count, n int64, d *device.Device) error {
	for n = min(n, count); n > 0; n-- {
		each := (count + n - 1) / n
		if _, err := r.addPiece(first, each, d); err != nil {
			return err
		}
		first, count = first+each, count-each
	}
	return nil
}

// cutByShares cuts the loop among several devices, as share.go decides.
func (r *run) cutByShares() error {
	shares, everySlot := r.shares()
	slots := int64(slotsPerDevice * len(shares))
	boundary := func(slot int64) int64 { return r.trips/slots*slot + r.trips%slots*slot/slots }
	r.pieces = r.pieces[:0]
	var slot int64
	for i, d := range r.devices {
		for end := slot + int64(shares[i]); slot < end; {
			n := end - slot
			if everySlot {
				n = 1
			}
			first, pieces := boundary(slot), (min(int64(r.split), r.trips)*n+slots/2)/slots
			if err := r.addEvenly(first, boundary(slot+n)-first, max(pieces, 1), d); err != nil {
				return err
			}
			slot += n
		}
	}
	return nil
}

// cutToFit cuts the loop into pieces of at most limit iterations that each fit in their device's memory.
func (r *run) cutToFit(limit int64) error {
	r.pieces, r.tight = r.pieces[:0], true
	if _, err := r.addPiece(0, 1, r.devices[0]); err != nil {
		return err
	}
	// With half of the memory each, one piece's copies overlap another's kernel.
	share := int64(1)
	if r.fits(r.pieces, 4) == nil {
		share = 2
	}
	r.pieces = r.pieces[:0]
	for first := int64(0); first < r.trips; {
		n := len(r.pieces)
		p, err := r.addPiece(first, min(limit, r.trips-first), r.devices[n%len(r.devices)])
		if err != nil {
			return err
		}
		if p.count == 1 {
			share = 1
		}
		switch err := r.fits(r.pieces[n:], share); {
		case err == nil:
			first += p.count
		case p.count == 1:
			return err
		default:
			r.pieces, limit = r.pieces[:n], (p.count+1)/2
		}
	}
	return nil
}
