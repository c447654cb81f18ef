package coherence

import (
	"slices"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// A landing is a download under way.
type landing struct {
	ticket  device.Ticket
	span    Span
	staging *device.Buffer // nil if it goes straight to the host's memory
	loose   bool
}

// upload makes s valid in rep, before q's next command.
func (r *Region) upload(q *device.Queue, rep *replica, s Span, why string) error {
	for gap := rep.valid.outside(s); !gap.IsEmpty(); gap = rep.valid.outside(s) {
		if err := r.order(q, rep.buffer, gap, true); err != nil {
			return err
		}
		var t device.Ticket
		var err error
		if r.zero.within(gap) == gap {
			e := r.event(record.Fill, gap, "the array is new, so it is zero")
			t, err = q.Fill(rep.buffer.Mem, rep.pad+gap.Lo, gap.Len(), 0, &e)
		} else if err = r.home(gap, false, "another device needs it", device.Ticket.Block); err == nil {
			t, err = r.send(q, rep, gap, why)
		}
		if err != nil {
			return err
		}
		r.note(t, rep.buffer, gap, true)
		rep.valid.add(gap)
	}
	return nil
}

// send copies s from the host.
func (r *Region) send(q *device.Queue, rep *replica, s Span, why string) (t device.Ticket, err error) {
	e := r.event(record.Copy, s, why)
	e.Staged = r.guarded || s.Len() <= device.MaxStaging
	from := r.memory()[s.Lo:s.Hi]
	switch {
	case r.guarded:
		for gap := r.shadowed.outside(s); !gap.IsEmpty(); gap = r.shadowed.outside(s) {
			Snapshot(r.shadow.Host[gap.Lo:gap.Hi], r.memory()[gap.Lo:gap.Hi])
			r.shadowed.add(gap)
		}
		from = r.shadow.Host[s.Lo:s.Hi]
	case s.Len() <= device.MaxStaging:
		staging, err := q.Device.Staging(s.Len())
		if err != nil {
			return t, err
		}
		Snapshot(staging.Host, from)
		t, err = q.Write(rep.buffer.Mem, rep.pad+s.Lo, staging.Host[:s.Len()], &e)
		staging.ReleaseAfter(t)
		return t, err
	}
	if t, err = q.Write(rep.buffer.Mem, rep.pad+s.Lo, from, &e); err == nil {
		r.note(t, nil, s, false)
	}
	return t, err
}

// Download starts to bring back the bytes of s that are newer on a device.
// It uses q for those on q's device, and otherwise the queue that wrote them.
func (r *Region) Download(q *device.Queue, s Span, why string) error {
	for i := range r.replicas {
		rep := &r.replicas[i]
		via := q
		if q == nil || q.Device != rep.device {
			via = rep.writer
		}
		for _, valid := range rep.valid {
			valid = valid.Meet(s)
			for run := r.stale.within(valid); !run.IsEmpty(); run = r.stale.within(valid) {
				loose := r.loose.within(run)
				switch {
				case loose.IsEmpty():
				case loose.Lo > run.Lo:
					run.Hi, loose = loose.Lo, Span{}
				default:
					run = loose
				}
				if err := r.receive(via, rep, run, !loose.IsEmpty(), why); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// receive starts to copy s to the host.
func (r *Region) receive(q *device.Queue, rep *replica, s Span, loose bool, why string) (err error) {
	if err := r.order(q, rep.buffer, s, false); err != nil {
		return err
	}
	l := landing{span: s, loose: loose}
	to := r.memory()[s.Lo:s.Hi]
	if r.guarded || s.Len() <= device.MaxStaging {
		if l.staging, err = q.Device.Staging(s.Len()); err != nil {
			return err
		}
		to = l.staging.Host[:s.Len()]
	} else if err = r.land(device.Ticket.Block, why); err == nil { // earlier landings must not come after it
		err = r.order(q, nil, s, true)
	}
	if err == nil {
		e := r.event(record.Copy, s, why)
		e.Staged = l.staging != nil
		l.ticket, err = q.Read(rep.buffer.Mem, rep.pad+s.Lo, to, &e)
	}
	if err != nil {
		if l.staging != nil {
			l.staging.Release()
		}
		return err
	}
	if r.note(l.ticket, rep.buffer, s, false); l.staging == nil {
		r.note(l.ticket, nil, s, true)
	}
	r.landings = append(r.landings, l)
	r.stale.remove(s)
	r.loose.remove(s)
	return q.Flush()
}

// A waiter is device.Ticket's Wait or Block. After Wait, anything may have changed.
type waiter func(t device.Ticket, why string) error

// land waits for the downloads, and stores what they brought.
func (r *Region) land(wait waiter, why string) error {
	for len(r.landings) > 0 {
		l := r.landings[0]
		t, busy := l.ticket, !l.ticket.Done()
		if !busy {
			t, busy = r.conflict(l.span, true)
		}
		if busy {
			if err := wait(t, why); err != nil {
				return err
			}
			continue
		}
		r.landings = slices.Delete(r.landings, 0, 1)
		if l.staging == nil {
			continue
		}
		now := l.staging.Host[:l.span.Len()]
		if host := r.memory(); l.loose {
			StoreChanged(host[l.span.Lo:], r.shadow.Host[l.span.Lo:], now)
		} else if host != nil {
			copy(host[l.span.Lo:], now)
		}
		if r.guarded && !r.leaving {
			copy(r.shadow.Host[l.span.Lo:], now)
			r.shadowed.add(l.span)
		}
		l.staging.Release()
	}
	return nil
}

// home makes s current in the host's memory, and waits until the host may read it, or write it.
func (r *Region) home(s Span, write bool, why string, wait waiter) error {
	for {
		if err := r.Download(nil, s, why); err != nil {
			return err
		}
		if err := r.quiet(s, write, why, wait); err != nil || r.stale.within(s).IsEmpty() {
			return err
		}
	}
}

// quiet waits for the commands that keep the host from reading its copy of s, or writing it.
func (r *Region) quiet(s Span, write bool, why string, wait waiter) error {
	for {
		var err error
		if r.isLanding(s) {
			err = r.land(wait, why)
		} else if t, busy := r.conflict(s, write); busy {
			err = wait(t, why)
		} else {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// written records that s has changed in rep or, if rep is nil, in the host's memory.
func (r *Region) written(rep *replica, s Span, dense bool) {
	r.zero.remove(s)
	for i := range r.replicas {
		if other := &r.replicas[i]; other != rep {
			other.valid.remove(s)
		}
	}
	if rep == nil {
		r.stale.remove(s)
		r.loose.remove(s)
		r.shadowed.remove(s)
		return
	}
	rep.valid.add(s)
	if dense {
		r.loose.remove(s)
	} else if r.guarded {
		for rest := s; ; {
			gap := r.stale.outside(rest)
			if gap.IsEmpty() {
				break
			}
			r.loose.add(gap)
			rest.Lo = gap.Hi
		}
	}
	r.stale.add(s)
}
