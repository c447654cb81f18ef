package launch_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/launch"
)

// A sketch is a hand-made translation of "for i := range n" over uint32s, so
// that the runtime is tested without the translator. Root 0 is n and root 1 is
// k, a uint32. The operands and then any result follow.
type sketch struct {
	name     string
	operands []plan.Operand
	uses     func(b *builder) []plan.Use
	// c is the body in OpenCL C. It has i, k, the operands by name, and sum, len(operand number) and FAULT(x, y).
	c    string
	body func(w *item)
	edit func(p *plan.Plan)

	sums, faults bool
}

// An item is an iteration on goroutines.
type item struct {
	*launch.Frame
	i   int64
	k   uint32
	sum uint32
}

func (w *item) at(operand int, index int64) *uint32 {
	return (*uint32)(unsafe.Add(w.Mem[operand], 4*index))
}

func (w *item) len(operand int) int64 { return int64(w.Words[2+operand]) }

type builder struct{ plan.Program }

func (b *builder) op(op plan.Op, args ...plan.Node) plan.Node {
	instr := plan.Instr{Op: op}
	for _, a := range args {
		instr.Args = append(instr.Args, int64(a))
	}
	b.Program = append(b.Program, instr)
	return plan.Node(len(b.Program))
}

func (b *builder) span(lo, hi int) plan.Node { return b.op(plan.OpRange, plan.Node(lo), plan.Node(hi)) }
func (b *builder) number(n int) plan.Node    { return b.span(n, n) }
func (b *builder) everything() plan.Node     { return b.span(0, 1<<50) }

// strided returns the use of elements stride*i+lo to stride*i+hi.
func (b *builder) strided(stride, lo, hi int, read, write bool) plan.Use {
	first := b.op(plan.OpFirst)
	i := b.op(plan.OpBetween, first, b.op(plan.OpAdd, first, b.op(plan.OpSub, b.op(plan.OpCount), b.number(1))))
	u := plan.Use{Strides: []plan.Node{b.number(4 * stride)}, Rest: b.span(4*lo, 4*hi+3), Fields: []plan.Field{{Count: 1, Type: "uint32"}}}
	bytes := b.op(plan.OpAdd, b.op(plan.OpMul, i, u.Strides[0]), u.Rest)
	if read {
		u.Read = bytes
	}
	if write {
		if u.Write = bytes; stride == 1 {
			u.Dense = b.number(1)
		}
	}
	return u
}

// items is how many work-items share a launch's iterations.
const items = 4

const reportText = `
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
void report(__global ulong *fault, ulong i, ulong x, ulong y) {
	atom_min(fault, i << 16);
	for (int n = 0; n < 4; n++) {
		atom_min(fault + 1 + n, i << 16 | (x >> 16*n & 0xffff));
		atom_min(fault + 5 + n, i << 16 | (y >> 16*n & 0xffff));
	}
}`

const kernelText = `typedef struct { long w[%d]; } Words;
#define len(operand) words.w[2 + operand]
#define FAULT(x, y) { report(fault, i, x, y); continue; }` + reportText + `
__kernel void loop(Words words%s) {
%s	uint k = words.w[1], sum = 0;
	long id = get_global_id(0), first = words.w[%d], count = words.w[%[4]d + 1];
	if (id >= 4) return;
	for (long i = first + count*id/4; i < first + count*(id+1)/4; i++) { %s }
	%s
}`

