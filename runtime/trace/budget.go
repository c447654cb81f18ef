package trace

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// A Budget is the most copying that a test allows. It counts copies of the
// program's arrays and slices, not the few bytes that the runtime moves for
// itself, such as a reduction's result.
//
// A device that shares the host's memory copies nothing, so set NU_ZEROCOPY=0.
type Budget struct {
	Uploads, Downloads int
	Bytes              int64 // in both directions; zero means no limit
}

// Check reads a trace. If it is over budget, the error says where the copies were made, and why.
func (b Budget) Check(r io.Reader) error {
	type site struct{ pos, dir, name, why string }
	var (
		spent  Budget
		sites  []site
		counts = map[site]int{}
	)
	tr := tracefile.NewReader(r)
	for {
		e, err := tr.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return fmt.Errorf("trace: %w", err)
		}
		if e.Kind != tracefile.Copy || e.Array == 0 {
			continue
		}
		if spent.Bytes += e.Bytes; e.Dir == tracefile.Upload {
			spent.Uploads++
		} else {
			spent.Downloads++
		}
		s := site{e.Pos, e.Dir, e.Name, e.Why}
		if counts[s]++; counts[s] == 1 {
			sites = append(sites, s)
		}
	}
	if tr.Truncated() {
		return errors.New("trace: the trace is cut short, so its copies cannot be counted")
	}
	if spent.Uploads <= b.Uploads && spent.Downloads <= b.Downloads && (b.Bytes == 0 || spent.Bytes <= b.Bytes) {
		return nil
	}
	var msg strings.Builder
	fmt.Fprintf(&msg, "trace: the copies, %+v, are over the budget, %+v", spent, b)
	for _, s := range sites {
		fmt.Fprintf(&msg, "\n\t%s: %d x %s of %s: %s", s.pos, counts[s], s.dir, s.name, s.why)
	}
	return errors.New(msg.String())
}
