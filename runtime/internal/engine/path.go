package engine

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A path is a plan.Path, as offsets.
type path struct {
	root   int
	global unsafe.Pointer // stands for the root, if not nil
	derefs []uintptr      // of each pointer to follow
	offset uintptr
}

// onStack reports whether the variable is part of a copied root.
func (p *path) onStack(roots []Root) bool {
	return len(p.derefs) == 0 && p.global == nil && roots[p.root].Copied
}

// find returns the variable, or nil if it is behind a nil pointer.
func (p *path) find(roots []Root) unsafe.Pointer {
	at := p.global
	if at == nil {
		at = roots[p.root].Ptr
	}
	for _, offset := range p.derefs {
		if at == nil {
			return nil
		}
		at = *(*unsafe.Pointer)(unsafe.Add(at, offset))
	}
	if at == nil {
		return nil
	}
	return unsafe.Add(at, p.offset)
}

// A scalar says how to read a param or result.
type scalar struct {
	path
	size   uint8 // in bytes
	signed bool
	isNil  bool // the word says whether a pointer is nil
	// isAddress says that the word is where the variable is.
	isAddress bool
	// mutable says that a loop could write the variable, as it cannot a pointer or a length.
	mutable bool
}

// bits returns the variable's bytes in the low end of a word.
func (s *scalar) bits(at unsafe.Pointer) uint64 {
	switch {
	case at == nil:
		return 0
	case s.size == 8:
		return *(*uint64)(at)
	case s.size == 4:
		return uint64(*(*uint32)(at))
	case s.size == 2:
		return uint64(*(*uint16)(at))
	}
	return uint64(*(*uint8)(at))
}

// word returns the value as kernels take it.
func (s *scalar) word(at unsafe.Pointer) uint64 {
	if s.isAddress {
		return uint64(uintptr(at))
	}
	w := s.bits(at)
	switch {
	case s.signed:
		shift := (64 - 8*s.size) & 63
		return uint64(int64(w) << shift >> shift)
	case !s.isNil:
		return w
	case w == 0:
		return 1
	}
	return 0
}

func (s *scalar) store(at unsafe.Pointer, w uint64) {
	switch s.size {
	case 8:
		*(*uint64)(at) = w
	case 4:
		*(*uint32)(at) = uint32(w)
	case 2:
		*(*uint16)(at) = uint16(w)
	default:
		*(*uint8)(at) = uint8(w)
	}
}

// A source says how to find an operand. For an Array, its path leads to the coherence.Array.
type source struct {
	path
	*plan.Operand
	isString  bool             // the variable is, or each row is
	headers   int64            // the size of an element, for a table
	constant  *coherence.Array // holds a Constant's data
	mayWrite  bool
	isScratch bool // it is the runtime's own, for a loop whose order matters
}

// sliceHeader is the layout of a slice. A string is its first two words.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// A resolver turns a plan's names into offsets.
type resolver struct {
	roots   []reflect.Type // of pointers
	globals []any
	values  *values
}

// A cursor is a path being built, and the type that it leads to. The first wrong step sticks.
type cursor struct {
	path
	typ reflect.Type
	err error
	// raw says that the path has entered a closure, where there are only offsets, and typ is what it is taken to be.
	raw bool
}

// assume gives a variable in a closure the type that the plan implies.
func (c *cursor) assume(t reflect.Type) {
	if c.raw && c.typ.Kind() != reflect.String {
		c.typ = t
	}
}

func (c *cursor) deref(t reflect.Type) {
	c.derefs, c.offset, c.typ = append(slices.Clip(c.derefs), c.offset), 0, t
}

// unbox steps from an interface to its value, which is a t.
func (c *cursor) unbox(t reflect.Type) {
	if t == nil {
		c.err = cmp.Or(c.err, errors.New("no guard says what its interface holds"))
		return
	}
	if c.offset, c.typ, c.raw = c.offset+wordSize, t, false; !liesInInterface(t) {
		c.deref(t)
	}
}

// liesInInterface reports whether an interface's second word is its value of type t, and not a pointer to that.
func liesInInterface(t reflect.Type) bool { return t.Size() == wordSize && holdsPointer(t) }

func holdsPointer(t reflect.Type) bool {
	switch kind := t.Kind(); kind {
	case reflect.Array:
		return t.Len() > 0 && holdsPointer(t.Elem())
	case reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return holdsPointer(f.Type) })
	default:
		return kind > reflect.Complex128
	}
}

