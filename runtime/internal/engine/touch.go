package engine

import (
	"errors"
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A Touch is what host code is about to do at the ends of a path, whose steps launch.Scope.Reads describes.
// The memory may be on the stack, so pointers to it are only ever passed down.
type Touch struct {
	Access coherence.Access
	// Method, if not empty, is called on what is there, and nothing is accessed.
	Method string
}

// errEverything says that it is simpler, or cheaper, to bring everything back.
var errEverything = errors.New("the host may use it next")

// Touch prepares for t. It reports whether the scope has had to be synchronised instead.
func (s *Scope) Touch(t Touch, root any, path string, indices []any) (synced bool, err error) {
	if typ, at, ok := unbox((*any)(Hide(unsafe.Pointer(&root)))); !ok {
		err = errEverything
	} else if typ != nil {
		err = t.follow(s.held, typ, at, path, indices)
	}
	if errors.Is(err, errEverything) {
		return true, s.Sync(err.Error())
	}
	return false, err
}

// unbox returns the type of an interface's value, and where that value is, if it can tell.
func unbox(v *any) (t reflect.Type, at unsafe.Pointer, ok bool) {
	data := &(*[2]unsafe.Pointer)(unsafe.Pointer(v))[1]
	switch t = reflect.TypeOf(*v); {
	case t == nil || t.Size() != wordSize || !HasPointers(t):
		return t, *data, true
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Array:
		return nil, nil, false // the compiler chooses whether one pointer in a struct is boxed
	}
	return t, unsafe.Pointer(data), true
}

// boxAt returns the interface of type t that is at p.
func boxAt(t reflect.Type, p unsafe.Pointer) any {
	if t.NumMethod() == 0 {
		return *(*any)(p)
	}
	return *(*interface{ method() })(p)
}

// What the host's own steps cost, in nanoseconds.
const stepCost, copyCost = 30, 10_000

func (t Touch) follow(s *coherence.Scope, typ reflect.Type, at unsafe.Pointer, path string, indices []any) error {
	if s != nil && !s.Spend(stepCost) {
		return errEverything
	}
	switch {
	case path == "" && t.Method != "":
		return t.call(typ, at)
	case path == "":
		return t.release(s, at, typ.Size())
	case path == "~":
		return t.everything(s, typ, at, 1, 0)
	case path[0] == '*' && typ.Kind() == reflect.Pointer:
		if at = *(*unsafe.Pointer)(at); at == nil {
			return nil
		}
		return t.follow(s, typ.Elem(), at, path[1:], indices)
	case path[0] == '.' && typ.Kind() == reflect.Struct:
		end := 1 + strings.IndexAny(path[1:], "*.[~")
		if end == 0 {
			end = len(path)
		}
		if f, ok := typ.FieldByName(path[1:end]); ok && len(f.Index) == 1 {
			return t.follow(s, f.Type, unsafe.Add(at, f.Offset), path[end:], indices)
		}
	case path[0] == '[' && typ.Kind() == reflect.Array:
		return t.elements(s, typ.Elem(), at, typ.Len(), path[strings.IndexByte(path, ']')+1:], indices)
	case path[0] == '[' && typ.Kind() == reflect.Slice:
		h, elem := *(*sliceHeader)(at), typ.Elem()
		switch step, rest, _ := strings.Cut(path, "]"); step {
		case "[":
			return t.elements(s, elem, h.data, h.len, rest, indices)
		case "[:":
			return t.elements(s, elem, h.data, h.cap, rest, indices)
		default:
			if i := indexOf(indices[0]); i < uint64(h.len) {
				return t.follow(s, elem, unsafe.Add(h.data, uintptr(i)*elem.Size()), rest, indices[1:])
			}
			return nil
		}
	}
	return errEverything
}

func indexOf(i any) uint64 {
	v := reflect.ValueOf(i)
	switch {
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	}
	return uint64(v.Float()) // a constant such as 1e3
}

func (t Touch) elements(s *coherence.Scope, elem reflect.Type, at unsafe.Pointer, n int, rest string, indices []any) (err error) {
	switch {
	case rest == "~":
		return t.everything(s, elem, at, n, 0)
	case t.Method == "" && (!strings.ContainsAny(rest, "*[~") || !HasPointers(elem)):
		return t.release(s, at, uintptr(n)*elem.Size())
	}
	for i := 0; err == nil && i < n; i++ {
		err = t.follow(s, elem, unsafe.Add(at, uintptr(i)*elem.Size()), rest, indices)
	}
	return err
}

// everything releases n values in a row, and all that they refer to.
func (t Touch) everything(s *coherence.Scope, typ reflect.Type, at unsafe.Pointer, n, depth int) error {
	const deepest = 32 // a cycle ends here
	if n == 0 {
		return nil
	}
	if depth > deepest || !s.Spend(stepCost) {
		return errEverything
	}
	err := t.release(s, at, uintptr(n)*typ.Size())
	if !HasPointers(typ) {
		return err
	}
	for i := 0; err == nil && i < n; i++ {
		switch at := unsafe.Add(at, uintptr(i)*typ.Size()); typ.Kind() {
		case reflect.String:
			return nil
		case reflect.Pointer:
			if p := *(*unsafe.Pointer)(at); p != nil {
				err = t.everything(s, typ.Elem(), p, 1, depth+1)
			}
		case reflect.Slice:
			h := (*sliceHeader)(at)
			err = t.everything(s, typ.Elem(), h.data, h.cap, depth+1)
		case reflect.Array:
			err = t.everything(s, typ.Elem(), at, typ.Len(), depth)
		case reflect.Struct:
			for k := 0; err == nil && k < typ.NumField(); k++ {
				if f := typ.Field(k); HasPointers(f.Type) {
					err = t.everything(s, f.Type, unsafe.Add(at, f.Offset), 1, depth)
				}
			}
		case reflect.Interface:
			box := boxAt(typ, at)
			if inner, p, ok := unbox((*any)(Hide(unsafe.Pointer(&box)))); !ok {
				return errEverything
			} else if inner != nil {
				err = t.everything(s, inner, p, 1, depth+1)
			}
		case reflect.Map:
			if HasPointers(typ.Elem()) || HasPointers(typ.Key()) && typ.Key().Kind() != reflect.String {
				return errEverything
			}
		default:
			// Code that calls a function, or uses a channel or an unsafe.Pointer, is never described by paths.
		}
	}
	return err
}

// Hide returns p, which escape analysis then does not follow. The result is a true pointer, so it is adjusted if the stack moves.
func Hide(p unsafe.Pointer) unsafe.Pointer {
	address := uintptr(p)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

func (t Touch) release(s *coherence.Scope, at unsafe.Pointer, size uintptr) error {
	addresses := span{Hi: int64(size)}.Shift(addressOf(at))
	if !s.Overlaps(addresses) {
		return nil
	}
	if err := confirm(s); err != nil { // or the host would go on from what a faulted loop has left
		return err
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	if (t.Access != coherence.Read || s.Newer(addresses) > 0) && !s.Spend(copyCost) {
		return errEverything
	}
	return s.Release(addresses, t.Access, "the host uses it between loops")
}

// Joining has the methods that enter their caller's scope, as keys of type Method.
var Joining sync.Map

// A Method is a method as its receiver's type declares it.
type Method struct {
	Receiver reflect.Type
	Name     string
}

// call passes a value whose method cannot touch the scope's memory unawares.
func (t Touch) call(typ reflect.Type, at unsafe.Pointer) error {
	if typ.Kind() == reflect.Interface {
		if typ = reflect.TypeOf(boxAt(typ, at)); typ == nil {
			return nil
		}
	}
	if _, ok := Joining.Load(Method{typ, t.Method}); ok {
		return nil
	}
	if typ.Kind() == reflect.Pointer && strings.TrimSuffix(typ.Elem().PkgPath(), "/v2") == "math/rand" && typ.Elem().Name() != "Rand" {
		return nil // a generator of the standard library's; a Rand could hide any
	}
	return errEverything
}

// Read lets the host read these addresses.
func (s *Scope) Read(addresses span) error {
	if !s.held.Overlaps(addresses) {
		return nil
	}
	if err := s.Confirm(); err != nil {
		return err
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	return s.held.Release(addresses, coherence.Read, "the host ranges over it")
}

// Move is the built-in copy, for memory without pointers. It reports whether a device has done it, and otherwise prepares for the host to.
func (s *Scope) Move(to, from span) (done bool, err error) {
	if err = s.Confirm(); err != nil || !s.held.Overlaps(to) && !s.held.Overlaps(from) {
		return false, err
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	return s.held.Move(to, from)
}
