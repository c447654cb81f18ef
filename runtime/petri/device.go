package petri

import (
	"fmt"
	"time"
)

// This file is the device's side: it takes commands from the queues in order,
// and chooses by type between the bus (the paper's figures 2 and 3) and a kernel.

// A transfer is a copy on the bus.
type transfer struct {
	*command
	left    int64 // bytes not yet sent
	sending bool  // the header has gone
}

// An engine is what commands contend for. Its token is ready when it is free.
type engine struct {
	device uint16
	op     Op // Upload, Download or Launch
}

func (e engine) key() int64 { return int64(e.device)<<8 | int64(e.op) }

func (e engine) String() string { return fmt.Sprint(e.op, " engine of device ", e.device) }

func (t transfer) String() string {
	if t.sending && t.left == 0 {
		return t.command.String() + " (sent)"
	}
	return t.command.String()
}

func (g *GPU) addDevice() {
	n := g.net
	g.bus = NewPlace(n, "bus", func(t transfer) int64 { return t.Stream.Key() })
	g.running = NewPlace(n, "running", func(c *command) int64 { return c.Stream.Key() })
	g.engines = NewPlace(n, "engines", engine.key)
	g.engines.blank = func(key int64) any { return engine{uint16(key >> 8), Op(key)} }
	g.engines.describe = func(*Marking, int64, any) string { return "" }
	var contend []Arc
	if g.hw.Engines > 0 {
		contend = []Arc{g.engines.InOut()}
	}

	n.Add("gather", g.gather, g.bus.In(), g.finished.InOut(), g.passed.InOut())
	n.Add("finish", func(f *Firing) { g.finish(f, g.running.Take(f, f.Key())) },
		g.running.In(), g.finished.InOut(), g.passed.InOut())
	n.Add("send chunk", g.sendChunk, append([]Arc{g.bus.InOut()}, contend...)...)
	n.Add("start copy", g.startCopy, g.queued.In(), g.finished.Test(), g.passed.Test(), g.bus.Out())
	n.Add("start kernel", g.startKernel,
		append([]Arc{g.queued.In(), g.finished.Test(), g.passed.Test(), g.running.Out()}, contend...)...)
}

// next takes the stream's first command, if it is of the right type and its turn has come.
func (g *GPU) next(f *Firing, wantCopy bool) *command {
	c := g.queued.Take(f, f.Key())
	if c == nil || wantCopy != (c.Op == Upload || c.Op == Download) {
		f.Refuse("the stream's next command is of another type")
		return nil
	}
	if g.finished.Read(f, f.Key()).number != c.ticket.Number-1 {
		f.Refuse("broken order: the command before it on %v has not finished", c.Stream)
	}
	if c.Stream.ID >= 0 && g.passed.Read(f, int64(c.Stream.Device)).count < c.gate {
		f.guard("default stream", "broken order: stream 0 and the other streams wait for each other's earlier work")
	}
	for _, t := range c.after {
		if !g.isFinished(f, t) {
			f.guard("after", "broken order: it waits for command %d of %v", t.Number, t.Stream)
		}
	}
	return c
}

func (g *GPU) startCopy(f *Firing) {
	if c := g.next(f, true); c != nil {
		t := transfer{command: c, left: c.Bytes}
		if c.Bytes == 0 {
			for _, u := range c.Uses {
				t.left += u.Bytes
			}
		}
		g.bus.PutAfter(f, t, g.hw.Header)
	}
}

func (g *GPU) sendChunk(f *Firing) {
	t := g.bus.Take(f, f.Key())
	if t.command == nil || t.sending && t.left == 0 {
		f.Refuse("every chunk has been sent")
		return
	}
	chunk := t.left
	if g.hw.Chunk > 0 {
		chunk = min(chunk, g.hw.Chunk)
	}
	var d time.Duration
	if g.hw.Bandwidth > 0 {
		d = time.Duration(float64(chunk) / g.hw.Bandwidth * float64(time.Second))
	}
	g.occupy(f, engine{t.Stream.Device, t.Op}, d)
	g.bus.PutAfter(f, transfer{t.command, t.left - chunk, true}, d)
}

func (g *GPU) gather(f *Firing) {
	t := g.bus.Take(f, f.Key())
	if !t.sending || t.left > 0 {
		f.Refuse("chunks are still to come")
	}
	g.finish(f, t.command)
}

func (g *GPU) startKernel(f *Firing) {
	if c := g.next(f, false); c != nil {
		g.occupy(f, engine{c.Stream.Device, Launch}, c.Time)
		g.running.PutAfter(f, c, c.Time)
	}
}

func (g *GPU) occupy(f *Firing, e engine, d time.Duration) {
	switch {
	case g.hw.Engines == 1:
		e.op = Launch
	case g.hw.Engines == 2 && e.op == Download:
		e.op = Upload
	}
	if g.hw.Engines > 0 {
		g.engines.PutAfter(f, g.engines.Take(f, e.key()), d)
	}
}

func (g *GPU) finish(f *Firing, c *command) {
	if f.refused {
		return
	}
	p := g.finished.Take(f, f.Key())
	p.number++
	g.finished.Put(f, p)
	if c.Stream.ID >= 0 {
		q := g.passed.Take(f, int64(c.Stream.Device))
		q.count++
		g.passed.Put(f, q)
	}
}
