package plan

// Values is what a plan says about interfaces, function values, maps, and objects behind pointers.
type Values struct {
	// Guards select this plan among the instances of a loop. Each path may rely on the guards before it.
	// If no instance is selected, the original loop runs.
	Guards []Guard `json:"guards,omitempty"`
	// Roomier says that the next plan is the same loop with more memory for each iteration.
	// It takes this one's place once a check that is marked Retry has failed.
	Roomier bool `json:"roomier,omitempty"`

	// The graph of objects that the loop may reach. Classes and cases are numbered from 1.
	Classes []Class   `json:"classes,omitempty"`
	Entries []Entry   `json:"entries,omitempty"`
	Cases   []Dynamic `json:"cases,omitempty"`
	// Directories are the classes that links of the kind ToMap lead to.
	Directories []int `json:"directories,omitempty"`

	Made []Made `json:"made,omitempty"`
}

// Further steps of a Path. Behind a function value there are no types: a step "+8" adds an offset, "*" follows a pointer,
// and StringStep says that the variable is a string.
const (
	// InterfaceStep and AnyStep lead from an interface, with methods or without, to the value that a Guard has found in it.
	InterfaceStep = "(interface)"
	AnyStep       = "(any)"
	// ClosureStep leads from a function value to its closure.
	ClosureStep = "(func)"
	StringStep  = "(string)"
)

// Further parts of a variable.
const (
	Ref      Part = "ref"      // the variable's place in the graph; 0 behind a nil pointer
	Elements Part = "elements" // the place in the graph of the elements of a slice or string
	Slots    Part = "slots"    // the place in the graph of a map's table; see ToMap
	// CaseWord has no variable, and its only step is the number of a case. It is the word by which the graph
	// shows that case: an interface's first word, or a closure's.
	CaseWord Part = "case"
	// These have no variable either. Their only step is an index in Directories.
	Directory     Part = "directory" // its place in the graph
	DirectoryMask Part = "mask"      // the number of its entries, less one
)

// A Guard says what an interface or a function value holds.
type Guard struct {
	Name string   `json:"name"`
	Path Path     `json:"path"`
	Kind LinkKind `json:"kind"`
	Is   Dynamic  `json:"is,omitzero"`
}

// A Dynamic is a type that an interface may hold, or a function. The zero Dynamic is nil.
type Dynamic struct {
	// Names are the spellings of a type, with whole import paths, or of a function's symbol.
	// For a function literal they end at the dot after its package.
	Names []string `json:"names,omitempty"`
	Size  int64    `json:"size,omitempty"` // of a type, or of what a pointer points to
	// A function literal is in the declaration Around, such as T.Method. It starts at a Line of a file whose path ends in File.
	Around string `json:"around,omitempty"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	// Program says that its package is a main, from which no other inlines.
	Program bool `json:"program,omitempty"`
}

// A Class is the objects that the loop reaches in one way, such as all the nodes of a tree. They have Go's layout.
// Kernels see an operand for each class that they touch, in which an object's offset is the pointer to it: its address
// where a device can follow Go's pointers, and otherwise its place in a copy of the graph.
type Class struct {
	Name  string `json:"name"`
	Size  int64  `json:"size"` // of an object, or of an element of a slice
	Links []Link `json:"links,omitempty"`
	// Compared says that pointers to these objects are compared, so they belong to the graph even if nothing reads them.
	Compared bool `json:"compared,omitempty"`
	Written  bool `json:"written,omitempty"`
	// Updated says that the loop may read a field that it writes.
	Updated bool `json:"updated,omitempty"`
}

// A Link is Count words or headers in an object, Stride bytes apart, that lead to objects of the class To.
type Link struct {
	Kind   LinkKind `json:"kind"`
	Offset int64    `json:"offset,omitempty"`
	Count  int64    `json:"count"`
	Stride int64    `json:"stride,omitempty"`
	To     int      `json:"to,omitempty"`
	// Arms are what an interface or a function value may hold. With anything else but nil, the original loop runs.
	Arms []Arm `json:"arms,omitempty"`
}

// An Arm says to which class an interface's second word, or a function value, leads in one case.
type Arm struct {
	Case int `json:"case"`
	To   int `json:"to,omitempty"`
}

// A LinkKind says what sort of value leads on.
type LinkKind string

// The kinds of link.
const (
	ToObject    LinkKind = "pointer"
	ToSlice     LinkKind = "slice"
	ToString    LinkKind = "string"
	ToInterface LinkKind = "interface" // with methods
	ToAny       LinkKind = "any"
	ToFunc      LinkKind = "func" // To is the class of every closure's first word
	// ToMap, in an Entry, makes a table of 1<<bits.Len(2*len(m)) slots, each a struct{ bool; key; value }. A key is in
	// the first slot, from its hash on, that was free. The hash starts as 0, takes in each of the key's integers, bools
	// and bytes of strings x as (hash^x)*HashFactor, and ends shifted right by 32. A float with the bits b
	// counts as b^b>>32, but -0 as 0, and a complex number as its two parts.
	//
	// In a Link, it makes such a table for each map, and enters it in a directory. That is a table too, of
	// struct{ word, len int; slots []slot }, keyed by the map's word. A free entry has the word 0, and one free slot.
	ToMap LinkKind = "map"
)

// HashFactor is the multiplier of ToMap's hash.
const HashFactor uint64 = 0x9e3779b97f4a7c15

// An Entry is a captured variable at which the graph starts. With ToObject, the variable itself is the object.
type Entry struct {
	Name string   `json:"name"`
	Path Path     `json:"path"`
	Kind LinkKind `json:"kind"`
	To   int      `json:"to"`
}

// Made says that iteration k starts with rows[k] = make(T, Len, Cap), which the runtime does for all before the launch.
type Made struct {
	Name string `json:"name"`
	Path Path   `json:"path"`
	Len  []Term `json:"len"`
	Cap  []Term `json:"cap"`
}

// A Term is part of a sum: Factor times some params, and times the iteration's number to a Power.
type Term struct {
	Factor int64   `json:"factor"`
	Params []Param `json:"params,omitempty"`
	Power  int     `json:"power,omitempty"`
}
