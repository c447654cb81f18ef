package tracefile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
)

// maxLine is far above any real event, and keeps a foreign file from filling memory.
const maxLine = 16 << 20

// A Reader reads a trace, event by event. It ignores blank lines, carriage
// returns and a byte-order mark.
type Reader struct {
	lines     *bufio.Scanner
	line      int
	unended   bool // the current line has no newline
	begun     bool
	truncated bool
}

// An Error is a line that is not an event of a trace.
type Error struct {
	Line int
	Msg  string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Msg) }

// NewReader returns a Reader of r.
func NewReader(r io.Reader) *Reader {
	tr := &Reader{lines: bufio.NewScanner(r)}
	tr.lines.Buffer(make([]byte, 64<<10), maxLine)
	tr.lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		n, line, err := bufio.ScanLines(data, atEOF)
		tr.unended = n > 0 && data[n-1] != '\n'
		return n, line, err
	})
	return tr
}

// Line returns the line of the event that Next last returned.
func (r *Reader) Line() int { return r.line }

// Truncated reports, after Next has returned io.EOF, whether the trace ended in
// the middle of a line.
func (r *Reader) Truncated() bool { return r.truncated }

// Next returns the next event, the first being the [Header], and io.EOF after
// the last whole one. Bad contents give an [*Error].
func (r *Reader) Next() (*Event, error) {
	for r.lines.Scan() {
		r.line++
		text := r.lines.Bytes()
		if r.line == 1 {
			text = bytes.TrimPrefix(text, []byte("\ufeff"))
		}
		if text = bytes.TrimSpace(text); len(text) == 0 {
			continue
		}
		if !r.begun {
			r.begun = true
			return r.header(text)
		}
		e := new(Event)
		err := json.Unmarshal(text, e)
		if err != nil && r.unended && isCutShort(r.lines.Bytes()) {
			r.truncated = true
			break
		}
		if err == nil {
			err = validate(e)
		}
		if err != nil {
			return nil, r.errorf("damaged event: %v; record the trace again", err)
		}
		return e, nil
	}
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		r.line++
		return nil, r.errorf("a line of over %d MiB is not an event; %s", maxLine>>20, howToRecord)
	case err != nil:
		return nil, err
	case !r.begun:
		r.line = 1
		return nil, r.errorf("the trace is empty; %s", howToRecord)
	}
	return nil, io.EOF
}

const howToRecord = "record one with NU_TRACE=run.jsonl"

func (r *Reader) errorf(format string, args ...any) error {
	return &Error{r.line, fmt.Sprintf(format, args...)}
}

// isCutShort tells whether a last line is an event that was being written: from
// its start or, in a long trace, over spaces and with its opening brace last.
func isCutShort(line []byte) bool {
	err := json.NewDecoder(bytes.NewReader(line)).Decode(new(any))
	return line[0] == ' ' || line[0] == '{' && errors.Is(err, io.ErrUnexpectedEOF)
}

func (r *Reader) header(text []byte) (*Event, error) {
	// A later version may have changed any other field, so that error comes last.
	e := new(Event)
	err := json.Unmarshal(text, e)
	switch {
	case e.Format == Format && e.Version > Version:
		return nil, r.errorf("the trace has version %d, and this nugo reads up to version %d; use a newer nugo", e.Version, Version)
	case bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")):
		return nil, r.errorf("the file is in UTF-16, and a trace is in UTF-8; save it again as that")
	case err != nil && bytes.HasPrefix(text, []byte("{")) && bytes.Contains(text, []byte(`"`+Format+`"`)):
		return nil, r.errorf("damaged event: %v; record the trace again", err)
	case err != nil || e.Kind != Header || e.Format != Format || e.Version < 1:
		return nil, r.errorf("this is not the start of a nugo trace; %s", howToRecord)
	}
	return e, nil
}

// validate leaves every number in a range where sums cannot overflow.
func validate(e *Event) error {
	const most = 1 << 56
	outside := func(limit int64, numbers ...int64) bool {
		for _, n := range numbers {
			if n < 0 || n > limit {
				return true
			}
		}
		return false
	}
	switch e.Kind {
	case Header:
		return errors.New("a second trace begins here, as when two processes share one NU_TRACE")
	case Copy, Fill, Move, Launch, Done:
		if e.ID <= 0 {
			return fmt.Errorf("a %s needs an id", e.Kind)
		}
	case Device, Declare, Alloc, Free, Wait, Read, Write, Host, Build, Driver:
	default:
		return fmt.Errorf("unknown kind %q", e.Kind)
	}
	if e.Kind == Copy && e.Dir != Upload && e.Dir != Download {
		return fmt.Errorf("a copy's dir is %q or %q, not %q", Upload, Download, e.Dir)
	}
	if e.Kind != Copy && e.Dir != "" {
		return fmt.Errorf("a %s has no dir", e.Kind)
	}
	bad := outside(most, e.T, e.Dur, e.Offset, e.Bytes, e.Steps) || outside(most>>11, e.Array) ||
		outside(math.MaxUint16, int64(e.Device)) || e.Stream != int(int32(e.Stream))
	for _, u := range e.Uses {
		if u.Mode != In && u.Mode != Out && u.Mode != InOut {
			return fmt.Errorf("unknown mode %q", u.Mode)
		}
		bad = bad || outside(most, u.Offset, u.Bytes) || outside(most>>11, u.Array)
	}
	if bad {
		return errors.New("a number is out of range")
	}
	return nil
}
