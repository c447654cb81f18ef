package lower

import (
	"math"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A record holds a work-item's share of every reduction: first a word for each
// target, then for each reduction that selects, the winning iteration of the
// nest and of its outermost loop. The second orders records from variants whose grids differ.
// A complex product has one such word, which is 1 if it has no factor yet: 1+0i is no identity, since 0*Inf is NaN.

// extraWords returns how many words a reduction has besides those of its targets.
func extraWords(r *ir.Reduction) int {
	switch {
	case r.Selects():
		return 2
	case len(r.Targets) == 2:
		return 1
	}
	return 0
}

// RecordWords returns the size of f's records.
func RecordWords(f *ir.Func) (words int) {
	for _, r := range f.Reductions {
		words += len(r.Targets) + extraWords(r)
	}
	return words
}

// slots returns the words of a record that hold the parts of a reduction.
func slots(f *ir.Func, r *ir.Reduction) (words []int) {
	at, keys := 0, 0
	for _, other := range f.Reductions {
		keys += len(other.Targets)
	}
	for _, other := range f.Reductions[:slices.Index(f.Reductions, r)] {
		at, keys = at+len(other.Targets), keys+extraWords(other)
	}
	for i := range r.Targets {
		words = append(words, at+i)
	}
	for i := range extraWords(r) {
		words = append(words, keys+i)
	}
	return words
}

// Neutral returns the parts of a reduction to which nothing has been contributed.
func Neutral(r *ir.Reduction) (parts []*ir.Expr) {
	for _, t := range r.Targets {
		parts = append(parts, ir.Number(t.Var.Type, 0))
	}
	k := parts[0].Type.Kind
	if !r.Selects() {
		if parts[0] = ir.Identity(r.Op, k); len(parts) == 2 {
			parts = append(parts, ir.Long(1))
		}
		return parts
	}
	if parts[0] = ir.Identity(ir.Min, k); r.Greatest {
		parts[0] = ir.Identity(ir.Max, k)
	}
	if r.Op == ir.Lt { // an iteration that loses every tie
		return append(parts, ir.Long(int64(math.MaxInt64)))
	}
	return append(parts, ir.Long(-1))
}

// Combined returns the parts of a reduction after a contribution, which counts where mask holds.
// Those of a selection end in iteration numbers, most significant last.
func Combined(b *ir.Builder, r *ir.Reduction, have, add []*ir.Expr, mask *ir.Expr) []*ir.Expr {
	next := slices.Clone(add)
	switch {
	case r.Selects():
		ordered := func(greater bool, x, y *ir.Expr) *ir.Expr {
			if greater {
				return ir.Binary(ir.Lt, y, x)
			}
			return ir.Binary(ir.Lt, x, y)
		}
		wins := ir.Truth(r.Op == ir.Le)
		for i := len(r.Targets); i < len(add); i++ {
			wins = ir.Binary(ir.Or, ordered(r.Op == ir.Le, add[i], have[i]), ir.Both(ir.Binary(ir.Eq, add[i], have[i]), wins))
		}
		if !r.Last {
			wins = ir.Binary(ir.Or, ordered(r.Greatest, add[0], have[0]), ir.Both(ir.Binary(ir.Eq, add[0], have[0]), wins))
		}
		mask = b.Let("wins", ir.Both(mask, wins))
	case len(r.Targets) == 2:
		if len(add) > 2 {
			mask = b.Let("some", ir.Both(mask, ir.Binary(ir.Eq, add[2], ir.Long(0))))
		}
		first := b.Let("first", ir.Binary(ir.Ne, have[2], ir.Long(0)))
		re, im := ir.ComplexProduct(have[0], have[1], add[0], add[1])
		next = []*ir.Expr{ir.Choose(first, add[0], re), ir.Choose(first, add[1], im), ir.Long(0)}
	default:
		next[0] = ir.Binary(r.Op, have[0], add[0])
	}
	for i := range next {
		next[i] = b.Let(r.Targets[0].Name, ir.Choose(mask, next[i], have[i]))
	}
	return next
}

func refs(vars []*ir.Var) (list []*ir.Expr) {
	for _, v := range vars {
		list = append(list, v.Ref())
	}
	return list
}

// Accumulate adds a work-item's code to b, with an accumulator for each reduction
// and vector width, and returns the work-item's share of each reduction.
func Accumulate(b *ir.Builder, f *ir.Func, list []*ir.Stmt) [][]*ir.Expr {
	type key struct {
		r     *ir.Reduction
		lanes int
	}
	held, order := map[key][]*ir.Var{}, []key(nil)
	declare := func(k key) []*ir.Var {
		if held[k] == nil {
			for _, part := range Neutral(k.r) {
				held[k] = append(held[k], b.Decl(k.r.Targets[0].Name, ir.Spread(part, k.lanes)))
			}
			order = append(order, k)
		}
		return held[k]
	}
	contribute := func(b *ir.Builder, k key, add []*ir.Expr, mask *ir.Expr) {
		for i, part := range Combined(b, k.r, refs(held[k]), add, mask) {
			b.Assign(held[k][i], part)
		}
	}
	for _, r := range f.Reductions {
		declare(key{r: r})
	}
	list = ir.Rewrite(list, func(inner *ir.Builder, s *ir.Stmt) {
		if s.Do != ir.Reduce {
			inner.Add(s)
			return
		}
		k, mask := key{s.Reduction, s.Args[0].Type.Lanes}, s.Mask
		if mask == nil {
			mask = ir.Truth(true)
		}
		declare(k)
		add, contends := s.Map(func(e *ir.Expr) *ir.Expr { return inner.Let("e", e) }).Args, ir.Truth(true)
		if best := held[k][0].Ref(); k.r.Selects() && !k.r.Last && k.r.Greatest { // few do, and the test spares the rest
			contends = ir.Binary(ir.Le, best, add[0])
		} else if k.r.Selects() && !k.r.Last {
			contends = ir.Binary(ir.Le, add[0], best)
		}
		inner.If(ir.Unary(ir.AnyLane, contends), func() { contribute(inner, k, add, mask) })
	})
	b.Add(list...)
	for _, k := range order {
		for lane := range k.lanes {
			var add []*ir.Expr
			for _, v := range held[k] {
				add = append(add, b.Let("lane", ir.Extract(v.Ref(), lane)))
			}
			contribute(b, key{r: k.r}, add, ir.Truth(true))
		}
	}
	var shares [][]*ir.Expr
	for _, r := range f.Reductions {
		shares = append(shares, refs(held[key{r: r}]))
	}
	return shares
}

// WriteRecord stores shares as record number at. inner is the number of iterations in each of the outermost loop.
func WriteRecord(b *ir.Builder, f *ir.Func, records *ir.Mem, at *ir.Expr, shares [][]*ir.Expr, inner *ir.Expr) {
	for i, r := range f.Reductions {
		parts := shares[i]
		if r.Selects() {
			key := parts[len(parts)-1]
			parts = append(slices.Clip(parts), ir.Choose(ir.Binary(ir.Eq, key, Neutral(r)[len(parts)-1]), key, ir.Binary(ir.Div, key, inner)))
		}
		for k, word := range slots(f, r) {
			b.Store(records, ir.Times(ir.Plus(ir.Times(at, ir.Long(RecordWords(f))), ir.Long(word)), ir.Long(8)), ir.Word(parts[k]))
		}
	}
}

// Merge returns the code that folds a record into a state, which are its two buffers.
func Merge(f *ir.Func) *ir.Module {
	state, record := &ir.Mem{Name: "state", Space: ir.Global}, &ir.Mem{Name: "record", Space: ir.Global}
	var b ir.Builder
	for _, r := range f.Reductions {
		read := func(m *ir.Mem) (parts []*ir.Expr) {
			for k, word := range slots(f, r) {
				kind := ir.I64
				if k < len(r.Targets) {
					kind = r.Targets[k].Var.Type.Kind
				}
				parts = append(parts, b.Let(m.Name, ir.FromWord(kind, b.Load("word", ir.Scalar(ir.U64), m, ir.Long(8*word)))))
			}
			return parts
		}
		have, add := read(state), read(record)
		for k, part := range Combined(&b, r, have, add, ir.Truth(true)) {
			b.Store(state, ir.Long(8*slots(f, r)[k]), ir.Word(part))
		}
	}
	return &ir.Module{Buffers: []*ir.Mem{state, record}, Kernels: []ir.Kernel{{Name: "merge", Body: Finish(b.List)}}}
}
