package launch

import (
	"os"
	"reflect"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/engine"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

// A Scope keeps plain slices on the device from loop to loop, for one call of a function.
// The zero value is ready, and stays on the caller's stack.
//
// A function that starts with Enter and defers Leave shares its caller's slices, if the caller has said Open.
// A loop's panic may come late, from any of these methods, so code that does anything which would outlast it first calls Confirm.
// Before other code, generated code either calls Sync or says what that code touches. Those methods return s, to be chained.
type Scope struct {
	own  engine.Scope
	line *engine.Line // stands for own, if not nil

	claimed bool // the line is this call's to release
	joined  bool // the caller brings the slices back
	ahead   bool // and confirms the scope
}

func (s *Scope) held() *engine.Scope {
	switch {
	case s == nil:
		return nil
	case s.line != nil:
		return &s.line.Scope
	}
	return &s.own
}

func (s *Scope) close() {
	if s != nil && s.line != nil {
		s.line.Open = false
	}
}

// Sync brings every slice up to date on the host, and forgets the device's copies.
// It costs almost nothing when there are none.
func (s *Scope) Sync() {
	if s.line != nil || !s.own.IsEmpty() {
		s.sync()
	}
}

func (s *Scope) sync() {
	s.close()
	mustCopy(s.held().Sync("the host may use it next"))
}

func mustCopy(err error) {
	if err != nil {
		panic(&nu.Error{Op: "copying slices back", Err: err})
	}
}

// Synced is Sync, for use in an expression.
func (s *Scope) Synced() *Scope {
	s.Sync()
	return s
}

// Zero ends a chain in a condition: a comparison with it suits any boolean type.
func (s *Scope) Zero() int { return 0 }

// Then returns the result of a call, after a chain that had to wait for that call.
func Then[T any](result T, _ *Scope) T { return result }

// Enter starts a function.
func (s *Scope) Enter() {
	if engine.MayHaveLine() {
		s.enter()
	}
}

func (s *Scope) enter() {
	if s.line = engine.FindLine(); s.line != nil {
		s.joined, s.ahead, s.line.Open = s.line.Open, s.line.Open && s.line.Ahead, false
	}
}

// Leave ends a function.
func (s *Scope) Leave() {
	if s.line != nil || !s.own.IsEmpty() {
		s.leave()
	}
}

func (s *Scope) leave() {
	if s.joined {
		if s.close(); !s.ahead {
			s.Confirm()
		}
		s.line.Open, s.line.Ahead = true, s.ahead // for another call in the same statement
		return
	}
	if s.claimed {
		s.close()
		s.own, s.line.Scope = s.line.Scope, engine.Scope{}
		s.line.Release()
		s.line = nil
	}
	s.sync()
}

// Open says that the functions which the next statement calls start with Enter.
func (s *Scope) Open() *Scope {
	if s.line != nil || engine.WantsLine() {
		s.open(false)
	}
	return s
}

// Ahead is Open for a statement that needs no Confirm, neither before those calls nor after them.
func (s *Scope) Ahead() *Scope {
	if s.line != nil || engine.WantsLine() {
		s.open(true)
	}
	return s
}

func (s *Scope) open(ahead bool) {
	if !ahead {
		s.Confirm()
	}
	if s.line == nil {
		if s.line = engine.ClaimLine(); s.line == nil {
			s.Sync()
			return
		}
		s.line.Scope, s.own, s.claimed = s.own, engine.Scope{}, true
	}
	s.line.Open, s.line.Ahead, s.line.Result = true, ahead, nil
	clear(s.line.Arguments[:]) // a panic may have left some
}

// Confirm panics if a loop that has been launched does.
func (s *Scope) Confirm() *Scope {
	if held := s.held(); !held.IsEmpty() {
		mustWait(held.Confirm())
	}
	return s
}

// Reads says that the host is about to read whatever is at the ends of a path from root. The steps are:
//
//	.name  a field                  []   each element of a slice
//	*      what a pointer points to [:]  each element up to its capacity
//	[_]    each element of an array [#]  the element at the next of the indices
//	~      last: all that can be reached from there
//
// A path ends early at a nil pointer, or an index that is out of range.
func (s *Scope) Reads(root any, path string, indices ...any) *Scope {
	return s.touch(engine.Touch{Access: coherence.Read}, root, path, indices)
}

// Updates is Confirm, and Reads for memory that the host may also write.
func (s *Scope) Updates(root any, path string, indices ...any) *Scope {
	return s.Confirm().touch(engine.Touch{Access: coherence.Update}, root, path, indices)
}

// Sets is Updates for memory that the host is certain to overwrite.
func (s *Scope) Sets(root any, path string, indices ...any) *Scope {
	return s.Confirm().touch(engine.Touch{Access: coherence.Overwrite}, root, path, indices)
}

// Calls says that a method is about to be called on the value at the end of a path. Unless it is known to Joins, that is a Sync.
func (s *Scope) Calls(method string, root any, path string, indices ...any) *Scope {
	return s.touch(engine.Touch{Method: method}, root, path, indices)
}

func (s *Scope) touch(t engine.Touch, root any, path string, indices []any) *Scope {
	if held := s.held(); !held.IsEmpty() || t.Method != "" && s.line != nil && s.line.Open {
		synced, err := held.Touch(t, *(*any)(engine.Hide(unsafe.Pointer(&root))), path, *(*[]any)(engine.Hide(unsafe.Pointer(&indices))))
		if synced {
			s.close()
		}
		mustCopy(err)
	}
	return s
}

// Joins says that the method of this name which is declared on T starts with Enter.
func Joins[T any](method string) {
	engine.Joining.Store(engine.Method{Receiver: reflect.TypeFor[T](), Name: method}, true)
}

var stdout = os.Stdout

// Prints is Confirm, and says that the host is about to print. If it has redirected its output, another goroutine may be listening.
func (s *Scope) Prints() *Scope {
	if !s.Confirm().held().IsEmpty() && os.Stdout != stdout {
		s.sync()
	}
	return s
}

func addressesOf[E any](x []E) coherence.Span {
	lo := int64(uintptr(unsafe.Pointer(unsafe.SliceData(x))))
	return coherence.Span{Lo: lo, Hi: lo + int64(len(x))*int64(unsafe.Sizeof(x[0]))}
}

func (s *Scope) move(to, from coherence.Span) (done bool) {
	done, err := s.held().Move(to, from)
	mustCopy(err)
	return done
}

// Move is the built-in copy, for elements without pointers. It stays on the device if the slices are there.
func Move[D ~[]E, S ~[]E, E any](s *Scope, dst D, src S) {
	if n := min(len(dst), len(src)); s.held().IsEmpty() || !s.move(addressesOf(dst[:n]), addressesOf(src[:n])) {
		copy(dst, src)
	}
}

// Clear is the built-in clear, as Move is copy.
func Clear[S ~[]E, E any](s *Scope, x S) {
	if s.held().IsEmpty() || !s.move(addressesOf(x), coherence.Span{}) {
		clear(x)
	}
}

// A Range is the slice that a host loop ranges over, which no variable may name by its second turn.
type Range struct{ addresses coherence.Span }

// Over returns x, which a loop is about to range over, and notes it in r.
func Over[S ~[]E, E any](s *Scope, r *Range, x S) S {
	r.addresses = addressesOf(x)
	s.Turns(r)
	return x
}

// Turns says that a loop is about to read an element of its range.
func (s *Scope) Turns(r *Range) *Scope {
	if held := s.held(); !held.IsEmpty() {
		mustCopy(held.Read(r.addresses))
	}
	return s
}
