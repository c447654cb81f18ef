package ir

// The constructors in this file fold constants and apply the identities that
// hold for every value, so no printer ever sees an operation on constants alone.

// With returns e's operation applied to other arguments, which may have other lanes.
func (e *Expr) With(args ...*Expr) *Expr {
	switch e.Op {
	case Neg, Not, PopCount, LeadingZeros, AnyLane, AllLanes:
		return Unary(e.Op, args[0])
	case Convert, Exact, Bitcast:
		return Cast(e.Op, e.Type.Kind, args[0])
	case Select:
		return Choose(args[0], args[1], args[2])
	case Call:
		return Math(e.Name, args...)
	case Splat:
		return Spread(args[0], e.Type.Lanes)
	case Ramp:
		return Stairs(args[0], args[1], e.Type.Lanes)
	case Lane:
		return Extract(args[0], int(e.Bits))
	}
	return Binary(e.Op, args[0], args[1])
}

// Binary returns a op b. A scalar beside a vector is spread over its lanes.
func Binary(op Op, a, b *Expr) *Expr {
	lanes := max(a.Type.Lanes, b.Type.Lanes)
	a, b = Spread(a, lanes), Spread(b, lanes)
	switch {
	case a.Op == Const && b.Op == Const:
		return foldBinary(op, a, b)
	case a.Op == Splat && b.Op == Splat:
		return Spread(Binary(op, a.Args[0], b.Args[0]), lanes)
	}
	t := a.Type
	if !t.IsFloat() {
		if _, ok := a.Int(); ok && commutes(op) {
			a, b = b, a
		}
		if r := identity(op, a, b); r != nil {
			return r
		}
	} else if op.IsCompare() {
		if x, y := narrowed(a), narrowed(b); x != nil && y != nil {
			return Binary(op, x, y)
		}
	}
	if op.IsCompare() {
		t = t.With(Bool)
	}
	return &Expr{Op: op, Type: t, Args: []*Expr{a, b}}
}

func commutes(op Op) bool {
	switch op {
	case Add, Mul, And, Or, Xor, Min, Max, Eq, Ne:
		return true
	}
	return false
}

// identity simplifies an operation on bools or integers, or returns nil.
func identity(op Op, a, b *Expr) *Expr {
	t := a.Type
	c, constant := b.Int()
	if !constant {
		if !Same(a, b) {
			return nil
		}
		switch op {
		case And, Or, Min, Max:
			return a
		case Sub, Xor:
			return Number(t, 0)
		case Eq, Le:
			return Number(t.With(Bool), 1)
		case Ne, Lt:
			return Number(t.With(Bool), 0)
		}
		return nil
	}
	ones := t.Kind == Bool && c == 1 || b.Is(int64(Int(t.Kind, -1).Bits))
	switch {
	case c == 0 && (op == Add || op == Sub || op == Or || op == Xor || op == Shl || op == Shr),
		c == 1 && (op == Mul || op == Div), ones && op == And:
		return a
	case c == 0 && (op == Mul || op == And || op == Div || op == Rem), ones && op == Or:
		return b
	case c == -1 && t.IsSigned() && op == Div:
		return Unary(Neg, a)
	case op == Rem && (c == 1 || c == -1 && t.IsSigned()):
		return Number(t, 0)
	case (op == Shl || op == Shr) && uint64(c) >= uint64(t.Bits()):
		return Number(t, 0)
	case op == Sub:
		return Binary(Add, a, Number(t, -c))
	case (op == Add || op == Mul) && a.Op == op:
		if _, ok := a.Args[1].Int(); ok {
			return Binary(op, a.Args[0], Binary(op, a.Args[1], b))
		}
	}
	return nil
}

// Plus returns the sum of its arguments.
func Plus(a *Expr, more ...*Expr) *Expr {
	for _, b := range more {
		a = Binary(Add, a, b)
	}
	return a
}

