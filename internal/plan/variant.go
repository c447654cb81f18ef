package plan

// A Variant is one way to run a plan. It refers only to the plan's params,
// operands, checks and prints.
//
// # Arguments
//
// All of a variant's kernels take the same arguments:
//
//  1. The words, by value as one struct (in a buffer, if Indirect): each of the
//     plan's Params; for each Operand, the signed byte offset of its first
//     element from the start of its buffer; each of the variant's Words. One
//     zero word stands in if there are none.
//  2. A buffer for each Operand. It need only hold the bytes that Uses name,
//     widened to multiples of 4 in host addresses, and device addresses equal
//     host addresses modulo 8. Operands that overlap on the host, if either is
//     written, overlap likewise on the device. An unused buffer may be any buffer.
//  3. A buffer for each Scratch, with any contents, aligned to 128 bytes.
//  4. If the plan has a Record: a buffer for Records records, all of which the kernels write.
//  5. If Faults: the fault buffer. See [DecodeFault].
//  6. If Prints: the log buffer. See [LogWords].
//  7. If Claims: a buffer of [ClaimBytes], zero at first, which no other kernel uses
//     meanwhile. Each step leaves it fit for any other, so one buffer serves a queue for good.
//
// From version 2 on, the source has two macros, which are empty unless the runtime defines them: NU_MORE
// ends each kernel's parameters, and NU_FIRST starts its body, where it may return or change words.w.
//
// Go functions for goroutines get the same words, and a pointer for each of
// items 2 to 4. They report faults and prints by calls.
type Variant struct {
	Name   string `json:"name"` // unique in the plan
	Target Target `json:"target"`
	// Schedule is the text of //nu:schedule that asks for this variant, by which tuning knows it. In version 1 it is only for people.
	Schedule string `json:"schedule,omitempty"`
	// Trial marks a candidate that runs only if tuning chose it.
	Trial bool `json:"trial,omitempty"`
	// Source is OpenCL C 1.2. Generated files keep it beside the JSON, to be readable.
	Source string `json:"source,omitempty"`
	Needs  Needs  `json:"needs,omitzero"`

	// Program computes every Node below, for the iterations of the outermost
	// loop that one launch covers. A loop may be cut into any ranges of them.
	Program Program       `json:"program"`
	Require []Requirement `json:"require,omitempty"`
	// Uses has an entry for each Operand.
	Uses []Use `json:"uses,omitempty"`
	// Trips counts the iterations of each loop that runs in parallel, outermost first.
	Trips []Node `json:"trips,omitempty"`
	// Distinct says that no written operand may overlap another, however harmlessly.
	Distinct bool `json:"distinct,omitempty"`

	Words    []Node `json:"words,omitempty"`
	Indirect bool   `json:"indirect,omitempty"`
	Scratch  []Node `json:"scratch,omitempty"` // sizes in bytes; possibly zero
	Records  Node   `json:"records,omitempty"`
	Faults   bool   `json:"faults,omitempty"`
	Prints   bool   `json:"prints,omitempty"`
	Claims   bool   `json:"claims,omitempty"`
	Steps    []Step `json:"steps"`
}

// The work-items of a CPU share out tiles through counters, 128 bytes apart: one for each of them, and one more.
const (
	ClaimBytes  = 64 << 10
	MaxClaimers = ClaimBytes/128 - 1
)

// A Target is a class of device.
type Target string

// The targets. Every plan of a loop has variants for each. An explicit kernel
// has one variant, for GPU, which any OpenCL device runs.
const (
	CPU  Target = "cpu"  // OpenCL: a work-item runs a tile of iterations, in vector lanes
	GPU  Target = "gpu"  // OpenCL: many small work-items. Correct on any device.
	Host Target = "host" // goroutines: Steps are Go functions over a one-dimensional grid
)

