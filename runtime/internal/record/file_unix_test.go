//go:build linux || darwin

package record

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFromEnv(t *testing.T) {
	if events, err := strconv.Atoi(os.Getenv("RECORD_CHILD")); err == nil {
		for i := range events {
			// Some events are longer than a block.
			Emit(&Event{Kind: Declare, Array: NewArray(), Name: strings.Repeat("x", i%100+i%5000/4999*2*block)})
		}
		require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
		select {}
	}
	child := func(file string, events int) string {
		cmd := exec.Command(os.Args[0], "-test.run=TestFromEnv")
		cmd.Env = append(os.Environ(), "RECORD_CHILD="+strconv.Itoa(events), "NU_TRACE="+file)
		out, err := cmd.CombinedOutput()
		require.EqualError(t, err, "signal: killed")
		return string(out)
	}
	file := filepath.Join(t.TempDir(), "run.jsonl")
	for _, events := range []int{20_000, 1} {
		require.Empty(t, child(file, events))
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		require.Equal(t, events > 1, bytes.HasSuffix(text, []byte(" ")), "only a long trace is mapped")
		got, _ := decode(t, string(text))
		require.Len(t, got, 1+events)
		for i, e := range got {
			require.EqualValues(t, i, e.Array)
		}
	}

	require.Contains(t, child(filepath.Join(file, "x"), 1), "the program goes on without a trace")

	held, err := create(file)
	require.NoError(t, err)
	_, err = held.Write([]byte("{}\n"))
	require.NoError(t, err)
	require.Contains(t, child(file, 1), "another process is recording")
	_, err = held.Write([]byte("{}\n"))
	require.NoError(t, err)
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, "{}\n{}\n", string(text))
}

func TestTruncatingAMappedFileOnlyEndsTheTrace(t *testing.T) {
	file := filepath.Join(t.TempDir(), "run.jsonl")
	w, err := create(file)
	require.NoError(t, err)
	stop := Start(w)
	Emit(&Event{Kind: Read, Name: strings.Repeat("x", mapFrom)})
	Emit(&Event{Kind: Read})
	require.NoError(t, os.Truncate(file, 0))
	Emit(&Event{Kind: Read})
	require.False(t, On())
	require.ErrorContains(t, stop(), "the file has shrunk")
}
