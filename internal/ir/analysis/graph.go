// Package analysis finds what is true of IR: where pointers lead, the ranges
// of integers, footprints, dependences, and what differs between iterations.
//
// Much of that depends on values that exist only at launch. Such an answer is a
// Node: an expression over intervals, which the host will evaluate.
package analysis

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A Node is an interval that the host can compute before a launch.
type Node struct {
	op    plan.Op
	args  []*Node
	param *ir.Param
	id    int
	// Static includes the node's value at every launch.
	Static plan.Interval
	// Sample is its value for inputs of a usual size, where anything that comes
	// from wide data is Any. It says whether a test at launch is worth trying.
	Sample plan.Interval
	// Dynamic says that it depends on inputs.
	Dynamic bool
}

const tameLimit = 1 << 50

// Tame reports whether n's bounds come from sizes and constants rather than from data.
func (n *Node) Tame() bool { return n.Sample.Within(plan.Interval{Lo: -tameLimit, Hi: tameLimit}) }

// A Graph holds the nodes of one function, each once.
type Graph struct {
	nodes    map[string]*Node
	literals map[[2]plan.Interval]*Node
	inputs   map[*ir.Var]*Node
	trips    int64
	first    *ir.Var
	f        *ir.Func
	reads    func() map[*ir.Var]int // of f
	// Units is the device's compute units.
	Units *Node
}

var usual = plan.Interval{Lo: 1, Hi: 2048}

// NewGraph returns a graph with the inputs of f.
func NewGraph(f *ir.Func) *Graph {
	g := &Graph{nodes: map[string]*Node{}, literals: map[[2]plan.Interval]*Node{}, inputs: map[*ir.Var]*Node{}, trips: f.Trips, first: f.First}
	g.f, g.reads = f, sync.OnceValue(func() map[*ir.Var]int { return ir.Reads(f.Body) })
	if g.trips == 0 {
		g.trips = plan.MaxIterations
	}
	input := func(op plan.Op, static, sample plan.Interval) *Node {
		n := &Node{op: op, id: g.nextID(), Static: static, Sample: sample.Meet(static), Dynamic: true}
		g.nodes[fmt.Sprint("input", n.id)] = n
		return n
	}
	g.Units = input(plan.OpUnits, plan.Interval{Lo: 1, Hi: 1 << 20}, usual)
	if f.First != nil {
		g.inputs[f.First] = input(plan.OpFirst, plan.Interval{Hi: g.trips - 1}, plan.Point(0))
		g.inputs[f.Count] = input(plan.OpCount, plan.Interval{Lo: 1, Hi: g.trips}, usual)
	}
	for _, p := range f.Params {
		k := p.Var.Type.Kind
		if k.IsFloat() {
			continue
		}
		static, sample := limits(k), usual
		if k == ir.Bool {
			sample = static
		} else if p.Part != plan.Value {
			static = plan.Interval{Hi: 1 << 48}
		}
		g.inputs[p.Var] = input(plan.OpParam, static, sample)
		g.inputs[p.Var].param = p
	}
	return g
}

func limits(k ir.Kind) plan.Interval {
	lo, hi := k.Limits()
	return plan.Interval{Lo: lo, Hi: hi}
}

// Word returns an input variable that will have n's value, which must be a single number.
func (g *Graph) Word(name string, n *Node) *ir.Expr {
	if !n.Dynamic && n.Static.IsPoint() {
		return ir.Long(n.Static.Lo)
	}
	v := ir.NewInput(name, ir.I64)
	g.inputs[v] = n
	return v.Ref()
}

// Input returns the node of an input variable, or nil.
func (g *Graph) Input(v *ir.Var) *Node { return g.inputs[v] }

func (g *Graph) nextID() int { return len(g.nodes) + len(g.literals) }

func (g *Graph) literal(r, sample plan.Interval) *Node {
	key := [2]plan.Interval{r, sample}
	if g.literals[key] == nil {
		g.literals[key] = &Node{op: plan.OpRange, id: g.nextID(), Static: r, Sample: sample}
	}
	return g.literals[key]
}

