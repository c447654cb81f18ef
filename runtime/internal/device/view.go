package device

import "slices"

// A view is a buffer over the program's own memory. No two views of a device overlap.
type view struct {
	lo, hi int64 // addresses
	write  bool
	mem    Mem
}

// View returns a buffer over the addresses from lo to hi, which are multiples of HostAlign, on a shared device.
// It replaces any that it overlaps. Unless write is set, the pages may be read-only, as a string constant's are.
func (d *Device) View(lo, hi int64, write bool) (Mem, error) {
	for _, v := range d.views {
		if v.lo == lo && v.hi == hi && (v.write || !write) {
			return v.mem, nil
		}
	}
	d.ReleaseViews(lo, hi)
	handle, err := d.api.NewHostBuffer(d.context, uintptr(lo), hi-lo, write)
	if err != nil {
		return Mem{}, d.wrap(err)
	}
	d.views = append(d.views, view{lo, hi, write, newMem(handle)})
	return d.views[len(d.views)-1].mem, nil
}

// ReleaseViews frees the views of any of these addresses, once the commands that use them have ended.
func (d *Device) ReleaseViews(lo, hi int64) {
	d.views = slices.DeleteFunc(d.views, func(v view) bool {
		overlaps := v.lo < hi && lo < v.hi
		if overlaps {
			d.api.ReleaseMem(v.mem.handle)
		}
		return overlaps
	})
}