func (r *resolver) follow(name string, p plan.Path) *cursor {
	c := &cursor{path: path{root: p.Root}}
	switch g := p.Root - len(r.roots); {
	case g < 0:
		c.typ = r.roots[p.Root].Elem()
	case g < len(r.globals):
		v := reflect.ValueOf(r.globals[g])
		c.typ, c.global = v.Type().Elem(), v.UnsafePointer()
	default:
		c.typ, c.err = reflect.TypeFor[struct{}](), fmt.Errorf("%s is not passed", name)
	}
	for i, s := range p.Steps {
		if s == plan.InterfaceStep || s == plan.AnyStep {
			c.unbox(r.values.held(plan.Path{Root: p.Root, Steps: p.Steps[:i]}))
		} else {
			c.step(s)
		}
	}
	return c
}

func (c *cursor) step(steps ...string) *cursor {
	for _, s := range steps {
		index, err := strconv.Atoi(s)
		switch kind := c.typ.Kind(); {
		case c.err != nil:
		case s == plan.ClosureStep && (kind == reflect.Func || c.raw), s == "*" && c.raw:
			c.deref(reflect.TypeFor[struct{}]())
			c.raw = true
		case s == plan.StringStep && c.raw:
			c.typ = reflect.TypeFor[string]()
		case err == nil && c.raw:
			c.offset += uintptr(index)
		case s == "*" && kind == reflect.Pointer:
			c.deref(c.typ.Elem())
		case err == nil && kind == reflect.Array && index < c.typ.Len():
			c.typ = c.typ.Elem()
			c.offset += uintptr(index) * c.typ.Size()
		default:
			if f, ok := field(c.typ, s); ok {
				c.offset, c.typ = c.offset+f.Offset, f.Type
			} else {
				c.err = fmt.Errorf("%s has no %q", c.typ, s)
			}
		}
	}
	return c
}

// field, unlike FieldByName, does not look into embedded structs.
func field(t reflect.Type, name string) (reflect.StructField, bool) {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Name == name {
				return f, true
			}
		}
	}
	return reflect.StructField{}, false
}

func (c *cursor) expect(ok bool, want string) {
	if c.err == nil && !ok && !c.raw {
		c.err = fmt.Errorf("it is a %s, not %s", c.typ, want)
	}
}

// array steps from a *nu.Array, *nu.Array2 or *nu.Array3 to its core, and returns the type of an element.
func (c *cursor) array() (elem reflect.Type) {
	if _, ok := field(c.step("*").typ, "flat"); ok {
		c.step("flat", "*")
	}
	data, ok := field(c.typ, "data")
	c.expect(c.step("core").typ == reflect.TypeFor[coherence.Array]() && ok, "a nu.Array")
	if c.err != nil {
		return c.typ
	}
	return data.Type.Elem()
}

const wordSize = unsafe.Sizeof(uintptr(0))

// kindName returns a kind as a plan.Param has it.
func kindName(k reflect.Kind) string {
	switch k {
	case reflect.Int:
		return "int64"
	case reflect.Uint, reflect.Uintptr:
		return "uint64"
	}
	return k.String()
}

// scalarTypes has, for the Type of a param, that type and the complex one made of it.
var scalarTypes = func() map[string][2]reflect.Type {
	types := map[string][2]reflect.Type{
		"float32": {reflect.TypeFor[float32](), reflect.TypeFor[complex64]()},
		"float64": {reflect.TypeFor[float64](), reflect.TypeFor[complex128]()},
	}
	for _, x := range []any{false, int8(0), int16(0), int32(0), int64(0), uint8(0), uint16(0), uint32(0), uint64(0)} {
		types[reflect.TypeOf(x).Name()] = [2]reflect.Type{reflect.TypeOf(x)}
	}
	return types
}()

