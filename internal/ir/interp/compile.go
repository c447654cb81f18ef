// Package interp runs IR, at any stage from lifted to finished, as the oracle for the passes.
//
// It is stricter than any device. It is an error to access memory outside its
// region or at a bad alignment, to read what has not been written, to race with
// another work-item, and to reach a barrier that the rest of the group does not.
//
// A value is a word, as in a [plan.Param]: an integer extended by its sign, 0 or 1 for a bool, or a float's bits.
package interp

import (
	"math"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A Program is a list of statements as instructions over registers, so that a
// work-item can wait at a barrier with no more state than those and its place.
type Program struct {
	code   []instruction
	frame  []uint64 // the registers at the start: constants, and zeros
	inputs []input
	mems   []*ir.Mem
	// written says, for each of mems, whether a statement names it and writes.
	written []bool
	// tagged says that some access finds its memory by a tag.
	tagged, barriers bool
}

type input struct {
	v  *ir.Var
	at register
}

// A register is an index in a frame. A vector's lanes follow it.
type register = int32

const none register = -1

type instruction struct {
	action   action
	op       ir.Op
	kind     ir.Kind // of the result
	from     ir.Kind // of the first operand
	lanes    int32   // at least 1
	to       register
	a, b, c  register
	target   int32 // of a jump; for an access, an index in mems, or -1
	function *function
	stmt     *ir.Stmt
	args     []register // of stmt
}

type action uint8

const (
	doMove action = iota
	doBinary
	doOther // any other expression
	doJump
	doUnless // jump if a is false
	doBelow  // jump unless a < b
	doNext   // add b to a, and jump
	doClaim  // start a turn, since another work-item might have run what follows
	doStmt   // stmt, with its mask in b and its tag in c
	doBarrier
)

type compiler struct {
	*Program
	vars      map[*ir.Var]register
	constants map[uint64]register
	exits     map[*ir.Label][]int
	memIndex  map[*ir.Mem]int32
}

// Compile prepares a list for any number of runs. Variables that it does not declare are its inputs.
func Compile(list []*ir.Stmt) *Program {
	c := compiler{&Program{}, map[*ir.Var]register{}, map[uint64]register{}, map[*ir.Label][]int{}, map[*ir.Mem]int32{}}
	c.list(list)
	return c.Program
}

// Inputs returns the variables that a run must be given.
func (p *Program) Inputs() (vars []*ir.Var) {
	for _, in := range p.inputs {
		vars = append(vars, in.v)
	}
	return vars
}

func width(t ir.Type) int32 { return int32(max(t.Lanes, 1)) }

func (c *compiler) fresh(t ir.Type) register {
	at := register(len(c.frame))
	c.frame = append(c.frame, make([]uint64, width(t))...)
	return at
}

func (c *compiler) declare(v *ir.Var) register {
	c.vars[v] = c.fresh(v.Type)
	return c.vars[v]
}

func (c *compiler) variable(v *ir.Var) register {
	at, ok := c.vars[v]
	if !ok {
		at = c.declare(v)
		c.inputs = append(c.inputs, input{v, at})
	}
	return at
}

// emit returns the instruction's place.
func (c *compiler) emit(in instruction) int {
	c.code = append(c.code, in)
	return len(c.code) - 1
}

// land makes jumps lead to the next instruction.
func (c *compiler) land(jumps ...int) {
	for _, at := range jumps {
		c.code[at].target = int32(len(c.code))
	}
}

// value returns a register that holds e.
func (c *compiler) value(e *ir.Expr) register {
	switch {
	case e == nil:
		return none
	case e.Op == ir.Ref:
		return c.variable(e.Var)
	case e.Op == ir.Const:
		word := e.Bits
		if e.Type.Kind == ir.F32 {
			word = uint64(math.Float32bits(float32(e.Float())))
		}
		at, ok := c.constants[word]
		if !ok {
			at = c.fresh(e.Type)
			c.constants[word], c.frame[at] = at, word
		}
		return at
	}
	return c.into(c.fresh(e.Type), e)
}

func (c *compiler) into(to register, e *ir.Expr) register {
	in := instruction{action: doOther, op: e.Op, kind: e.Type.Kind, lanes: width(e.Type), to: to, target: int32(e.Bits)}
	args := [3]register{}
	for i, a := range e.Args {
		args[i] = c.value(a)
	}
	if in.a, in.b, in.c = args[0], args[1], args[2]; len(e.Args) > 0 {
		in.from = e.Args[0].Type.Kind
	}
	switch {
	case e.Op == ir.Const || e.Op == ir.Ref:
		in.action, in.a = doMove, c.value(e)
	case e.Op == ir.Lane:
		in.action, in.a = doMove, in.a+register(e.Bits)
	case e.Op == ir.AnyLane || e.Op == ir.AllLanes:
		in.lanes = width(e.Args[0].Type)
	case e.Op == ir.Call:
		in.function = lookup(e.Name)
	case ir.Add <= e.Op && e.Op <= ir.Le:
		in.action = doBinary
	}
	c.emit(in)
	return to
}

func (c *compiler) list(list []*ir.Stmt) {
	for _, s := range list {
		c.stmt(s)
	}
}

func (c *compiler) stmt(s *ir.Stmt) {
	switch s.Do {
	case ir.Let, ir.Decl:
		c.vars[s.Var] = c.into(c.fresh(s.Var.Type), s.Args[0])
	case ir.Assign:
		c.into(c.variable(s.Var), s.Args[0])
	case ir.If:
		skip := c.emit(instruction{action: doUnless, a: c.value(s.Args[0])})
		if c.list(s.Body); len(s.Else) > 0 {
			end := c.emit(instruction{action: doJump})
			c.land(skip)
			c.list(s.Else)
			skip = end
		}
		c.land(skip)
	case ir.Block:
		c.list(s.Body)
		c.land(c.exits[s.Label]...)
		delete(c.exits, s.Label)
	case ir.Exit:
		c.exits[s.Label] = append(c.exits[s.Label], c.emit(instruction{action: doJump}))
	case ir.Loop:
		top := len(c.code)
		c.list(s.Body)
		c.emit(instruction{action: doJump, target: int32(top)})
	case ir.For:
		c.counted(s)
	case ir.Barrier:
		c.barriers = true
		c.emit(instruction{action: doBarrier, stmt: s})
	case ir.Prefetch:
	default:
		c.effect(s)
	}
}

func (c *compiler) counted(s *ir.Stmt) {
	counter, end := c.into(c.fresh(s.Var.Type), s.Args[0]), c.into(c.fresh(s.Var.Type), s.Args[1])
	c.vars[s.Var] = counter
	step := c.value(ir.Long(1))
	if s.Manner == ir.Claimed {
		c.into(counter, ir.Position(ir.GlobalID, 0))
		step = c.value(ir.Position(ir.GlobalSize, 0))
	}
	top := len(c.code)
	var done int
	if len(s.Args) > 2 {
		safe, limit := ir.NewVar("safe", ir.Scalar(ir.Bool)), ir.NewVar("end", s.Var.Type)
		c.vars[safe], c.vars[limit] = c.into(c.fresh(safe.Type), s.Args[2]), end
		top = len(c.code)
		below := &ir.Expr{Op: ir.Lt, Type: safe.Type, Args: []*ir.Expr{s.Var.Ref(), limit.Ref()}}
		done = c.emit(instruction{action: doUnless, a: c.value(&ir.Expr{Op: ir.Select, Type: safe.Type, Args: []*ir.Expr{safe.Ref(), below, s.Args[3]}})})
	} else {
		done = c.emit(instruction{action: doBelow, a: counter, b: end})
	}
	if s.Manner == ir.Claimed {
		c.emit(instruction{action: doClaim})
	}
	c.list(s.Body)
	c.emit(instruction{action: doNext, a: counter, b: step, target: int32(top)})
	c.land(done)
}

func (c *compiler) effect(s *ir.Stmt) {
	in := instruction{action: doStmt, stmt: s, op: s.Op, lanes: 1, to: none, target: -1, args: make([]register, len(s.Args))}
	for i, a := range s.Args {
		in.args[i] = c.value(a)
	}
	in.b, in.c = c.value(s.Mask), c.value(s.Tag)
	if s.IsAccess() {
		in.kind, in.lanes = s.Moved().Kind, width(s.Moved())
	}
	if s.Var != nil {
		in.to = c.declare(s.Var)
	}
	if c.tagged = c.tagged || s.Tag != nil; s.Mem != nil {
		index, ok := c.memIndex[s.Mem]
		if !ok {
			index = int32(len(c.mems))
			c.memIndex[s.Mem], c.mems, c.written = index, append(c.mems, s.Mem), append(c.written, false)
		}
		in.target, c.written[index] = index, c.written[index] || s.Writes()
	}
	c.emit(in)
}