// Needs is what a device must offer. A variant with FastMath asks for neither
// Denormals nor ExactDivide.
type Needs struct {
	Float64     bool  `json:"float64,omitempty"`
	Denormals   bool  `json:"denormals,omitempty"`   // in float32
	ExactDivide bool  `json:"exactDivide,omitempty"` // -cl-fp32-correctly-rounded-divide-sqrt, or float64 and -DNU_WIDE_DIVIDE
	Atomics64   bool  `json:"atomics64,omitempty"`   // cl_khr_int64_base_atomics
	Local       int64 `json:"local,omitempty"`       // bytes of local memory
	Private     int64 `json:"private,omitempty"`     // bytes of arrays in each work-item
	// FastMath asks for -cl-unsafe-math-optimizations, which leaves NaN and infinities alone.
	FastMath bool `json:"fastmath,omitempty"`
}

// A Requirement is a node that must [Interval.Holds].
type Requirement struct {
	Node Node   `json:"node"`
	Why  string `json:"why"` // what it establishes, such as "a[i+1] is in range"
}

// A Use says which bytes of an operand a launch may touch, as offsets from its
// first element. The runtime intersects them with the operand's extent.
type Use struct {
	Read  Node `json:"read,omitempty"`
	Write Node `json:"write,omitempty"`
	// Dense holds, if present, when a launch without a fault writes every byte of Write.
	Dense Node `json:"dense,omitempty"`
	// Strides and Rest, if present, place each iteration's accesses: iteration
	// (k0, k1, ...) of the Trips touches only k0*Strides[0] + k1*Strides[1] + ... + Rest.
	Strides []Node `json:"strides,omitempty"`
	Rest    Node   `json:"rest,omitempty"`
	// Rounded says that floats written here may differ from Go's by rounding.
	Rounded bool `json:"rounded,omitempty"`
	// Fields lays out one element, for comparing results and naming a difference.
	Fields []Field `json:"fields,omitempty"`
}

// A Field is a run of Count scalars of one Type, as in a Param, at a byte offset.
type Field struct {
	Offset int64  `json:"offset,omitempty"`
	Count  int64  `json:"count"`
	Type   string `json:"type"`
}

// A Step is one kernel launch. Steps run in order; one with an empty grid is skipped.
type Step struct {
	Kernel string `json:"kernel"`
	// Global and Local have dimension 0 first, and are absent for an explicit
	// kernel. The runtime may cut Local down to what the device allows, and rounds
	// Global up to whole groups. If the plan has a Record, it keeps the number of groups instead.
	Global []Node `json:"global,omitempty"`
	Local  []Node `json:"local,omitempty"`
	// Fixed says that the kernel needs exactly Local: a device that cannot give it cannot run the variant.
	Fixed bool `json:"fixed,omitempty"`
	// Tiles, if present, counts the tiles that a CPU's work-items claim, and says that the kernel has an entry:
	//
	//	void entry(const ulong *arguments, ulong first, ulong end)
	//
	// That runs some of the tiles on the caller's thread. Its arguments are the words, then the address of each
	// buffer but the claims. If the source is built with -DNU_CALLABLE, a launch of the kernel in
	// two dimensions does nothing but store the entry's address at the start of the claims.
	Tiles Node `json:"tiles,omitempty"`
}

// Harmless reports whether operands a and b may overlap as they do, b starting
// distance bytes after a: no two parallel iterations meet at a byte.
// vals holds the values of v's Program.
func (v *Variant) Harmless(vals []Interval, a, b int, distance int64) bool {
	ua, ub := &v.Uses[a], &v.Uses[b]
	if v.Distinct || ua.Rest == 0 || ub.Rest == 0 {
		return false
	}
	var terms [maxTerms]term
	for d, trip := range v.Trips {
		s, n := vals[ua.Strides[d]], vals[trip].Hi
		if s != vals[ub.Strides[d]] || !s.IsPoint() {
			return false
		}
		terms[d] = term{s.Lo, Interval{1 - n, n - 1}}
	}
	gap := vals[ub.Rest].add(Point(distance)).sub(vals[ua.Rest])
	for d := range v.Trips {
		last := terms[d].x.Hi
		for _, x := range [...]Interval{{1, last}, {-last, -1}} {
			terms[d].x = x
			if solvable(terms[d:len(v.Trips)], gap).Hi != 0 {
				return false
			}
		}
	}
	return true
}
