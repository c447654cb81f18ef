package engine

// exchange comes before the first piece of a launch. If several devices share it, it starts to fetch what
// each needs from the others. Were that left to each piece, the copy would wait behind the kernel of the piece before.
func (r *run) exchange() (err error) {
	if !r.isShared() {
		return nil
	}
	r.startSample()
	for k := range r.ops {
		var written span // by earlier pieces, so not to be had yet
		for i := 0; err == nil && i < len(r.pieces); i++ {
			p, t := &r.pieces[i], &r.pieces[i].touches[k]
			needed := t.all()
			if t.dense {
				needed = t.read
			}
			if !needed.IsEmpty() && !needed.Overlaps(written) {
				err = r.fetch(&r.ops[k], p, needed)
			}
			written = written.Hull(t.write)
		}
	}
	return err
}

func (r *run) fetch(o *operand, p *piece, bytes span) error {
	addresses := bytes.Shift(addressOf(o.base))
	if o.resident() {
		return o.array.Lend(false).Fetch(p.device, addresses, r.Pos)
	}
	return r.clusterOf(o).region.Fetch(p.device, addresses, r.Pos)
}
