package plan

// Apart says why the launches of a CPU's variant cannot be held back, to run tile by tile with those of neighbouring loops. It is empty if they can.
func (p *Plan) Apart(v *Variant) string {
	switch {
	case p.Record > 0:
		return "the host needs its reductions"
	case v.Faults:
		return "checks remain"
	case v.Prints:
		return "it prints"
	case !p.Exact && !p.ExactOnCPU:
		return "its bits may depend on how it is cut"
	case len(v.Scratch) > 0 || len(v.Steps) > 1:
		return "it needs working memory"
	}
	for k := range p.Operands {
		if op := &p.Operands[k]; op.Table || op.Class > 0 || op.Kind == Array || op.Atomic.Size > 0 {
			return "it uses rows, pointers, atomics or a nu.Array"
		}
	}
	return ""
}
