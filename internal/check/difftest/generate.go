// Package difftest writes random marked loops, and compares nugo's results with plain Go's.
//
// A loop is free of races by construction: an iteration writes only elements that it owns, reductions and histograms.
// It keeps away from all that nugo may round differently, and from the orders of evaluation that Go leaves open.
// testdata/harness.go supplies each loop with sizes and data, and prints the results.
package difftest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A Loop is a Go file with one marked loop, for the harness. Every name that it declares begins with Name.
type Loop struct {
	Name   string
	Source string
}

// Generate returns the loop of a seed.
func Generate(seed uint64) Loop {
	var err error
	// A draw can fail to compile, as when a constant index is out of range. Drawing again is simpler than preventing it.
	for attempt := range uint64(20) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, attempt)), name: fmt.Sprint("loop", seed)}
		var source string
		if source, err = repair(g.file(seed)); err == nil {
			return Loop{g.name, source}
		}
	}
	panic(fmt.Sprintf("difftest: seed %d gives no valid Go: %v", seed, err))
}

// A generator holds the state of one loop while it is written.
type generator struct {
	*rand.Rand
	name  string
	names int

	// What this loop is made of.
	palette []scalar
	rich    bool // anything goes; otherwise only what should vectorise
	faulty  bool // some trials panic
	lazy    bool // r && e may skip an e that can panic, which nugo accepts only if nothing is updated in place

	setup      []string // statements before the loop
	functions  []string
	operands   []*operand
	reductions []func()

	nest []index // the parallel loops
	body *strings.Builder
	scope
}

// A scope is what the code being written can see. Blocks restore it when they end.
type scope struct {
	variables []variable
	indices   []index
	callable  []function
	labels    []string // of the enclosing inner loops
	pure      bool     // in a function that sees only its parameters, or must have no effects
}

// A variable is an expression without effects that can be read, and perhaps assigned.
type variable struct {
	text    string
	typ     scalar
	mutable bool
}

// An index is an int expression that is at least 0 and below limit, an expression of the trial's sizes.
type index struct{ text, limit string }

type function struct {
	name   string
	params []scalar
	result scalar
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// one reports true once in n draws.
func (g *generator) one(n int) bool { return g.IntN(n) == 0 }

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g.body, format+"\n", args...) }

func (g *generator) before(format string, args ...any) {
	g.setup = append(g.setup, fmt.Sprintf(format, args...))
}

// scoped runs f and forgets what it declared.
func (g *generator) scoped(f func()) {
	saved := g.scope
	f()
	g.scope = saved
}

// aside returns the lines that f writes.
func (g *generator) aside(f func()) string {
	saved := g.body
	defer func() { g.body = saved }()
	g.body = &strings.Builder{}
	g.scoped(f)
	return g.body.String()
}

func (g *generator) file(seed uint64) string {
	shape := pick(g, g.elementwise, g.elementwise, g.elementwise, g.general, g.general, g.general, g.general,
		g.reducing, g.reducing, g.stencil, g.product)
	loop := g.aside(shape)
	var b strings.Builder
	fmt.Fprintf(&b, "package main\n\nimport (\n\"math\"\n\"math/bits\"\n)\n\nfunc init() { loops[%q] = %[1]s }\n\n", g.name)
	fmt.Fprintf(&b, "func %s(t *trial) {\nn, m, p, k := t.start(%d, %d)\n", g.name, seed, len(g.nest))
	for _, line := range append(g.setup, g.declareOperands()...) {
		fmt.Fprintln(&b, line)
	}
	fmt.Fprintf(&b, "%s}\n\n%s", loop, strings.Join(g.functions, "\n"))
	return b.String()
}
