package main

import "reflect"

// The part of the harness that only programs need.

// What loops over interfaces, function values and graphs use.

// several returns n of some values: in half of the trials all the same, and in the risky ones with a zero among them.
func several[T any](t *trial, n int, from []T) []T {
	all, first := make([]T, n), t.IntN(len(from))
	for i := range all {
		all[i] = from[choose(t.Number%2 == 0, first, t.IntN(len(from)))]
	}
	if t.Risky() {
		clear(all[t.IntN(n):][:1])
	}
	return all
}

func adder[V number](k V) func(V) V { return func(x V) V { return x + k } }
func double[V number](x V) V        { return x + x }

func depth(n int) int {
	if n <= 0 {
		return 0
	}
	return depth(n-1)*3 + n
}

type node[V number] struct {
	V           V
	Items       []V
	Left, Right *node[V]
}

func (p *node[V]) total(levels int) V {
	if p == nil || levels == 0 {
		return 1
	}
	return p.Left.total(levels-1) + p.V - p.Right.total(levels-1)
}

func (p *node[V]) leftmost() *node[V] {
	for p.Left != nil {
		p = p.Left
	}
	return p
}

// nodes returns n nodes, whose children are others. In some trials two are one, two share their items, or one is nil.
func nodes[V number](t *trial, name string, n int) []*node[V] {
	all, below := make([]*node[V], n), []*node[V]{nil}
	for i := range n + 12 {
		p := &node[V]{value[V](t), make([]V, t.IntN(4)), below[t.IntN(len(below))], below[t.IntN(len(below))]}
		for c := range p.Items {
			p.Items[c] = value[V](t)
		}
		t.Show(name, &p.V)
		if t.Show(name+" items", &p.Items); i < 12 {
			below = append(below, p)
		} else {
			all[i-12] = p
		}
	}
	if a, b := t.IntN(n+1), t.IntN(n+1); a < n && b < n {
		switch t.Number {
		case 1:
			all[a] = nil
		case 2, 3:
			all[a] = all[b]
		case 5:
			all[a].Items = all[b].Items
		case 6:
			all[a].Left = choose(a == b, nil, all[b])
		}
	}
	return all
}

type member[V number] struct {
	V, W  V
	Next  *member[V]
	Peers []*member[V]
}

// ring returns n members that lead to one another. In some trials two are one, or a link is nil.
func ring[V number](t *trial, name string, n int) []*member[V] {
	all, block := make([]*member[V], n), make([]member[V], n)
	for i := range all {
		all[i] = choose(t.Number%2 == 0, &block[i], new(member[V]))
	}
	for _, p := range all {
		*p = member[V]{value[V](t), value[V](t), all[t.IntN(n)], []*member[V]{all[t.IntN(n)], all[0]}}
		t.Show(name, &p.W)
	}
	if n > 0 && t.Number == 1 {
		all[t.IntN(n)].Next = nil
	} else if n > 0 && t.Number == 5 {
		all[t.IntN(n)] = all[0]
	}
	return all
}

type extent[V number] struct {
	Lo, Hi V
	Count  int
}

func (e extent[V]) with(x V) extent[V] { return extent[V]{min(e.Lo, x), max(e.Hi, x), e.Count + 1} }

// mapping returns a map, nil in one trial, and n+1 keys of which it has about half.
func mapping[K comparable, V number](t *trial, n int) (table map[K]V, keys []K) {
	table = map[K]V{}
	for range n + 1 {
		key, ok := any(t.Letters(t.IntN(5))).(K)
		if !ok {
			key = value[K](t)
		}
		if keys = append(keys, key); t.IntN(2) == 0 {
			table[key] = value[V](t)
		}
	}
	return choose(t.Number == 4, nil, table), keys
}

// What sequences of loops use on the host.

type grid[V number] struct{ s, other []V }

func (g *grid[V]) sum() V { return g.s[0] + last(g.other) }
func (g *grid[V]) swap()  { g.s, g.other = g.other, g.s }

func last[V number](s []V) V       { return s[len(s)-1] }
func setLast[V number](s []V, v V) { s[len(s)-1] = v }

type (
	visitor[V number] interface{ visit([]V) V }
	reader[V number]  struct{}
	writer[V number]  struct{ also []V }
)

func (reader[V]) visit(s []V) V    { return s[0] }
func (w *writer[V]) visit(s []V) V { s[0]++; w.also[1]++; return 1 }

var globals = map[reflect.Type]any{}

// global returns a variable that outlives every function.
func global[V number]() *grid[V] {
	if globals[reflect.TypeFor[V]()] == nil {
		globals[reflect.TypeFor[V]()] = new(grid[V])
	}
	return globals[reflect.TypeFor[V]()].(*grid[V])
}

func pickOne[T any](t *trial, a, b T) T { return choose(t.IntN(2) == 0, a, b) }
