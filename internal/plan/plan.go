// Package plan is the contract between the translator and the runtime: all
// that the runtime knows about a marked loop or an explicit kernel.
//
// A Plan is stored as JSON in generated files, which users commit. A later
// runtime must run every earlier Version, so fields and operations are only
// ever added.
package plan

// Version is the format that this translator writes.
const Version = 2

// A Plan describes one marked loop or explicit kernel, for one choice of type arguments.
type Plan struct {
	Version int    `json:"version"`
	ID      string `json:"id"`   // a digest of the loop's meaning and directives; the key for tuning results
	Name    string `json:"name"` // the enclosing function, as "pkg.F"
	Pos     string `json:"pos"`  // "file.go:line", without directories

	// When selects this plan among the instances of a generic loop.
	When []TypeArg `json:"when,omitempty"`
	// Header is nil for an explicit kernel, whose grid comes from the caller.
	Header *Header `json:"header,omitempty"`
	// Cost ends in a node whose upper bound estimates, in simple operations,
	// the work of the whole loop. It is short, so that small loops are told cheaply.
	Cost Program `json:"cost,omitempty"`
	// Exact says that every variant gives the same bits wherever it runs, so that a launch may change place at any time.
	Exact bool `json:"exact,omitempty"`
	// ExactOnCPU says as much of the variants for goroutines and CPUs alone. They share polynomials that plain Go and GPUs lack.
	ExactOnCPU bool `json:"exactOnCPU,omitempty"`
	// Guessed says that Cost counts a loop whose turns depend on data.
	Guessed bool `json:"guessed,omitempty"`

	Params   []Param   `json:"params,omitempty"`
	Operands []Operand `json:"operands,omitempty"`
	Values   Values    `json:"values,omitzero"`

	// Results are the variables that reductions update. A record is Record
	// 64-bit words. The runtime starts a state with the bytes of Results[k] in
	// the low end of word k and zeros elsewhere, folds every record that the
	// kernels wrote into it with the generated merge function (in order of
	// piece, then of record), and stores back the results that changed.
	Results []Param `json:"results,omitempty"`
	Record  int     `json:"record,omitempty"`
	// Sums says that every result is a float to which its word of each record is added, so that a device can do the folding.
	Sums bool `json:"sums,omitempty"`

	Checks []Check `json:"checks,omitempty"`
	Prints []Print `json:"prints,omitempty"`
	// ChecksRestOn, if not nil, lists the params that, with the tables of rows, decide
	// every check. A launch with the same ones as a launch that passed cannot fail.
	ChecksRestOn []int `json:"checksRestOn,omitzero"`

	// Fusible says that the loop adds a product, which Go's compiler rounds only once on some processors.
	Fusible bool `json:"fusible,omitempty"`
	// Watched has the accesses that the variant for Watch reports.
	Watched []Access `json:"watched,omitempty"`

	// Order, if present, makes this the head of a loop whose order matters. It has no variants, and its phases follow it.
	Order *Order `json:"order,omitempty"`

	// Variants are in order of preference. The first that suits the device, whose
	// requirements hold and whose overlaps are harmless, runs. If the launch's
	// values rule out every one, the original loop runs.
	Variants []Variant `json:"variants"`
}

// A TypeArg says that a root, a nil *T, has a T of this kind, as reflect.Kind prints it.
type TypeArg struct {
	Root int    `json:"root"`
	Kind string `json:"kind"`
	// Names, if present, are the spellings of T itself, as in a Dynamic.
	Names []string `json:"names,omitempty"`
}

// A Path leads from a root to a variable. The roots are the pointers that
// generated code passes to a launch, followed by the addresses of the package
// variables that it lists. A path starts at the variable that its root points
// to. Each step is "*" (follow a pointer), a field's name, or a decimal array
// index. Steps are names, not offsets, so that a struct may differ between platforms.
//
// Behind a nil pointer, every value is zero and every operand is empty; the
// kernel has its own check for the pointer.
type Path struct {
	Root  int      `json:"root"`
	Steps []string `json:"steps,omitempty"`
}

