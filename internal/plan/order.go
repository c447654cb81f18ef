package plan

// MaxLists bounds the slices that one loop appends to, and its arrays of buckets.
const MaxLists = 8

// An Order says how to run a loop whose order matters. The runtime takes the loop a piece at a time,
// cuts a piece into tiles of equally many iterations, and runs the phases one after another.
//
// A phase is an ordinary plan, usually of a loop over the tiles. After the loop's own roots and its package
// variables, it has one more root, a [Progress]. If a phase cannot run, or a Retry check fails in it,
// the original loop takes over at the start of the piece, on which only the last phase has an effect.
type Order struct {
	Phases []Phase `json:"phases"`
	// TileBytes is the size of a tile's part of Progress.Totals.
	TileBytes int64 `json:"tileBytes,omitempty"`
	// KeptBytes is the size of an iteration's part of Progress.Kept.
	KeptBytes int64 `json:"keptBytes,omitempty"`
	// Appended has the operands that the loop appends to. They get their Progress.Lengths before the Final phase.
	Appended []int `json:"appended,omitempty"`
	// Buckets has an entry for each of Progress.Rows.
	Buckets []Buckets `json:"buckets,omitempty"`
}

// A Phase is a plan, and its part in an Order.
type Phase struct {
	Role Role `json:"role"`
	// Plan counts from the head, among the loop's plans.
	Plan int `json:"plan"`
}

// A Role is what a phase does.
type Role string

// The roles.
const (
	// Find lowers Progress.Leaving to the first tile that leaves the loop; the piece then ends before it. It may also do what Totals does.
	Find Role = "find"
	// Totals finds what each tile adds to some running values.
	Totals Role = "totals"
	// Starts finds the values with which each tile starts. It runs for each sweep of a tree over the tiles.
	Starts Role = "starts"
	// Final runs the iterations.
	Final Role = "final"
)

// Buckets describes an array of running values, of which each tile has a row of its own.
type Buckets struct {
	// Len counts the elements. Its Param is one of the head's.
	Len Bound `json:"len"`
	// Bytes is what a row needs for each.
	Bytes int64 `json:"bytes"`
}

// Progress is what the runtime and the phases tell each other. Plans name its fields.
type Progress struct {
	// The piece is Tiles tiles of Size iterations, from iteration number From.
	From, Size, Tiles int64
	Leaving           int64
	Lengths           [MaxLists]int64
	// Totals and Rows have a part for each tile, and then for each group of a sweep. A row is Pitch bytes after the one before.
	// Like Kept, they start with any contents.
	Totals []byte
	Rows   [MaxLists][]byte
	Pitch  [MaxLists]int64
	// Kept has an array of Span elements for each value that an iteration computes only once.
	Kept []byte
	Span int64

	// A sweep is one launch of a Starts phase, over the parts from First to End. They make Groups groups of Radix,
	// whose own parts follow them. On the way up, each group gets its totals. On the way down, it hands its starts
	// to its members; the only group of the top level has those of the piece.
	First, End, Radix, Groups int64
	Down                      int64 // 1 or 0
	// Cells is Groups times Width, the most elements that any Buckets have.
	Cells, Width int64
}