// Span returns the interval from lo to hi.
func (g *Graph) Span(lo, hi int64) *Node {
	r := plan.Interval{Lo: lo, Hi: hi}.Meet(plan.Any)
	return g.literal(r, r)
}

// Const returns a number.
func (g *Graph) Const(v int64) *Node { return g.Span(v, v) }

// Any returns the interval of all numbers.
func (g *Graph) Any() *Node { return g.Span(math.MinInt64, math.MaxInt64) }

// None returns the empty interval.
func (g *Graph) None() *Node { return g.Span(1, 0) }

// data returns the range of a value of kind k about which nothing is known.
func (g *Graph) data(k ir.Kind) *Node {
	if k.Size() == 1 {
		return g.literal(limits(k), limits(k))
	}
	return g.literal(limits(k), plan.Any)
}

func (n *Node) is(v int64) bool { return !n.Dynamic && n.Static == plan.Point(v) }

func (n *Node) isNone() bool { return n.Static.IsEmpty() }

// Op returns a op b.
func (g *Graph) Op(op plan.Op, a, b *Node) *Node {
	static, sample := op.Apply(a.Static, b.Static), op.Apply(a.Sample, b.Sample)
	switch op {
	case plan.OpFit:
		if a.Static.Within(b.Static) {
			return a
		} else if !a.Sample.Within(b.Static) {
			sample = b.Sample
		}
	case plan.OpLow, plan.OpHigh:
		if a.Dynamic { // a launch may see any part of a's static range
			static, sample = a.Static, a.Sample
		}
	}
	switch {
	case !a.Dynamic && !b.Dynamic, static.IsEmpty(), op == plan.OpLE && static.IsPoint():
		return g.literal(static, sample)
	case (op == plan.OpAdd || op == plan.OpSub) && b.is(0), (op == plan.OpMul || op == plan.OpDiv) && b.is(1),
		op == plan.OpHull && b.isNone(), op == plan.OpMeet && !b.Dynamic && a.Static.Within(b.Static),
		op == plan.OpMin && a.Static.Hi <= b.Static.Lo, op == plan.OpMax && a.Static.Lo >= b.Static.Hi,
		a == b && (op == plan.OpHull || op == plan.OpMeet || op == plan.OpMin || op == plan.OpMax):
		return a
	case op == plan.OpAdd && a.is(0), op == plan.OpMul && a.is(1), op == plan.OpHull && a.isNone(),
		op == plan.OpMeet && !a.Dynamic && b.Static.Within(a.Static), op == plan.OpWhen && !a.Dynamic,
		op == plan.OpMin && b.Static.Hi <= a.Static.Lo, op == plan.OpMax && b.Static.Lo >= a.Static.Hi:
		return b
	}
	if op == plan.OpLow || op == plan.OpHigh {
		return g.node(op, static, sample, a)
	}
	return g.node(op, static, sample, a, b)
}

func (g *Graph) node(op plan.Op, static, sample plan.Interval, args ...*Node) *Node {
	key := []byte{byte(op)}
	for _, a := range args {
		key = append(key, byte(a.id), byte(a.id>>8), byte(a.id>>16), byte(a.id>>24))
	}
	n := g.nodes[string(key)]
	if n == nil {
		n = &Node{op: op, args: args, id: g.nextID(), Static: static, Sample: sample, Dynamic: true}
		g.nodes[string(key)] = n
	}
	return n
}

// Add returns a + b.
func (g *Graph) Add(a, b *Node) *Node { return g.Op(plan.OpAdd, a, b) }

// Sub returns a - b.
func (g *Graph) Sub(a, b *Node) *Node { return g.Op(plan.OpSub, a, b) }

// Mul returns a * b.
func (g *Graph) Mul(a, b *Node) *Node { return g.Op(plan.OpMul, a, b) }

