// Package difftest writes random marked loops, and compares nugo's results with plain Go's.
//
// A loop is free of races by construction: an iteration writes only elements that it owns, reductions and histograms.
// It keeps away from all that nugo may round differently, and from the orders of evaluation that Go leaves open.
// Package trial supplies each loop with sizes and data, and testdata/harness.go runs it and prints the results.
package difftest

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
)

// A Loop is a Go file for the harness. Every name that it declares begins with Name.
type Loop struct {
	Name   string
	Source string
}

// refusable marks a file that asks for something which nugo may refuse.
const refusable = "// may be refused"

// MayBeRefused reports whether an error in translation is no failure.
func (l Loop) MayBeRefused() bool { return strings.Contains(l.Source, refusable) }

// A shape writes the body of a loop's function.
type shape func(*generator)

var (
	// loopShapes write one marked loop, whose data comes from the harness's functions alone. Each stands here as often as it should be drawn.
	loopShapes = []shape{(*generator).elementwise, (*generator).elementwise, (*generator).elementwise,
		(*generator).general, (*generator).general, (*generator).general, (*generator).reducing, (*generator).reducing,
		(*generator).stencil, (*generator).product, (*generator).rows, (*generator).rows, (*generator).crossed, (*generator).ragged, (*generator).sweeps,
		(*generator).aliased, (*generator).aliased, (*generator).guarded, (*generator).guarded}
	// programShapes write any Go, which only a real build can run.
	programShapes = map[string]shape{"sequence": (*generator).sequence, "arrays": (*generator).wrapped, "generic": (*generator).generic,
		"kernel": (*generator).kernel, "ordered": (*generator).ordered, "values": (*generator).values, "solver": (*generator).solver,
		"steps": (*generator).steps}
)

// Kinds returns the kinds of program.
func Kinds() []string { return slices.Sorted(maps.Keys(programShapes)) }

// Generate returns the loop of a seed. It can be tested with or without a build.
func Generate(seed uint64) Loop { return generate("loop", seed, loopShapes) }

// GenerateProgram returns the program of a seed, of one of the Kinds. It needs a build.
func GenerateProgram(kind string, seed uint64) Loop {
	return generate("program", seed, []shape{programShapes[kind]})
}

func generate(prefix string, seed uint64, shapes []shape) Loop {
	var err error
	// A draw can fail to compile, as when a constant index is out of range. Drawing again is simpler than preventing it.
	for attempt := range uint64(20) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, attempt)), name: fmt.Sprint(prefix, seed)}
		var source string
		if source, err = repair(g.file(seed, pick(g, shapes...))); err == nil {
			return Loop{g.name, source}
		}
	}
	panic(fmt.Sprintf("difftest: %s%d gives no valid Go: %v", prefix, seed, err))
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

	depth      int      // of the sizes that the trial draws, if not that of nest
	setup      []string // statements before the loop
	last       []string // more, which use the operands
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

// declarations returns the statements that make what has been written so far its data, and forgets them.
func (g *generator) declarations() string {
	lines := slices.Concat(g.setup, g.declareOperands(), g.last, []string{""})
	g.setup, g.operands, g.last = nil, nil, nil
	return strings.Join(lines, "\n")
}

func (g *generator) file(seed uint64, s shape) string {
	loop := g.aside(func() { s(g) })
	var b strings.Builder
	b.WriteString("package main\n\nimport (\n")
	code := strings.Join(append(g.functions, loop, strings.Join(g.setup, "")), "")
	for _, name := range importable {
		if strings.Contains(code, path.Base(name)+".") {
			fmt.Fprintf(&b, "%q\n", name)
		}
	}
	fmt.Fprintf(&b, ")\n\nfunc init() { loops[%q] = %[1]s }\n\n", g.name)
	fmt.Fprintf(&b, "func %s(t *trial) {\nn, m, p, k := t.Start(%d, %d)\n", g.name, seed, cmp.Or(g.depth, len(g.nest)))
	fmt.Fprintf(&b, "%s%s}\n\n%s", g.declarations(), loop, strings.Join(g.functions, "\n"))
	return b.String()
}
