package engine

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

var everywhere = span{Hi: math.MaxInt64}

// Keep is nu.Keep, called at pos. Under NU_CHECK, release reports a broken promise.
func Keep(values []any, pos string) (release func() error) {
	f := finder{seen: map[reference]bool{}, promise: &promise{pos: pos, maps: map[unsafe.Pointer]*keptMap{}}}
	for _, value := range values {
		v := reflect.ValueOf(value)
		if v.Kind() == reflect.Pointer && f.isNew(v, 0) { // the fields of this one object may change
			v = v.Elem()
		}
		f.todo = append(f.todo, v)
	}
	for len(f.todo) > 0 {
		v := f.todo[len(f.todo)-1]
		f.todo = f.todo[:len(f.todo)-1]
		f.look(v)
	}
	checked := settings.Get().Check
	p := f.promise
	p.objects = append(p.objects, f.parts...)
	p.begin()
	k := coherence.Keep(f.parts, pos, checked)
	var once sync.Once
	return func() (err error) {
		once.Do(func() {
			p.end()
			if k.End(); checked && k.Changed(everywhere) {
				err = brokenPromise("memory", pos)
			}
		})
		return err
	}
}

func brokenPromise(what, pos string) error {
	return fmt.Errorf("NU_CHECK: %s has changed since nu.Keep at %s; release it before changing it, or keep less", what, pos)
}

// A finder lists the slices and arrays of numbers that some values lead to, and in its promise the other objects and the maps.
type finder struct {
	*promise
	todo  []reflect.Value
	seen  map[reference]bool
	parts []coherence.Part
}

type reference struct {
	at     unsafe.Pointer
	typ    reflect.Type
	length int
}

func (f *finder) isNew(v reflect.Value, length int) bool {
	key := reference{v.UnsafePointer(), v.Type(), length}
	isNew := key.at != nil && !f.seen[key]
	f.seen[key] = true
	return isNew
}

func (f *finder) look(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		f.parts = append(f.parts, coherence.Part{Home: unsafe.Pointer(unsafe.StringData(v.String())), Size: int64(v.Len())})
	case reflect.Slice, reflect.Array:
		f.elements(v)
	case reflect.Struct:
		if _, isArray := field(v.Type(), "core"); isArray && v.Field(0).Type() == reflect.TypeFor[coherence.Array]() {
			return // it stays on the device anyway
		}
		for i := range v.NumField() {
			f.todo = append(f.todo, v.Field(i))
		}
	case reflect.Pointer:
		if f.isNew(v, 0) {
			f.object(v.UnsafePointer(), int64(v.Type().Elem().Size()))
			f.todo = append(f.todo, v.Elem())
		}
	case reflect.Interface:
		if held := v.Elem(); held.IsValid() && v.CanAddr() && !liesInInterface(held.Type()) {
			f.object(*(*unsafe.Pointer)(unsafe.Add(v.Addr().UnsafePointer(), wordSize)), int64(held.Type().Size()))
		}
		f.todo = append(f.todo, v.Elem())
	case reflect.Map:
		if f.isNew(v, 0) {
			f.maps[v.UnsafePointer()] = new(keptMap)
			for entry := v.MapRange(); entry.Next(); {
				f.todo = append(f.todo, entry.Key(), entry.Value())
			}
		}
	}
}

func (f *finder) object(at unsafe.Pointer, size int64) {
	f.objects = append(f.objects, coherence.Part{Home: at, Size: size})
}

func (f *finder) elements(v reflect.Value) {
	elem := v.Type().Elem()
	size := int64(v.Len()) * int64(elem.Size())
	switch isSlice := v.Kind() == reflect.Slice; {
	case HasPointers(elem):
		if !isSlice || f.isNew(v, v.Len()) {
			if isSlice {
				f.object(v.UnsafePointer(), size)
			}
			for i := range v.Len() {
				f.todo = append(f.todo, v.Index(i))
			}
		}
	case isSlice:
		f.parts = append(f.parts, coherence.Part{Home: v.UnsafePointer(), Size: size})
	case v.CanAddr():
		f.parts = append(f.parts, coherence.Part{Home: v.Addr().UnsafePointer(), Size: size})
	}
}

// HonourKeep ends the keeping of what the loop may write, wherever it then runs. Under NU_CHECK it verifies what the loop reads.
func (l *Loop) HonourKeep(roots []Root) *Failure {
	in, failure := l.instance(roots)
	if in == nil || failure != nil {
		return failure
	}
	check := settings.Get().Check
	for i := range in.results {
		if s := &in.results[i]; !s.onStack(roots) {
			unkeep(span{Hi: int64(s.size)}.Shift(addressOf(s.find(roots))))
		}
	}
	for k := range in.operands {
		s := &in.operands[k]
		last := k + slices.IndexFunc(in.operands[k:], func(s source) bool { return !s.Table })
		writes := in.operands[last].mayWrite || in.Order != nil && l.phasesWrite(&in.Operands[last])
		if s.Class > 0 && writes {
			unkeep(everywhere)
		}
		var o operand
		if s.Kind == plan.Rows || !writes && !check || o.bind(s, roots) != nil {
			continue
		}
		if broken := honour(in.operands[k:], o.home, o.homeSize, writes); broken != nil {
			return in.failure(brokenPromise(s.Name, broken.Pos))
		}
	}
	return nil
}

// phasesWrite reports whether any of the loop's plans may write an operand. The plan of a loop whose order matters has no variants to say.
func (l *Loop) phasesWrite(op *plan.Operand) bool {
	for i := range l.instances {
		in := &l.instances[i]
		for k := range in.Operands {
			if samePath(in.Operands[k].Path, op.Path) && slices.ContainsFunc(in.Variants, func(v plan.Variant) bool { return v.Uses[k].Write != 0 }) {
				return true
			}
		}
	}
	return false
}

// honour is HonourKeep for size bytes of the first of the operands, and for their rows if it is a table.
func honour(ops []source, at unsafe.Pointer, size int64, writes bool) (broken *coherence.Keeping) {
	switch addresses := (span{Hi: size}).Shift(addressOf(at)); {
	case ops[0].Table:
		for i := int64(0); broken == nil && i < size; i += ops[0].headers {
			data, n, _ := ops[1].header(unsafe.Add(at, i))
			broken = honour(ops[1:], data, n*ops[1].Elem, writes)
		}
	case writes:
		unkeep(addresses)
	default:
		broken = coherence.Broken(addresses)
	}
	return broken
}

// useKept makes arrays of the operands that lie in kept memory, if the device has room for those.
func (r *run) useKept() {
	if !coherence.AnyKept() || r.devices[0].Shared || r.tight || r.isolated {
		return
	}
	r.touchedBy(r.pieces)
	device.Mu.Lock()
	defer device.Mu.Unlock()
	for k := range r.ops {
		o := &r.ops[k]
		if o.array != nil || o.mayWrite || o.base != o.home || o.touched.IsEmpty() {
			continue
		}
		o.array = coherence.Kept(o.touched.Shift(addressOf(o.home)))
		if o.array != nil && (len(r.pieces) > 1 || !r.hasAmpleRoom(&r.pieces[0])) && r.fits(r.pieces, 1) != nil {
			o.array = nil
		}
	}
}

// forgetKept undoes useKept, since the next slice of a long launch touches other bytes.
func (r *run) forgetKept() {
	for k := range r.ops {
		if o := &r.ops[k]; o.Kind == plan.Slice || o.Kind == plan.InPlace {
			o.array = nil
		}
	}
}
