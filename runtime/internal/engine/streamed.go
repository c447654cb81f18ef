package engine

import "github.com/nugo-gpu/nugo/runtime/internal/pages"

// noteStreams tells package pages of the large operands that this launch has passed over in
// the host's memory, if it did so little with each byte that memory set its pace.
func (r *run) noteStreams() {
	if r.isolated || len(r.devices) > 0 && !r.devices[0].Shared {
		return
	}
	// Work is in simple operations. With less than the least, a loop touches only a part of its operand.
	const mostForByte, bytesForLeast = 8, 16
	for k := range r.ops {
		if o := &r.ops[k]; o.size >= pages.Least && o.base == o.home && !o.copied && !o.scattered {
			if work := r.cost(); o.size/bytesForLeast <= work && work <= mostForByte*o.size {
				pages.Streamed(bytesAt(o.home, o.size))
			}
		}
	}
}
