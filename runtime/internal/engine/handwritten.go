package engine

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// A HandWritten is a kernel from the user's OpenCL C.
type HandWritten struct {
	Name   string
	source string
	builds *perDevice[build]
	traced []record.Use // room for a launch's event, under device.Mu
}

// A Buffer is an array as a hand-written kernel's argument.
type Buffer struct {
	Array       *coherence.Array
	Elem        reflect.Type
	Read, Write bool
}

// Compile builds a kernel for the default device.
func Compile(source, name string) (*HandWritten, error) {
	h := &HandWritten{Name: name, source: source, builds: new(perDevice[build])}
	runtime.AddCleanup(h, func(builds *perDevice[build]) {
		for e := builds.first.Load(); e != nil; e = e.next {
			device.Release(e.value.kernels)
		}
	}, h.builds)
	_, _, err := h.kernel(device.Stream{})
	return h, err
}

// kernel returns the stream's device, and the kernel there.
func (h *HandWritten) kernel(s device.Stream) (*device.Device, *device.Kernel, error) {
	config := settings.Get()
	devices, err := s.Devices(config)
	switch {
	case err != nil:
		return nil, nil, err
	case len(devices) == 0 && config.Device == "":
		return nil, nil, device.ErrNone
	case len(devices) == 0:
		return nil, nil, fmt.Errorf("OpenCL C cannot run with NU_DEVICE=%s", config.Device)
	}
	d := devices[0]
	b := h.builds.on(d)
	b.once.Do(func() {
		b.kernels, b.err = d.Build(&device.Source{Name: h.Name, Text: h.source, Kernels: []string{h.Name}, HandWritten: true})
	})
	if b.err != nil {
		return nil, nil, b.err
	}
	return d, b.kernels[0], nil
}

