package engine

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/plan"
)

// A printed is one execution of a println statement.
type printed struct {
	iteration int64
	statement int // negative for the note that the log was full
	args      []uint64
}

// startOutcome leaves alone what earlier slices of the launch have gathered.
func (r *run) startOutcome() {
	if r.first > 0 {
		return
	}
	r.state = resize(r.state, max(r.Record, len(r.initial)))
	clear(r.state[copy(r.state, r.initial):])
	r.fault, r.prints, r.magnitudes = nil, nil, nil
}

// collect takes in what a finished piece reports. Pieces come in order, so the first fault is the loop's.
func (r *run) collect(p *piece) {
	if r.fault != nil {
		return
	}
	if p.fault.IsOpen() {
		if f, ok := plan.DecodeFault((*[plan.FaultWords]uint64)(p.fault.Words())); ok {
			r.fault = new(f)
		}
	}
	if p.records.IsOpen() {
		r.merge(p.records.Words())
	}
	if p.log.IsOpen() {
		r.readLog(p.log.Words())
	}
}

func (r *run) merge(records []uint64) {
	for ; r.fault == nil && len(records) > 0; records = records[r.Record:] {
		r.code.Merge(r.state, records[:r.Record])
		if r.isolated {
			r.noteMagnitudes(records)
		}
	}
}

func (r *run) readLog(log []uint64) {
	from := len(r.prints)
	for words := log[1:]; len(words) >= 2 && words[0] != 0; {
		statement, n := int(words[0]-1), 2
		for _, arg := range r.Prints[statement].Args {
			if strings.HasPrefix(arg.Type, "complex") {
				n += 2
			} else if arg.Type != "" {
				n++
			}
		}
		r.prints = append(r.prints, printed{int64(words[1]), statement, slices.Clone(words[2:n])})
		words = words[n:]
	}
	r.orderPrints(from)
	if log[0]>>32 != 0 {
		r.prints = append(r.prints, printed{statement: -1})
	}
}

// orderPrints sorts one piece's prints, and drops those that Go would not have reached.
func (r *run) orderPrints(from int) {
	slices.SortStableFunc(r.prints[from:], func(a, b printed) int { return cmp.Compare(a.iteration, b.iteration) })
	for n := len(r.prints); r.fault != nil && n > from && r.prints[n-1].iteration > r.fault.Iteration; n-- {
		r.prints = r.prints[:n-1]
	}
}

// deliver prints, and stores the results in the caller's variables.
func (r *run) deliver(roots []Root) {
	for _, p := range r.prints {
		r.println(p)
	}
	for i := range r.results {
		s := &r.results[i]
		if at := s.find(roots); at != nil && r.fault == nil && r.state[i] != r.initial[i] {
			s.store(at, r.state[i])
		}
	}
	for k := range r.ops {
		if o := &r.ops[k]; o.copied && o.mayWrite {
			copy(bytesAt(o.find(roots), o.homeSize), bytesAt(o.home, o.homeSize))
		}
	}
}

// println uses the builtin, whose formats are its own.
func (r *run) println(p printed) {
	if p.statement < 0 {
		println("nugo: the", r.what(), "printed more than its log holds; some lines are missing")
		return
	}
	next := func() (w uint64) {
		w, p.args = p.args[0], p.args[1:]
		return w
	}
	for i, arg := range r.Prints[p.statement].Args {
		if i > 0 {
			print(" ")
		}
		switch arg.Type {
		case "":
			print(arg.Text)
		case "bool":
			print(next() != 0)
		case "float32":
			print(math.Float32frombits(uint32(next())))
		case "float64":
			print(math.Float64frombits(next()))
		case "complex64":
			print(complex(math.Float32frombits(uint32(next())), math.Float32frombits(uint32(next()))))
		case "complex128":
			print(complex(math.Float64frombits(next()), math.Float64frombits(next())))
		case "int8", "int16", "int32", "int64":
			print(int64(next()))
		default:
			print(next())
		}
	}
	println()
}

// A runtimeError is what Go would have panicked with.
type runtimeError string

func (e runtimeError) Error() string { return string(e) }

// RuntimeError implements runtime.Error.
func (runtimeError) RuntimeError() {}

// raise panics as the loop would have.
func (in *instance) raise(f *plan.Fault) {
	err := runtimeError(in.Checks[f.Check].Message(f.X, f.Y))
	if in.code.Raise != nil {
		in.code.Raise(f.Check, err)
	}
	panic(err)
}