// Minus returns a - b.
func Minus(a, b *Expr) *Expr { return Binary(Sub, a, b) }

// Times returns a * b.
func Times(a, b *Expr) *Expr { return Binary(Mul, a, b) }

// Both returns the conjunction of its arguments.
func Both(conds ...*Expr) *Expr {
	r := Truth(true)
	for _, c := range conds {
		r = Binary(And, r, c)
	}
	return r
}

// Negate returns the opposite of a condition.
func Negate(a *Expr) *Expr { return Unary(Not, a) }

// Unary returns op a.
func Unary(op Op, a *Expr) *Expr {
	t := a.Type
	switch {
	case op == AnyLane || op == AllLanes:
		if t.Lanes == 0 {
			return a
		} else if a.Op == Splat {
			return a.Args[0]
		}
		t.Lanes = 0
	case a.Op == Const:
		return foldUnary(op, a)
	case a.Op == Splat:
		return Spread(Unary(op, a.Args[0]), t.Lanes)
	case a.Op == op && (op == Neg || op == Not):
		return a.Args[0]
	case op == Not && (a.Op == Eq || a.Op == Ne):
		return Binary(Eq+Ne-a.Op, a.Args[0], a.Args[1])
	case op == Not && a.Op.IsCompare() && !a.Args[0].Type.IsFloat():
		return Binary(Lt+Le-a.Op, a.Args[1], a.Args[0])
	}
	return &Expr{Op: op, Type: t, Args: []*Expr{a}}
}

// To returns a converted to kind k.
func To(k Kind, a *Expr) *Expr { return Cast(Convert, k, a) }

// Cast returns a Convert, Exact or Bitcast of a to kind k.
func Cast(op Op, k Kind, a *Expr) *Expr {
	from := a.Type.Kind
	switch {
	case from == k:
		return a
	case a.Op == Const:
		return foldCast(op, k, a)
	case a.Op == Splat:
		return Spread(Cast(op, k, a.Args[0]), a.Type.Lanes)
	case op == Bitcast:
		if a.Op == Bitcast {
			return Cast(Bitcast, k, a.Args[0])
		}
	case a.Op == Exact && k.IsWide():
		return To(k, a.Args[0])
	case k.IsInt() && from.IsInt() && a.Op == Convert && a.Args[0].Type.IsInt():
		// The middle step matters only if it loses bits that the result has, or changes how they extend.
		inner := a.Args[0].Type.Kind
		if k.Size() <= from.Size() || inner.Size() < from.Size() && (from.IsSigned() || !inner.IsSigned()) {
			return To(k, a.Args[0])
		}
	case k == F32 && from == F64:
		if r := rounded(a); r != nil {
			return r
		}
	}
	return &Expr{Op: op, Type: a.Type.With(k), Args: []*Expr{a}}
}

// narrowed returns the float32 expression that has the same value as a float64 one, or nil.
func narrowed(a *Expr) *Expr {
	switch {
	case a.Type.Kind != F64:
	case a.Op == Convert && a.Args[0].Type.Kind == F32:
		return a.Args[0]
	case a.Op == Const && float64(float32(a.Float())) == a.Float():
		return Float(F32, a.Float())
	case a.Op == MathMin, a.Op == MathMax, a.Op == Call && exactCalls[a.Name]:
		return inFloat32(a)
	}
	return nil
}

// exactCalls give a float32 for float32 arguments, with no rounding.
var exactCalls = map[string]bool{"Abs": true, "Floor": true, "Ceil": true, "Trunc": true, "Round": true, "RoundToEven": true, "Copysign": true}

// rounded returns float32(a) without float64 arithmetic, or nil.
func rounded(a *Expr) *Expr {
	if a.Op == Call && a.Name != "FMA" { // FMA is exact, and would now round once where Go rounds twice
		return inFloat32(a)
	}
	return narrowed(a)
}

