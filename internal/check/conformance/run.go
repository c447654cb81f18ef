package conformance

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// A Setting is a driver and a schedule to run cases with.
type Setting struct {
	Env []string
	// PoCL says that the driver is PoCL, whose own log then shows whether kernels were launched and data copied.
	// Only its kernels can be called directly.
	PoCL bool
	// Quiet makes anything on standard error a failure: that is how Oclgrind reports.
	Quiet bool
	// NoDevice leaves only the run on goroutines.
	NoDevice bool
}

// ErrNeedsPoCL is the result of a case that sets PoCL's variables, on another driver.
var ErrNeedsPoCL = errors.New("this case needs PoCL")

var (
	launch   = regexp.MustCompile(`Created (immediate command )?event .* Command ndrange_kernel`)
	transfer = regexp.MustCompile(`Created (immediate command )?event .* Command (read|write|map)_buffer`)
)

// Run runs a case on the device, with and without shared memory and by direct launches, and on goroutines.
func (s Suite) Run(c Case, setting Setting) error {
	if !setting.PoCL && slices.ContainsFunc(c.Env, func(v string) bool { return strings.HasPrefix(v, "POCL_") }) {
		return ErrNeedsPoCL
	}
	env := slices.Concat([]string{"NU_DEVICE=opencl"}, setting.Env, c.Env)
	if setting.PoCL {
		env = append(env, "POCL_DEBUG=events")
	}
	dir, err := os.MkdirTemp("", "nugo-trace")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // A folder left behind does no harm.
	for _, mode := range []string{"NU_DIRECT=0", "NU_DIRECT=1", "NU_ZEROCOPY=0", "NU_DEVICE=host"} {
		if mode == "NU_DIRECT=1" && !setting.PoCL || mode != "NU_DEVICE=host" && setting.NoDevice {
			continue
		}
		// The runtime takes short cuts when it is not traced, so most cases run both ways.
		trace := ""
		if mode == "NU_ZEROCOPY=0" || mode == "NU_DIRECT=0" && strings.HasPrefix(c.Name, "arrays/") {
			trace = filepath.Join(dir, "run.jsonl")
		}
		out, err := scratch.Command{Args: []string{s.Program, c.Name}, Env: append(env, mode, "NU_TRACE="+trace), Timeout: 5 * time.Minute}.Run()
		if err == nil {
			err = compare(out.Stdout, c.Want)
		}
		if err == nil && setting.PoCL && mode != "NU_DIRECT=1" && mode != "NU_DEVICE=host" {
			err = count(c, out.Stderr, mode == "NU_ZEROCOPY=0")
		}
		if err == nil && setting.Quiet && out.Stderr != "" {
			err = errors.New(scratch.Head(out.Stderr, 24))
		}
		if err == nil && trace != "" && c.Launches > 0 {
			err = CheckTrace(trace, out.Stderr, setting.PoCL)
		}
		if err == nil && (c.Megabytes > 0 || c.Waits > 0) && mode == "NU_ZEROCOPY=0" {
			err = weigh(trace, c)
		}
		if err != nil {
			return fmt.Errorf("with %s: %w", mode, err)
		}
	}
	return nil
}

func compare(got, want string) error {
	wantLines := strings.Split(want+"<end>", "\n")
	for i, line := range strings.Split(got+"<end>", "\n") {
		if line != wantLines[i] {
			return fmt.Errorf("line %d: got %.200q, want %.200q", i+1, line, wantLines[i])
		}
	}
	return nil
}

// count checks PoCL's log against the case's limits.
func count(c Case, log string, separate bool) error {
	if n := len(launch.FindAllString(log, -1)); n < c.Launches {
		return fmt.Errorf("%d launches, want at least %d", n, c.Launches)
	}
	if n := len(transfer.FindAllString(log, -1)); separate && c.Copies >= 0 && n > c.Copies {
		return fmt.Errorf("%d transfers, want at most %d", n, c.Copies)
	}
	return nil
}

// weigh checks a trace against the case's limits on megabytes and waits.
func weigh(trace string, c Case) error {
	file, err := os.Open(trace)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // It is only read.
	moved, waits := 0.0, 0
	for events := tracefile.NewReader(file); ; {
		switch e, err := events.Next(); {
		case errors.Is(err, io.EOF) && c.Megabytes > 0 && (moved == 0 || moved > c.Megabytes):
			return fmt.Errorf("%.2f MB transferred, want some, and at most %g", moved, c.Megabytes)
		case errors.Is(err, io.EOF) && c.Waits > 0 && waits > c.Waits:
			return fmt.Errorf("%d waits, want at most %d", waits, c.Waits)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case e.Kind == tracefile.Copy:
			moved += float64(e.Bytes) / 1e6
		case e.Kind == tracefile.Wait && e.Dur > 0:
			waits++
		}
	}
}