func (s sketch) code() launch.Code {
	p := plan.Plan{
		Version: plan.Version, ID: s.name, Name: "test." + s.name, Pos: s.name + ".go:7", Operands: s.operands,
		Header: &plan.Header{Low: plan.Bound{Param: -1}, Step: plan.Bound{Param: -1, Const: 1}, Cmp: "<", Bits: 64, Signed: true},
		Cost:   plan.Program{{Op: plan.OpCount}, {Op: plan.OpRange, Args: []int64{5, 5}}, {Op: plan.OpMul, Args: []int64{1, 2}}},
		Params: []plan.Param{{Name: "n", Type: "int64"}, {Name: "k", Path: plan.Path{Root: 1}, Type: "uint32"}},
	}
	var params, locals, last string
	n := len(s.operands)
	for j, op := range s.operands {
		length := plan.Param{Name: "len(" + op.Name + ")", Path: op.Path, Part: plan.Len}
		if op.Kind != plan.Slice && op.Kind != plan.Array {
			length = p.Params[0]
		}
		p.Params = append(p.Params, length)
		params += ", __global char *buffer_" + op.Name
		locals += fmt.Sprintf("\t__global uint *%s = (__global uint *)(buffer_%[1]s + words.w[%d]);\n", op.Name, 2+n+j)
	}
	b := new(builder)
	v := plan.Variant{Uses: s.uses(b), Faults: s.faults, Words: []plan.Node{b.op(plan.OpFirst), b.op(plan.OpCount)}}
	v.Trips = v.Words[1:]
	v.Steps = []plan.Step{{Kernel: "loop", Global: []plan.Node{b.number(items)}, Local: []plan.Node{b.number(1)}}}
	if s.sums {
		p.Results, p.Record = []plan.Param{{Name: "sum", Path: plan.Path{Root: 2 + n}, Type: "uint32"}}, 1
		v.Records, params, last = b.number(items), params+", __global ulong *records", "records[id] = sum;"
	}
	if s.faults {
		p.Checks = []plan.Check{{Pos: s.name + ".go:8", Text: "index out of range [%x] with length %y"}}
		params += ", __global ulong *fault"
	}
	v.Program = b.Program
	for _, v.Target = range []plan.Target{plan.CPU, plan.GPU, plan.Host} {
		if v.Name, v.Source = string(v.Target), ""; v.Target != plan.Host {
			v.Source = fmt.Sprintf(kernelText, 4+2*n, params, locals, 2+2*n, s.c, last)
		}
		p.Variants = append(p.Variants, v)
	}
	if s.edit != nil {
		s.edit(&p)
	}
	code := launch.Code{Merge: func(state, record []uint64) { state[0] = uint64(uint32(state[0] + record[0])) }}
	for j, v := range p.Variants {
		code.Sources, code.Steps = append(code.Sources, v.Source), append(code.Steps, nil)
		if p.Variants[j].Source = ""; v.Target == plan.Host {
			code.Steps[j] = []func(*launch.Frame, int64){s.step}
		}
	}
	text, err := json.Marshal(p)
	if err != nil {
		panic(err)
	}
	code.Plan = string(text)
	return code
}

// spareItems keeps the sketches from allocating, as generated code does not.
var spareItems = sync.Pool{New: func() any { return new(item) }}

func (s sketch) step(f *launch.Frame, id int64) {
	first, count := int64(f.Words[len(f.Words)-2]), int64(f.Words[len(f.Words)-1])
	w := spareItems.Get().(*item)
	defer spareItems.Put(w)
	*w = item{Frame: f, k: uint32(f.Words[1])}
	for w.i = first + count*id/items; w.i < first+count*(id+1)/items; w.i++ {
		s.body(w)
	}
	if s.sums {
		*(*uint64)(unsafe.Add(f.Mem[len(f.Mem)-1], 8*id)) = uint64(w.sum)
	}
}

func (s sketch) loop() *launch.Loop { return launch.New([]launch.Code{s.code()}) }

// with returns s, further edited.
func (s sketch) with(edit func(p *plan.Plan)) sketch {
	s.edit = edit
	return s
}

// operands returns operands of roots 2 and up. A name that starts with * is a *nu.Array.
func operands(names ...string) (list []plan.Operand) {
	for i, name := range names {
		op := plan.Operand{Name: name, Kind: plan.Slice, Path: plan.Path{Root: 2 + i}, Elem: 4}
		if rest, ok := strings.CutPrefix(name, "*"); ok {
			op.Name, op.Kind = rest, plan.Array
		}
		list = append(list, op)
	}
	return list
}