func inFloat32(a *Expr) *Expr {
	args := make([]*Expr, len(a.Args))
	for i, x := range a.Args {
		if args[i] = narrowed(x); args[i] == nil {
			return nil
		}
	}
	return a.With(args...)
}

// IsApproximate reports whether e is a call whose result may differ from Go's in the last bits.
func (e *Expr) IsApproximate() bool {
	return e.Op == Call && !exactCalls[e.Name] && e.Name != "Sqrt" && e.Name != "FMA"
}

// Choose returns a if cond holds, else b.
func Choose(cond, a, b *Expr) *Expr {
	lanes := max(cond.Type.Lanes, a.Type.Lanes, b.Type.Lanes)
	cond, a, b = Spread(cond, lanes), Spread(a, lanes), Spread(b, lanes)
	switch {
	case cond.Is(1) || Same(a, b):
		return a
	case cond.Is(0):
		return b
	case cond.Op == Not:
		return Choose(cond.Args[0], b, a)
	case a.Type.Kind == Bool:
		switch {
		case b.Is(0):
			return Binary(And, cond, a)
		case a.Is(1):
			return Binary(Or, cond, b)
		case a.Is(0):
			return Binary(And, Negate(cond), b)
		case b.Is(1):
			return Binary(Or, Negate(cond), a)
		}
	case a.Type.IsInt() && (cond.Op == Lt || cond.Op == Le):
		x, y := cond.Args[0], cond.Args[1]
		if Same(x, a) && Same(y, b) {
			return Binary(Min, a, b)
		} else if Same(x, b) && Same(y, a) {
			return Binary(Max, a, b)
		}
	}
	return &Expr{Op: Select, Type: a.Type, Args: []*Expr{cond, a, b}}
}

// Math returns a call of a function of package math.
func Math(name string, args ...*Expr) *Expr {
	lanes := 0
	for _, a := range args {
		lanes = max(lanes, a.Type.Lanes)
	}
	spread := make([]*Expr, len(args))
	for i, a := range args {
		spread[i] = Spread(a, lanes)
	}
	return &Expr{Op: Call, Type: spread[0].Type, Args: spread, Name: name}
}

// Spread returns a scalar in each of the lanes. It leaves a vector alone, and anything if lanes is zero.
func Spread(a *Expr, lanes int) *Expr {
	if lanes == 0 || a.Type.Lanes != 0 {
		return a
	}
	return &Expr{Op: Splat, Type: Type{a.Type.Kind, lanes}, Args: []*Expr{a}}
}

// Stairs returns a Ramp.
func Stairs(base, stride *Expr, lanes int) *Expr {
	if stride.Is(0) {
		return Spread(base, lanes)
	}
	return &Expr{Op: Ramp, Type: Type{base.Type.Kind, lanes}, Args: []*Expr{base, stride}}
}

// Extract returns one lane of a vector. A scalar stands for every lane.
func Extract(a *Expr, lane int) *Expr {
	switch {
	case a.Type.Lanes == 0:
		return a
	case a.Op == Splat:
		return a.Args[0]
	case a.Op == Ramp:
		return Plus(a.Args[0], Times(a.Args[1], Int(a.Type.Kind, int64(lane))))
	}
	return &Expr{Op: Lane, Type: Scalar(a.Type.Kind), Args: []*Expr{a}, Bits: uint64(lane)}
}

// Word returns a scalar as the runtime encodes it in 64 bits.
func Word(a *Expr) *Expr {
	if a.Type.IsFloat() {
		a = Cast(Bitcast, a.Type.Unsigned(), a)
	}
	return To(U64, a)
}

// FromWord undoes Word.
func FromWord(k Kind, w *Expr) *Expr {
	switch {
	case k == Bool:
		return Binary(Ne, To(U8, w), Int(U8, 0))
	case k.IsFloat():
		return Cast(Bitcast, k, To(k.Unsigned(), w))
	}
	return To(k, w)
}
