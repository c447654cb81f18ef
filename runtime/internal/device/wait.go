package device

import "github.com/nugo-gpu/nugo/runtime/internal/record"

// Wait waits for the command, and gives up Mu meanwhile.
func (t Ticket) Wait(why string) error { return t.wait(why, true) }

// Block waits for the command, and keeps Mu.
func (t Ticket) Block(why string) error { return t.wait(why, false) }

func (t Ticket) wait(why string, unlock bool) error {
	if t.Done() {
		return nil
	}
	q, api := t.Queue, t.Queue.Device.api
	if q.Device.lost != nil {
		// Even so, the caller must not go on while the device may write its memory.
		return q.fail(nil)
	}
	c := q.command(t.number)
	event, id := c.share(api), c.id // another goroutine may retire the command while the lock is free
	var start int64
	if record.On() {
		start = record.Now()
	}
	if unlock {
		Mu.Unlock()
	}
	err := api.Wait(event.handle)
	event.Release()
	if unlock {
		Mu.Lock()
	}
	if err == nil {
		err = t.verify()
	}
	if err != nil {
		return q.fail(err)
	}
	if record.On() {
		record.Emit(&record.Event{Kind: record.Wait, Device: q.Device.Index, After: []int64{id}, Dur: record.Now() - start, Why: why})
	}
	q.retire(t.number)
	return nil
}

// Poll is like Done, but asks the driver.
func (t Ticket) Poll() bool {
	if t.Done() {
		return true
	}
	q := t.Queue
	c := q.command(t.number)
	// An error will be met again by whoever waits.
	if done, err := q.Device.api.Finished(c.handle); !done || err != nil || t.verify() != nil {
		return false
	}
	if record.On() {
		record.Emit(&record.Event{Kind: record.Wait, Device: q.Device.Index, After: []int64{c.id}, Why: "found finished"})
	}
	q.retire(t.number)
	return true
}

// verify returns the error of any command that t's, which has ended, came after.
// A driver may go on after a kernel has failed, and a copy then brings back what was there before.
func (t Ticket) verify() error {
	for q := t.Queue; q.verified < t.number; q.verified++ {
		c := q.command(q.verified + 1)
		for _, before := range c.after {
			if err := before.verify(); err != nil {
				return err
			}
		}
		if _, err := q.Device.api.Finished(c.handle); err != nil {
			return err
		}
		if c.shared != nil {
			c.shared.ended.Store(true)
		}
	}
	return nil
}

// retire forgets the commands up to number, which have ended.
func (q *Queue) retire(number uint64) {
	d := q.Device
	for ; q.done < number; q.done++ {
		c := q.command(q.done + 1)
		c.release(d.api)
		q.weight -= c.weight
		clear(c.holds)
		c.holds, c.weight = c.holds[:0], 0
	}
	if d.signals != nil {
		d.signals.Restore()
		if q.done == q.issued {
			d.signals = nil
		}
	}
}

// Pace starts q's commands, and keeps the host from running so far ahead that
// they pile up. It may give up Mu.
func (q *Queue) Pace() error {
	const maxCommands, maxWeight = 512, 512 << 20
	if err := q.Flush(); err != nil {
		return err
	}
	if n := q.issued - q.done; n >= maxCommands || n >= 8 && q.weight >= maxWeight {
		return Ticket{q, q.done + n/2}.Wait("the host is far ahead of the device")
	}
	return nil
}

// Ration notes that q's newest commands are this share of a slice of work. It keeps q from holding
// more than two slices, behind which other goroutines would wait. It may give up Mu.
func (q *Queue) Ration(share float64) error {
	if q.backlog += share; q.backlog < 1 {
		return nil
	}
	earlier := q.mark
	q.mark, q.backlog = q.Last(), 0
	return earlier.Wait("long work is queued a slice at a time")
}

// Finish waits for all that q has been asked to do. It gives up Mu meanwhile.
func (q *Queue) Finish(why string) error {
	var room [8]Ticket
	for _, t := range append(append(room[:0], q.after...), q.Last()) {
		if err := t.Wait(why); err != nil {
			return err
		}
	}
	return nil
}