// Div returns a / b.
func (g *Graph) Div(a, b *Node) *Node { return g.Op(plan.OpDiv, a, b) }

// Ceil returns a / b rounded up, for positive b.
func (g *Graph) Ceil(a, b *Node) *Node { return g.Div(g.Add(a, g.Sub(b, g.Const(1))), b) }

// Min returns the lesser of a and b; of two conditions, their conjunction.
func (g *Graph) Min(a, b *Node) *Node { return g.Op(plan.OpMin, a, b) }

// Max returns the greater of a and b; of two conditions, their disjunction.
func (g *Graph) Max(a, b *Node) *Node { return g.Op(plan.OpMax, a, b) }

// LE returns the condition a <= b.
func (g *Graph) LE(a, b *Node) *Node { return g.Op(plan.OpLE, a, b) }

// Not returns the opposite of a condition.
func (g *Graph) Not(a *Node) *Node { return g.Sub(g.Const(1), a) }

// High returns the greatest value of a.
func (g *Graph) High(a *Node) *Node { return g.Op(plan.OpHigh, a, a) }

// Within returns the condition that a lies from lo to hi.
func (g *Graph) Within(a *Node, lo, hi int64) *Node {
	return g.Min(g.LE(g.Const(lo), a), g.LE(a, g.Const(hi)))
}

func (g *Graph) equal(a, b *Node) *Node      { return g.Min(g.LE(a, b), g.LE(b, a)) }
func (g *Graph) meet(a, b *Node) *Node       { return g.Op(plan.OpMeet, a, b) }
func (g *Graph) hull(a, b *Node) *Node       { return g.Op(plan.OpHull, a, b) }
func (g *Graph) between(a, b *Node) *Node    { return g.Op(plan.OpBetween, a, b) }
func (g *Graph) when(cond, a *Node) *Node    { return g.Op(plan.OpWhen, cond, a) }
func (g *Graph) plus(a *Node, c int64) *Node { return g.Add(a, g.Const(c)) }

// solve returns the condition that some s1*x1 + s2*x2 + ... lies in t, for arguments t, s1, x1, ...
func (g *Graph) solve(args []*Node) *Node {
	if len(args) > plan.MaxSolveArgs {
		return g.Span(0, 1)
	}
	static := make([]plan.Interval, len(args))
	for i, a := range args {
		static[i] = a.Static
	}
	r := plan.Solve(static)
	if r.Hi == 0 || !slices.ContainsFunc(args, func(a *Node) bool { return a.Dynamic }) {
		return g.literal(r, r)
	}
	maybe := plan.Interval{Hi: 1}
	return g.node(plan.OpSolve, maybe, maybe, args...)
}

// A Compiler writes the nodes that it is asked for into a program.
type Compiler struct {
	Program plan.Program
	// Param returns the index of a param in the plan.
	Param func(*ir.Param) int
	done  map[*Node]plan.Node
}

// Node returns the number of n in the program. A nil n is absent.
func (c *Compiler) Node(n *Node) plan.Node {
	if n == nil || n.isNone() {
		return 0
	}
	if at, ok := c.done[n]; ok {
		return at
	}
	in := plan.Instr{Op: n.op}
	switch n.op {
	case plan.OpRange:
		in.Args = []int64{n.Static.Lo, n.Static.Hi}
	case plan.OpParam:
		in.Args = []int64{int64(c.Param(n.param))}
	}
	for _, a := range n.args {
		in.Args = append(in.Args, int64(c.Node(a)))
	}
	if c.done == nil {
		c.done = map[*Node]plan.Node{}
	}
	c.Program = append(c.Program, in)
	c.done[n] = plan.Node(len(c.Program))
	return c.done[n]
}

// Nodes is Node for a list.
func (c *Compiler) Nodes(list []*Node) (out []plan.Node) {
	for _, n := range list {
		out = append(out, c.Node(n))
	}
	return out
}
