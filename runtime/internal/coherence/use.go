package coherence

import (
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// A Use is what one launch does with one operand. Before the launch come
// [Begin], Pin for every use, then Prepare for each; after it, Commit.
type Use struct {
	Region      *Region
	Name, Pos   string
	Read, Write Span
	// Dense says that every byte of Write is written.
	Dense bool
	// Bare says that the kernel takes no offset, so that the region must start its buffer.
	Bare bool
	// Lasting is what stays for later launches, and may be uploaded ahead of need.
	Lasting Span

	// Prepare sets these: the buffer, and where the region starts in it.
	Mem    device.Mem
	Offset int64

	buffer *device.Buffer // nil if the region is used in place
}

// epoch numbers the launches.
var epoch uint64

// Begin starts a launch. Regions that earlier ones pinned may now be evicted.
func Begin() {
	epoch++
	pinned = pinned[:0]
}

// Pin keeps the region on the device until the next Begin.
func (u *Use) Pin() {
	u.Region.epoch, u.Region.name = epoch, u.Name
	pinned = append(pinned, pin{u.Region.Address(), !u.Write.IsEmpty()})
}

// Prepare makes what the launch needs current on q's device, and orders q's next command after other uses.
func (u *Use) Prepare(q *device.Queue) (err error) {
	r, d := u.Region, q.Device
	r.pos = u.Pos
	u.buffer = nil
	if pages, ok := u.pagesOn(d); ok {
		err = u.inPlace(q, pages)
	} else {
		err = u.replicate(q)
	}
	r.pos = ""
	if err == nil {
		err = r.order(q, u.buffer, u.Read, false)
	}
	if err == nil {
		err = r.order(q, u.buffer, u.Write, true)
	}
	return err
}

// Footprint returns the device memory that a region of this size takes, at most.
func Footprint(size int64) int64 { return device.Round(size + 16) }

func (u *Use) replicate(q *device.Queue) (err error) {
	r := u.Region
	// Kernels count on device addresses that equal the host's modulo 8.
	pad := r.address % 8
	if u.Bare {
		pad = 0
	}
	rep := r.replicaOn(q.Device)
	if rep != nil && rep.pad != pad {
		if err := r.evict(q.Device, "the kernel needs it aligned otherwise"); err != nil {
			return err
		}
		rep = nil
	}
	if rep == nil {
		if rep, err = r.newReplica(q, pad); err != nil {
			return err
		}
	}
	u.buffer, u.Mem, u.Offset = rep.buffer, rep.buffer.Mem, pad
	if rep.valid.outside(u.Read.Hull(u.Write)).IsEmpty() {
		return nil
	}
	const reads, partly = "the device reads it, and the host's copy is newer", "the device writes only part of it, and must keep the rest"
	// The rest of a region that is mostly needed will be needed soon, and one copy is cheaper than three.
	all := u.Lasting
	if most := u.Read.Hull(u.Write); !all.IsEmpty() && rep.valid.within(all).IsEmpty() && most.Len() >= all.Len()/4*3 && (!u.Dense || u.Write != all) {
		if err := r.upload(q, rep, all, reads); err != nil {
			return err
		}
	}
	if !u.Dense && u.Write.Overlaps(Span{u.Read.Lo - 1, u.Read.Hi + 1}) && !u.Read.IsEmpty() {
		return r.upload(q, rep, u.Read.Hull(u.Write), reads)
	}
	if err = r.upload(q, rep, u.Read, reads); err == nil && !u.Dense {
		err = r.upload(q, rep, u.Write, partly)
	}
	return err
}

// Commit records the use by q's newest command.
func (u *Use) Commit(q *device.Queue) {
	r := u.Region
	r.note(q.Last(), u.buffer, u.Read, false)
	r.note(q.Last(), u.buffer, u.Write, true)
	var rep *replica
	if u.buffer == nil {
		q.Hold(unsafe.Pointer(unsafe.SliceData(r.memory())), r.size)
	} else {
		rep = r.replicaOn(q.Device)
	}
	if u.Write.IsEmpty() {
		return
	}
	if rep != nil {
		rep.writer = q
	}
	r.written(rep, u.Write, u.Dense)
}

// Describe appends the use as the trace has it.
func (u *Use) Describe(to []record.Use) []record.Use {
	add := func(mode string, s Span) {
		if !s.IsEmpty() {
			to = append(to, record.Use{Array: u.Region.id, Name: u.Name, Mode: mode, Offset: s.Lo, Bytes: s.Len(), Shared: u.buffer == nil})
		}
	}
	if u.Dense || u.Read.Hull(u.Write) != u.Write {
		add(record.In, u.Read)
	}
	if u.Dense {
		add(record.Out, u.Write)
	} else {
		add(record.InOut, u.Write)
	}
	return to
}