// Launch starts the kernel. asBuffer recognises the arguments that are arrays.
func (h *HandWritten) Launch(c *Config, args []any, asBuffer func(any) (Buffer, bool)) error {
	defer runtime.KeepAlive(h)
	var grid cl.Range
	if err := c.fill(&grid); err != nil {
		return err
	}
	d, k, err := h.kernel(c.stream)
	switch {
	case err != nil:
		return err
	case len(args) != len(k.Parameters):
		return fmt.Errorf("it takes %d arguments, not %d", len(k.Parameters), len(args))
	case !k.Allows(&grid):
		return groupTooLarge(grid, d, k)
	}
	buffers := make([]Buffer, len(args))
	for i, p := range k.Parameters {
		b, isBuffer := asBuffer(args[i])
		if isBuffer {
			buffers[i], err = b, checkBuffer(p, b)
		} else {
			err = checkValue(p, reflect.TypeOf(args[i]))
		}
		if err != nil {
			return fmt.Errorf("argument %d (%s %s): %w", i+1, p.Type, p.Name, err)
		}
	}
	if isEmpty(&grid) {
		return nil
	}
	if err := borrowViews(buffers); err != nil {
		return err
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	q, err := c.stream.Queue(d)
	if err != nil {
		return err
	}
	apart := make([]coherence.Scope, len(buffers)) // for views
	err = coherence.WithRoom(d, func() error { return h.enqueue(q, k, &grid, args, buffers, apart) })
	for i := range apart {
		err = cmp.Or(err, apart[i].Sync("a hand-written kernel took a view", ""))
	}
	return cmp.Or(err, q.Pace())
}

func (b Buffer) isSame(other Buffer) bool {
	return other.Array != nil && other.Array.Addresses() == b.Array.Addresses()
}

// borrowViews brings to the host the arrays that a kernel cannot be given where they are: a buffer has no offset.
func borrowViews(buffers []Buffer) error {
	for _, b := range buffers {
		if b.Array == nil {
			continue
		}
		for _, other := range buffers {
			if other.Array != nil && b.Write && !b.isSame(other) && other.Array.Addresses().Overlaps(b.Array.Addresses()) {
				return errors.New("two of its arrays overlap in part, and one is written; pass the whole array and an offset")
			}
		}
		if !b.Array.IsWhole() {
			if err := b.Array.Borrow(b.Write, "a hand-written kernel takes a view"); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *HandWritten) enqueue(q *device.Queue, k *device.Kernel, grid *cl.Range, args []any, buffers []Buffer, apart []coherence.Scope) error {
	unused, _, err := q.Anchor()
	if err != nil {
		return err
	}
	uses := make([]coherence.Use, len(args))
	coherence.Begin()
	for i, b := range buffers {
		if b.Array == nil {
			continue
		}
		if base, size, _ := b.Array.Memory(); size > 0 {
			u := &uses[i]
			*u = coherence.Use{Name: k.Parameters[i].Name, Bare: true, Dense: !b.Read}
			if b.Array.IsWhole() {
				u.Region = b.Array.Lend(b.Write)
			} else if u.Region, err = apart[slices.IndexFunc(buffers, b.isSame)].Region(base, size, false, u.Name, ""); err != nil {
				return err
			}
			if b.Read {
				u.Read.Hi = size
			}
			if b.Write {
				u.Write.Hi = size
			}
			u.Pin()
		}
	}
	h.traced = h.traced[:0]
	for i, p := range k.Parameters {
		switch u := &uses[i]; {
		case u.Region != nil:
			if err = u.Prepare(q); err == nil {
				err = k.SetMem(i, u.Mem)
			}
			if record.On() {
				h.traced = u.Describe(h.traced)
			}
		case buffers[i].Array != nil:
			err = k.SetMem(i, unused)
		default:
			value := reflect.New(reflect.TypeOf(args[i]))
			value.Elem().Set(reflect.ValueOf(args[i]))
			err = k.SetValue(i, unsafe.Slice((*byte)(value.UnsafePointer()), value.Type().Elem().Size()))
		}
		if err != nil {
			return fmt.Errorf("argument %d (%s %s): %w", i+1, p.Type, p.Name, err)
		}
	}
	if _, err := q.Launch(k, grid, &record.Event{Name: h.Name, Uses: h.traced}); err != nil {
		return err
	}
	var suspects device.Suspects
	for i := range uses {
		if uses[i].Region != nil {
			uses[i].Commit(q)
			suspects.Join(buffers[i].Array.Suspects())
		}
	}
	for _, b := range buffers {
		if b.Write {
			b.Array.Suspects().Join(&suspects)
		}
	}
	return nil
}

// goTypes has the Go type of each of OpenCL C's scalars.
var goTypes = map[string]string{
	"char": "int8", "uchar": "uint8", "short": "int16", "ushort": "uint16", "int": "int32", "uint": "uint32",
	"long": "int64", "ulong": "uint64", "float": "float32", "double": "float64",
}

// scalarOf returns the Go type of a parameter's scalars, if it knows it, and whether they form a vector.
func scalarOf(p cl.Parameter) (name string, vector bool) {
	t := strings.Replace(strings.TrimRight(p.Type, "* "), "unsigned ", "u", 1)
	lane := strings.TrimRight(t, "0123456789")
	return goTypes[lane], lane != t
}

// differ reports whether Go's t is a number of another sort or width than want. Signs may differ, as in C.
func differ(t reflect.Type, want string) bool {
	for t.Kind() == reflect.Array {
		t = t.Elem()
	}
	isNumber := reflect.Int <= t.Kind() && t.Kind() <= reflect.Float64
	return want != "" && isNumber && strings.TrimPrefix(kindName(t.Kind()), "u") != strings.TrimPrefix(want, "u")
}

var errLocal = errors.New("local memory cannot be passed; declare a __local array in the kernel")

func checkBuffer(p cl.Parameter, b Buffer) error {
	want, _ := scalarOf(p)
	switch {
	case p.Local:
		return errLocal
	case !strings.HasSuffix(p.Type, "*"):
		return errors.New("it is an array, but the parameter is not a pointer")
	case b.Array == nil:
		return errors.New("the array is nil")
	case differ(b.Elem, want) && !strings.HasSuffix(want, "int8"): // any memory may be seen as bytes
		return fmt.Errorf("it is an array of %s, not of %s", b.Elem, want)
	}
	_, _, err := b.Array.Memory()
	return err
}

func checkValue(p cl.Parameter, t reflect.Type) error {
	want, vector := scalarOf(p)
	switch {
	case p.Local:
		return errLocal
	case strings.HasSuffix(p.Type, "*"):
		return fmt.Errorf("it is a %v; pass nu.In, nu.Out or nu.InOut of an array", t)
	case t == nil || HasPointers(t) || t.Size() == 0:
		return fmt.Errorf("it is a %v; pass a number, or an array or struct of numbers", t)
	case differ(t, want) || want != "" && !vector && !slices.Contains(numberKinds, kindName(t.Kind())):
		return fmt.Errorf("it is a %s; convert it to %s", t, want)
	}
	return nil
}

var numberKinds = strings.Fields("int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64")

// HasPointers reports whether a value of type t refers to other memory.
func HasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && HasPointers(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if HasPointers(f.Type) {
				return true
			}
		}
		return false
	}
	return t.Kind() > reflect.Complex128
}