// A Param is a scalar that the runtime reads from the host, and widens to a
// word: integers by their signedness, bools as 0 or 1, floats as their bits.
type Param struct {
	Name string `json:"name"`
	Path Path   `json:"path"`
	Part Part   `json:"part,omitempty"`
	// Type is the kind of a Value, as reflect.Kind prints it but with int64
	// for int and uint64 for uint and uintptr; for Real and Imag, the kind of the part.
	Type string `json:"type,omitempty"`
	// Meets has the classes of objects in which the loop may touch a variable like this one.
	Meets []int `json:"meets,omitempty"`
}

// A Part says what a Param takes from its variable.
type Part string

// The parts of a variable.
const (
	Value Part = ""     // a bool, integer or float
	Real  Part = "real" // of a complex number
	Imag  Part = "imag"
	Len   Part = "len"  // of a slice or string; the number of elements of a *nu.Array, *nu.Array2 or *nu.Array3
	Cap   Part = "cap"  // of a slice
	IsNil Part = "nil"  // of a pointer, slice, map, function or interface
	Dim0  Part = "dim0" // the extents of a *nu.Array2 or *nu.Array3, outermost first
	Dim1  Part = "dim1"
	Dim2  Part = "dim2"

	// Addresses on the host, by which pointers into different operands are compared.
	Address Part = "address" // of the variable itself; 0 behind a nil pointer
	Data    Part = "data"    // of a slice's first element
)

// An Operand is memory that kernels address by byte offset from its first element.
type Operand struct {
	Name string      `json:"name"`
	Kind OperandKind `json:"kind"`
	Path Path        `json:"path"`
	// Elem is the size of an element on the host (of the whole variable, for
	// InPlace). A type of another size means that the generated file is stale.
	Elem int64 `json:"elem"`
	// Cap says that the loop may reslice the operand beyond its length, so that
	// its extent is its capacity.
	Cap bool `json:"cap,omitempty"`
	// Table says that the elements are slices or strings. Kernels see, for each,
	// three words: its byte offset in the next operand, which is of kind Rows;
	// its length; and its capacity (the length for a string, -1 for a nil slice).
	// Tables are never written.
	Table bool   `json:"table,omitempty"`
	Data  []byte `json:"data,omitempty"`
	// Class, if not 0, says that the operand, which is of kind Rows and has no table, is a [Class] of objects.
	Class int `json:"class,omitempty"`
	// Meets has the classes whose objects must not overlap the operand, or each other if that is its own,
	// because the loop could then write through one what it reads or writes through the other.
	Meets []int `json:"meets,omitempty"`
	// Borrowed says that the original loop may read what the operand holds, although no kernel does.
	Borrowed bool `json:"borrowed,omitempty"`
	// Atomic is present if the loop uses sync/atomic on the operand, as other goroutines may meanwhile.
	Atomic Atomic `json:"atomic,omitzero"`
}

// An Atomic says how a loop's atomic operations change an operand.
type Atomic struct {
	Size int64 `json:"size"` // of the widest, in bytes
	// Op is "+", "|" or "&" if that is the only change to the operand, and no result of it is used. Otherwise it is empty.
	Op string `json:"op,omitempty"`
}

// An OperandKind says where an Operand's memory is.
type OperandKind string

// The kinds of operand.
const (
	Slice    OperandKind = "slice"    // Path leads to a slice or string
	InPlace  OperandKind = "inplace"  // Path leads to the memory itself: an array or struct
	Array    OperandKind = "array"    // Path leads to a *nu.Array, *nu.Array2 or *nu.Array3
	Constant OperandKind = "constant" // Data
	// Rows is all the rows of the previous operand, a Table, in any arrangement.
	// If the loop writes them and their elements overlap each other or another
	// operand, the original loop runs.
	Rows OperandKind = "rows"
)

// A Print is one println statement. Args has one entry for each argument.
type Print struct {
	Args []PrintArg `json:"args"`
}

// A PrintArg is constant text if Type is empty, and otherwise takes the next
// word of the log entry (two for a complex number), encoded as a Param is.
type PrintArg struct {
	Type string `json:"type,omitempty"`
	Text string `json:"text,omitempty"`
}
