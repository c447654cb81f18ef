package petri

import (
	"fmt"
	"slices"
	"strconv"
)

// This file is the lazy array: which bytes are valid where. Validity changes
// when a command is queued, not when it runs; order.go makes that safe.

// A storage is one copy of an array.
type storage struct {
	array   int64
	name    string
	bytes   int64
	valid   spans
	touches touches
}

type hostCopy struct {
	storage
	zeros   spans // declared as zeros, and never written since
	buffers []buffer
}

type deviceCopy struct {
	storage
	buffer
}

// A buffer names one of an array's tokens on the device place.
type buffer struct {
	device uint16
	shared bool
}

func (b buffer) key(array int64) int64 { return array<<17 | int64(b.device)<<1 | bit(b.shared) }

func (s storage) state() string {
	if len(s.valid) == 0 && s.bytes > 0 {
		return " (stale)"
	}
	if _, ok := s.valid.missing(span{0, s.bytes}); ok {
		return " (part)"
	}
	return ""
}

func (h hostCopy) String() string { return h.name + h.state() }

func (d deviceCopy) String() string {
	name := d.name
	if d.device > 0 {
		name = fmt.Sprint(name, " on ", d.device)
	}
	if d.shared {
		return name + " (shared)"
	}
	return name + d.state()
}

func (g *GPU) addStorage() {
	g.ram = NewPlace(g.net, "RAM", func(h hostCopy) int64 { return h.array })
	g.device = NewPlace(g.net, "device", func(d deviceCopy) int64 { return d.key(d.array) })
}

// use does what a does to one array. c is nil unless a is a command.
func (g *GPU) use(f *Firing, a *Action, c *command, u Use) {
	s := span{u.Offset, u.Offset + u.Bytes}
	if a.Op == Declare {
		g.declare(f, a, u)
		return
	}
	if !g.ram.has(f, u.Array) {
		f.Refuse("array %d does not exist", u.Array)
		return
	}
	if a.Op == Read {
		h := g.ram.Read(f, u.Array)
		h.need(f, s, "in RAM")
		g.ordered(f, &h.storage, nil, s, false)
		return
	}
	h := g.ram.Take(f, u.Array)
	if s.lo < 0 || s.hi < s.lo || s.hi > h.bytes {
		f.Refuse("%s has %d bytes, so not %v", h.name, h.bytes, s)
	}
	switch a.Op {
	case Allocate:
		g.allocate(f, &h, buffer{a.Stream.Device, u.Shared}, a.Name)
	case Free:
		if g.free(f, &h, buffer{a.Stream.Device, u.Shared}, a.Discard); a.Last && len(h.buffers) == 0 {
			return
		}
	case Write:
		if a.Discard {
			h.valid = h.valid.with(s)
		}
		// Otherwise the host may change any of these bytes and leave the rest, so it needs them all.
		h.need(f, s, "in RAM")
		g.ordered(f, &h.storage, nil, s, true)
		g.outdate(f, &h, s)
	default:
		g.command(f, &h, c, u, s)
	}
	g.ram.Put(f, h)
}

func unnamed(array int64) string { return "array " + strconv.FormatInt(array, 10) }

func (g *GPU) declare(f *Firing, a *Action, u Use) {
	if g.ram.has(f, u.Array) {
		f.Refuse("array %d exists already", u.Array)
	}
	h := hostCopy{storage: storage{array: u.Array, name: a.Name, bytes: u.Bytes, valid: spans{}.with(span{0, u.Bytes})}}
	if h.name == "" {
		h.name = unnamed(u.Array)
	}
	if a.Zero {
		h.zeros = h.valid
	}
	g.ram.Put(f, h)
}

func (g *GPU) allocate(f *Firing, h *hostCopy, b buffer, name string) {
	if slices.Contains(h.buffers, b) {
		f.Refuse("%s has a buffer on device %d already", h.name, b.device)
	}
	if h.name == unnamed(h.array) && name != "" {
		h.name = name
	}
	h.buffers = append(slices.Clip(h.buffers), b)
	g.device.Put(f, deviceCopy{storage{array: h.array, name: h.name, bytes: h.bytes}, b})
}

func (g *GPU) takeBuffer(f *Firing, h *hostCopy, b buffer) deviceCopy {
	if !slices.Contains(h.buffers, b) {
		f.Refuse("%s has no buffer on device %d", h.name, b.device)
	}
	return g.device.Take(f, b.key(h.array))
}

func (g *GPU) free(f *Firing, h *hostCopy, b buffer, discard bool) {
	d := g.takeBuffer(f, h, b)
	h.buffers = slices.DeleteFunc(slices.Clone(h.buffers), func(other buffer) bool { return other == d.buffer })
	if discard {
		return
	}
	only := d.valid.minus(h.valid)
	for _, other := range h.buffers {
		only = only.minus(g.device.Read(f, other.key(h.array)).valid)
	}
	if len(only) > 0 {
		f.Refuse("lost data: %v of %s are valid only in this buffer", only[0], h.name)
	}
}

func (g *GPU) command(f *Firing, h *hostCopy, c *command, u Use, s span) {
	private := !u.Shared && slices.Contains(h.buffers, buffer{device: c.Stream.Device})
	d := g.takeBuffer(f, h, buffer{c.Stream.Device, !private})
	there, where := &d.storage, "on the device"
	if d.shared {
		there, where = &h.storage, "in RAM"
	}
	switch c.Op {
	case Upload:
		h.need(f, s, "in RAM")
		if c.Staged {
			g.ordered(f, &h.storage, nil, s, false)
		} else {
			g.touch(f, &h.storage, c, s, false)
		}
		g.touch(f, there, c, s, true)
	case Download:
		there.need(f, s, where)
		g.touch(f, there, c, s, false)
		if c.Staged {
			g.note(f, &h.storage, c, s, true)
		} else {
			g.touch(f, &h.storage, c, s, true)
		}
	default:
		if c.Op == Launch && (u.Reads || !u.Writes) {
			there.need(f, s, where)
		}
		_, written := h.zeros.missing(s)
		if u.Writes || c.Op == Fill && written {
			h.valid = h.valid.without(s)
			g.outdate(f, h, s, d.buffer)
		}
		g.touch(f, there, c, s, u.Writes || c.Op == Fill)
	}
	g.device.Put(f, d)
}

// need is the guard against stale reads.
func (st *storage) need(f *Firing, s span, where string) {
	if gap, ok := st.valid.missing(s); ok {
		f.guard("valid "+where, "stale read: %v of %s are not valid %s", gap, st.name, where)
	}
}

// outdate marks s stale on the devices, but for those that the caller holds.
func (g *GPU) outdate(f *Firing, h *hostCopy, s span, held ...buffer) {
	h.zeros = h.zeros.without(s)
	for _, b := range h.buffers {
		if !slices.Contains(held, b) {
			d := g.device.Take(f, b.key(h.array))
			d.valid = d.valid.without(s)
			g.device.Put(f, d)
		}
	}
}