// blur is dst[i+1] = src[i] + src[i+2] + k.
func blur(dst, src string) sketch {
	return sketch{
		name: "blur", operands: operands(dst, src), c: "dst[i+1] = src[i] + src[i+2] + k;",
		uses: func(b *builder) []plan.Use {
			return []plan.Use{b.strided(1, 1, 1, false, true), b.strided(1, 0, 2, true, false)}
		},
		body: func(w *item) { *w.at(0, w.i+1) = *w.at(1, w.i) + *w.at(1, w.i+2) + w.k },
	}
}

func blurInGo(dst, src []uint32, n int, k uint32) {
	for i := range n {
		dst[i+1] = src[i] + src[i+2] + k
	}
}

// add is dst[stride*i] += src[stride*i] + k.
func add(stride int, dst, src string) sketch {
	index := strconv.Itoa(stride) + "*i"
	return sketch{
		name: "add", operands: operands(dst, src), c: "dst[" + index + "] += src[" + index + "] + k;",
		uses: func(b *builder) []plan.Use {
			return []plan.Use{b.strided(stride, 0, 0, true, true), b.strided(stride, 0, 0, true, false)}
		},
		body: func(w *item) { *w.at(0, int64(stride)*w.i) += *w.at(1, int64(stride)*w.i) + w.k },
	}
}

func addInGo(stride int, dst, src []uint32, n int, k uint32) {
	for i := range n {
		dst[stride*i] += src[stride*i] + k
	}
}

// total is sum += src[i] * k.
func total(src string) sketch {
	return sketch{
		name: "total", operands: operands(src), sums: true, c: "sum += src[i] * k;",
		uses: func(b *builder) []plan.Use { return []plan.Use{b.strided(1, 0, 0, true, false)} },
		body: func(w *item) { w.sum += *w.at(0, w.i) * w.k },
	}
}

func totalInGo(src []uint32, k uint32) (sum uint32) {
	for _, v := range src {
		sum += v * k
	}
	return sum
}

// lookUp is dst[i] = table[dst[i]].
func lookUp(dst, table string) sketch {
	return sketch{
		name: "lookup", operands: operands(dst, table), faults: true,
		c: "if (dst[i] >= len(1)) FAULT(dst[i], len(1)) dst[i] = table[dst[i]];",
		uses: func(b *builder) []plan.Use {
			return []plan.Use{b.strided(1, 0, 0, true, true), {Read: b.everything()}}
		},
		body: func(w *item) {
			if index := int64(*w.at(0, w.i)); index >= w.len(1) {
				w.Fault(w.i, 0, index, w.len(1))
			} else {
				*w.at(0, w.i) = *w.at(1, index)
			}
		},
	}
}

var (
	blurSlices, blurArrays = blur("dst", "src").loop(), blur("*dst", "*src").loop()
	blurMixed              = blur("dst", "*src").loop()
	addSlices              = add(1, "dst", "src").loop()
	evenSlices, evenArrays = add(2, "dst", "src").loop(), add(2, "*dst", "*src").loop()
	totalSlice, totalArray = total("src").loop(), total("*src").loop()
	lookUpSlices           = lookUp("dst", "table").loop()
)

// run launches a sketch of two roots beside n and k, as generated code would.
func run[A, B any](l *launch.Loop, o launch.Options, n int, k uint32, a A, b B) bool {
	done, _ := l.Run(o, launch.Copy(&n), launch.Copy(&k), launch.Copy(&a), launch.Copy(&b))
	return done
}

// sum launches a total.
func sum[A any](l *launch.Loop, o launch.Options, n int, k uint32, a A) (sum uint32) {
	if done, _ := l.Run(o, launch.Copy(&n), launch.Copy(&k), launch.Copy(&a), launch.Copy(&sum)); !done {
		panic("the sum did not run")
	}
	return sum
}

var plain launch.Options
