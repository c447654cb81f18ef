package plan

// Watch is the target of a variant that tests the user's word. Its one step is a Go function, as for Host,
// whose item is the number of an iteration. The runtime calls it for each in order, on a copy of the data.
//
// Before each access that might meet another iteration's, it prints: the statement is an index into
// the plan's Watched, and the words are the byte offset in the operand, the value if it is a store (else 0),
// and the index of each loop around it that is declared independent, outermost first. There are at most MaxIndices.
const Watch Target = "watch"

// An Access is a place where a loop uses an operand that it writes.
type Access struct {
	Operand int    `json:"operand"`
	Size    int64  `json:"size"` // in bytes
	Does    Does   `json:"does"`
	Text    string `json:"text"` // the Go expression
	Pos     string `json:"pos"`
}

// MaxIndices is how many loops a directive can declare independent.
const MaxIndices = 3

// Does says what an Access does, as a verb for messages.
type Does string

// The kinds of access. Updates commute with each other, so they may meet.
const (
	Reads   Does = "reads"
	Writes  Does = "writes"
	Updates Does = "updates"
)