func (r *resolver) scalars(params []plan.Param) (list []scalar, err error) {
	for _, p := range params {
		s := scalar{size: uint8(wordSize)}
		if p.Part == plan.CaseWord || p.Part == plan.Directory || p.Part == plan.DirectoryMask { // findObjects fills it in
			s.global = unsafe.Pointer(&nowhere)
			list = append(list, s)
			continue
		}
		c := r.follow(p.Name, p.Path)
		if t := scalarTypes[p.Type]; t[0] != nil && p.Part == plan.Value {
			c.assume(t[0])
		} else if t[1] != nil {
			c.assume(t[1])
		}
		switch kind := c.typ.Kind(); p.Part {
		case plan.Value:
			c.expect(kindName(kind) == p.Type, "a "+p.Type)
			s = scalar{size: uint8(c.typ.Size()), signed: reflect.Int <= kind && kind <= reflect.Int64, mutable: true}
		case plan.Real, plan.Imag:
			c.expect(kind == reflect.Complex64 && p.Type == "float32" || kind == reflect.Complex128 && p.Type == "float64", "a complex of "+p.Type)
			if s = (scalar{size: uint8(c.typ.Size() / 2), mutable: true}); p.Part == plan.Imag {
				c.offset += uintptr(s.size)
			}
		case plan.Len:
			if kind == reflect.Pointer {
				c.array()
				c.step("Len")
				break
			}
			if kind == reflect.Map { // its length comes first
				c.deref(c.typ)
				break
			}
			c.expect(kind == reflect.Slice || kind == reflect.String, "a slice or string")
			c.offset += wordSize
		case plan.Cap:
			c.expect(kind == reflect.Slice, "a slice")
			c.offset += 2 * wordSize
		case plan.IsNil:
			c.expect(kind == reflect.Slice || kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Func || kind == reflect.Interface, "something that can be nil")
			s.isNil = true
		case plan.Address, plan.Ref, plan.Slots:
			s.isAddress = true
		case plan.Data, plan.Elements:
			c.expect(kind == reflect.Slice || kind == reflect.String, "a slice or string")
		case plan.Dim0, plan.Dim1, plan.Dim2:
			c.step("*", string(p.Part)) // a slice as long as the extent
			c.offset += wordSize
		default:
			c.err = fmt.Errorf("its part %q is unknown", p.Part)
		}
		if c.err != nil {
			return nil, stale("%s: %w", p.Name, c.err)
		}
		s.path = c.path
		list = append(list, s)
	}
	return list, nil
}

func (r *resolver) sources(operands []plan.Operand) (list []source, err error) {
	var row reflect.Type // the element of the previous operand, if that is a table
	for i := range operands {
		op := &operands[i]
		s := source{Operand: op}
		if op.Class > 0 {
			list = append(list, s)
			continue
		} else if op.Kind == plan.Constant {
			data := device.Aligned(int64(len(op.Data)), 128)
			copy(data, op.Data)
			s.constant = new(coherence.Array)
			s.constant.Init(unsafe.Pointer(unsafe.SliceData(data)), int64(len(data)), len(data), false)
			list = append(list, s)
			continue
		}
		c := &cursor{typ: row}
		if op.Kind != plan.Rows || row == nil {
			c = r.follow(op.Name, op.Path)
		}
		if t := reflect.ArrayOf; c.raw && op.Kind == plan.InPlace {
			c.assume(t(int(op.Elem), reflect.TypeFor[byte]()))
		} else if c.raw {
			c.assume(reflect.SliceOf(t(int(op.Elem), reflect.TypeFor[byte]())))
		}
		elem := c.typ
		s.isScratch = op.Path.Root < len(r.roots) && r.roots[op.Path.Root] == reflect.TypeFor[*plan.Progress]()
		switch op.Kind {
		case plan.Slice, plan.Rows:
			s.isString = c.typ.Kind() == reflect.String
			c.expect(s.isString || c.typ.Kind() == reflect.Slice, "a slice or string")
			if elem = reflect.TypeFor[byte](); c.typ.Kind() == reflect.Slice {
				elem = c.typ.Elem()
			}
		case plan.Array:
			elem = c.array()
		case plan.InPlace:
		default:
			c.err = fmt.Errorf("its kind %q is unknown", op.Kind)
		}
		if c.err == nil && int64(elem.Size()) != op.Elem {
			c.err = fmt.Errorf("a %s has %d bytes, not %d", elem, elem.Size(), op.Elem)
		}
		if row = nil; op.Table {
			for row = elem; row.Kind() == reflect.Array; {
				row = row.Elem()
			}
			s.headers = int64(row.Size())
		}
		if c.err != nil {
			return nil, stale("%s: %w", op.Name, c.err)
		}
		s.path = c.path
		list = append(list, s)
	}
	return list, nil
}
