package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
	"github.com/nugo-gpu/nugo/internal/tracetool"
	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// bin has the programs: launcher (this one), cluster (the example) and work.
var bin string

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "nugo-cluster-"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(bin) }()
	m.Run()
}

var build = sync.OnceValue(func() error {
	checkout, err := scratch.Build(bin)
	for _, args := range [][]string{
		{"go", "build", "-o", filepath.Join(bin, "launcher"), "./internal/check/cluster"},
		{checkout.Nugo, "build", "-o", bin + "/", "./examples/cluster", "./internal/check/cluster/testdata/work"},
	} {
		if err == nil {
			_, err = scratch.Command{Args: args, Dir: checkout.Root}.Run()
		}
	}
	return err
})

// A site says where a shell command's devices 0 and 1 are: it is what comes before the command.
type site []string

var (
	here   = site{"env", "POCL_DEVICES=pthread pthread", "NU_DEVICE=0,1", "NU_ZEROCOPY=0"}
	unlike = site{"env", "POCL_DEVICES=basic pthread", "NU_DEVICE=0,1", "NU_ZEROCOPY=0"}
)

func servers(t testing.TB, flags ...string) site {
	pocl := os.Getenv("POCL_REMOTE")
	if pocl == "" {
		t.Skip("make cluster-test runs this, with PoCL-Remote's folder in $POCL_REMOTE")
	}
	return append(site{filepath.Join(bin, "launcher"), "-pocl", pocl}, flags...)
}

// run runs a script in dir.
func (s site) run(t testing.TB, dir, script string) scratch.Output {
	scratch.SkipIfShort(t)
	require.NoError(t, build())
	out, err := scratch.Command{Args: slices.Concat(s, site{"bash", "-c", script}), Dir: dir, Env: []string{"PATH=" + bin + ":" + os.Getenv("PATH")}}.Run()
	require.NoError(t, err)
	return out
}

// trace runs a command, and returns its output and its events, which the net must allow.
func (s site) trace(t testing.TB, command string) (string, []*tracefile.Event) {
	dir := t.TempDir()
	out, file := s.run(t, dir, "NU_TRACE=run.jsonl "+command), filepath.Join(dir, "run.jsonl")
	require.Zero(t, tracetool.Main([]string{"check", file}, io.Discard, t.Output()))
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	var events []*tracefile.Event
	for r := tracefile.NewReader(bytes.NewReader(text)); ; {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			return out.Stdout, events
		}
		require.NoError(t, err)
		events = append(events, e)
	}
}

// bytesPerStep runs the example on a plate of side n. It returns the median, since shares may move a few times.
func (s site) bytesPerStep(t testing.TB, n int) int64 {
	_, events := s.trace(t, fmt.Sprint("cluster -steps 60 -n ", n))
	steps := []int64{0}
	for _, e := range events {
		if e.Kind == tracefile.Copy && e.Array != 0 {
			steps[len(steps)-1] += e.Bytes
		} else if e.Kind == tracefile.Launch && e.Name == "main.step" && e.Uses[0].Offset < int64(4*n) { // the piece with the first row
			steps = append(steps, 0)
		}
	}
	require.Len(t, steps, 61)
	slices.Sort(steps)
	return steps[len(steps)/2]
}

func inEachSite(t *testing.T, test func(*testing.T, site)) {
	t.Run("here", func(t *testing.T) { test(t, here) })
	t.Run("servers", func(t *testing.T) { test(t, servers(t)) })
}

func TestOnlyHalosTravel(t *testing.T) {
	inEachSite(t, func(t *testing.T, s site) {
		for _, n := range []int{256, 1024} {
			// A row in each direction goes down to the host, and up again.
			require.InDelta(t, 4*4*n, s.bytesPerStep(t, n), 64)
		}
	})
}

// A wait between the two devices' kernels of one step would let only one work at a time.
func TestDevicesWorkAtOnce(t *testing.T) {
	_, events := here.trace(t, "cluster -steps 20 -n 256")
	launched, pairs := map[int64]bool{}, 0
	var first *tracefile.Event
	for _, e := range events {
		switch {
		case e.Kind == tracefile.Launch && e.Name == "main.step" && e.Device == 0:
			first = e
		case e.Kind == tracefile.Launch && first != nil:
			first, pairs = nil, pairs+1
		case e.Kind == tracefile.Wait && first != nil && e.Dur > 0:
			require.False(t, launched[e.After[0]] && e.After[0] >= first.ID, "the host waits for device 0's kernel before it queues device 1's")
		}
		if e.Device == 0 && e.Kind != tracefile.Done {
			launched[e.ID] = true
		}
	}
	require.Equal(t, 20, pairs)
}

