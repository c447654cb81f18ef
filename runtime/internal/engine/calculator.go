package engine

import (
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// The calculator is a kernel of one work-item that computes Lates, with the bits that [Late.calculate] gives.

// An instruction computes one Late. A sum's b is the number of words in its records.
type instruction struct {
	op                       Operator
	single, aIsSlot, bIsSlot bool
	slot, word               uint8
	width                    uint16
	a, b                     uint64
}

// A calculation is the calculator's first argument. It ends at an instruction without an operator.
type calculation [8]instruction

const calculatorSource = `#pragma OPENCL FP_CONTRACT OFF
typedef struct { uchar op, single, aIsSlot, bIsSlot, slot, word; ushort width; ulong a, b; } instruction;
typedef struct { instruction at[8]; } calculation;
#define ARITHMETIC(T, FROM, TO) { \
	T x = FROM(a), y = FROM(b); \
	if (i.op == 's') { \
		_Pragma("clang loop vectorize(disable)") \
		for (ulong k = i.word; k < b; k += i.width) x += FROM(records[k]); \
	} \
	result = TO(i.op == '+' ? x + y : i.op == '-' ? x - y : i.op == '*' ? x * y : i.op == '/' ? x / y : x); \
}
#define AS_FLOAT(bits) as_float((uint)(bits))
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
kernel void nu_calculate(const calculation c, global ulong *late, global const ulong *records) {
	for (int n = 0; n < 8 && c.at[n].op; n++) {
		instruction i = c.at[n];
		ulong a = i.aIsSlot ? late[i.a] : i.a, b = i.bIsSlot ? late[i.b] : i.b, result = 0;
		if (i.op == 'n') result = a ^ (i.single ? 1UL << 31 : 1UL << 63);
#ifdef cl_khr_fp64
		else if (i.op == 'c') result = i.single ? as_uint((float)as_double(a)) : as_ulong((double)AS_FLOAT(a));
		else if (i.op == 'r') result = as_ulong(sqrt(as_double(a)));
		else if (!i.single) ARITHMETIC(double, as_double, as_ulong)
#ifdef NU_WIDE_DIVIDE
		else if (i.op == '/') result = as_uint((float)((double)AS_FLOAT(a) / AS_FLOAT(b)));
#endif
#endif
		else ARITHMETIC(float, AS_FLOAT, as_uint)
		late[i.slot] = result;
	}
}
`

var (
	calculators     perDevice[spare]
	calculatorNeeds = plan.Needs{ExactDivide: true}
)

// calculator returns d's, or nil if it cannot be had yet. The caller must not hold the lock.
func calculator(d *device.Device, background bool) []*device.Kernel {
	if kernels, built := calculators.on(d).ready(); built {
		return kernels
	}
	return calculators.on(d).ask(background, func() ([]*device.Kernel, error) {
		if !d.Denormals || d.Lacks(&calculatorNeeds) != nil {
			return nil, nil
		}
		return d.Build(&device.Source{Name: "arithmetic on sums", Text: calculatorSource, Kernels: []string{"nu_calculate"}, Needs: calculatorNeeds, Background: background})
	})
}

func (l *Late) instruction() instruction {
	i := instruction{op: l.op, single: l.single, slot: uint8(l.slot)}
	operand := func(o *Late) (word uint64, isSlot bool) {
		if o == nil {
			return 0, false
		} else if o.backlog == nil {
			return o.bits, false
		}
		return uint64(o.slot), true
	}
	if l.op == addUp {
		i.a, i.b, i.word, i.width = l.bits, uint64(len(l.records.Words())), uint8(l.word), uint16(l.records.width)
	} else {
		i.a, i.aIsSlot = operand(l.a)
		i.b, i.bIsSlot = operand(l.b)
	}
	return i
}

// openSlots gives the backlog its memory on the device. The caller holds the lock.
func (b *backlog) openSlots() error {
	if b.slots.IsOpen() {
		return nil
	}
	err := b.slots.Open(b.queue, mostLates+1, "sums", coherence.Alloc)
	if err != nil {
		b.slots.Close(device.Ticket{})
	}
	return err
}

// calculate has the device compute all the Lates that it has not. The caller holds the lock.
func (b *backlog) calculate(k *device.Kernel) (err error) {
	for err == nil && b.calculated < len(b.lates) {
		var c calculation
		var from *records
		n := 0
		for _, l := range b.lates[b.calculated:] {
			if n == len(c) || l.op == addUp && from != nil && l.records != from {
				break
			} else if l.op == addUp {
				from = l.records
			}
			c[n], n = l.instruction(), n+1
		}
		if err = b.launchCalculator(k, &c, from); err == nil {
			b.calculated += n
		}
	}
	return err
}

func (b *backlog) launchCalculator(k *device.Kernel, c *calculation, from *records) error {
	if err := b.openSlots(); err != nil {
		return err
	}
	partial := &b.slots // any buffer, if there is no sum
	if from != nil {
		partial = &from.Mailbox
	}
	b.calculation = *c // which the driver's call would move to the heap
	err := k.SetValue(0, bytesAt(unsafe.Pointer(&b.calculation), int64(unsafe.Sizeof(*c))))
	for i, m := range [...]*device.Mailbox{&b.slots, partial} {
		if err == nil {
			err = k.SetMem(1+i, m.Mem())
		}
	}
	if err == nil {
		one := [3]int64{1, 1, 1}
		b.last, err = b.queue.Launch(k, &cl.Range{Dims: 1, Global: one, Local: one}, &record.Event{Name: "arithmetic on sums", Why: "they stay on the device"})
	}
	return err
}