func TestSumsKeepTheirBitsAsSharesMove(t *testing.T) {
	inEachSite(t, func(t *testing.T, s site) {
		out, events := s.trace(t, "work triangle")
		require.Len(t, slices.Compact(strings.Fields(out)), 1)
		var devices []int
		for _, e := range events {
			if e.Kind == tracefile.Launch {
				devices = append(devices, e.Device)
			}
		}
		require.Len(t, devices, 12*32)
		shares := slices.CompactFunc(slices.Collect(slices.Chunk(devices, 32)), slices.Equal)
		require.Greater(t, len(shares), 1, "the shares never moved")
	})
}

func TestUnlikeDevicesKeepToStoredSpeeds(t *testing.T) {
	dir := t.TempDir()
	out := unlike.run(t, dir, "export NU_CACHE=$PWD/cache; work triangle; cat cache/speeds/* >&2; work triangle; cat cache/speeds/* >&2")
	require.Len(t, slices.Compact(strings.Fields(out.Stdout)), 1)
	require.Contains(t, out.Stderr, "nugo-speeds-1")
	require.Equal(t, out.Stderr[:len(out.Stderr)/2], out.Stderr[len(out.Stderr)/2:])
}

func TestADeadServerIsAnError(t *testing.T) {
	const example = "cluster -n 256 -steps "
	for name, accident := range map[string]string{
		"killed":      "kill -9 $SERVER1",
		"both killed": "kill -9 $SERVER0 $SERVER1",
		"cut off":     "ip route add blackhole 127.0.0.3 table local",
	} {
		t.Run(name, func(t *testing.T) {
			s := servers(t)
			out := s.run(t, t.TempDir(), "timeout 120 "+example+"10000000 | { head -n 2; "+accident+"; cat; }; echo status ${PIPESTATUS[0]} >&2")
			require.Regexp(t, `the connection to the server of device \d is lost(?s:.*)status 2\n`, out.Stderr)
			// All that it printed before is right.
			require.Equal(t, s.run(t, t.TempDir(), fmt.Sprint(example, 100*strings.Count(out.Stdout, "\n"))).Stdout, out.Stdout)
		})
	}
}

func TestServersStartOnlyInANewNamespace(t *testing.T) {
	down, up := net.Interface{Flags: net.FlagLoopback}, net.Interface{Flags: net.FlagUp}
	require.True(t, isNew([]net.Interface{down}))
	require.False(t, isNew([]net.Interface{down, up}))
	require.False(t, isNew(nil))
}

// BenchmarkUneven compares two servers, one of them three times slower, with the sum of their speeds alone.
func BenchmarkUneven(b *testing.B) {
	s := servers(b, "-slower", "3")
	var slower, first, later []float64
	for b.Loop() {
		var fast, slow, both [2]float64
		out := s.run(b, b.TempDir(), "for devices in 0 1 0,1; do NU_DEVICE=$devices work churn; done")
		_, err := fmt.Sscan(out.Stdout, &fast[0], &fast[1], &slow[0], &slow[1], &both[0], &both[1])
		require.NoError(b, err)
		ideal := 1 / (1/fast[1] + 1/slow[1])
		slower, first, later = append(slower, slow[1]/fast[1]), append(first, 100*ideal/both[0]), append(later, 100*ideal/both[1])
		b.Logf("seconds: %.2f alone, %.2f alone, %.2f together at first, %.2f later", fast[1], slow[1], both[0], both[1])
	}
	for unit, values := range map[string][]float64{"times-slower": slower, "%-of-sum-at-first": first, "%-of-sum": later} {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
}

// BenchmarkHalos reports the bytes that a stencil moves in a step over two servers.
func BenchmarkHalos(b *testing.B) {
	s := servers(b)
	for b.Loop() {
		for _, n := range []int{256, 1024} {
			b.ReportMetric(float64(s.bytesPerStep(b, n)), fmt.Sprint("bytes/step-at-", n))
		}
	}
}
