package launch_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

var cacheDir string

func TestMain(m *testing.M) {
	os.Exit(func() int {
		dir, err := os.MkdirTemp("", "nugo-test-")
		if err == nil {
			err = os.Setenv("POCL_DEVICES", "pthread pthread")
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
		defer func() { _ = os.RemoveAll(dir) }()
		cacheDir = dir
		return m.Run()
	}())
}

// The ways in which a launch can reach its data.
const (
	shared   = "NU_DEVICE=cpu"
	views    = "NU_DEVICE=cpu AS=integrated-gpu"
	separate = "NU_DEVICE=cpu NU_ZEROCOPY=0"
	small    = "NU_DEVICE=cpu NU_ZEROCOPY=0 NU_MEMORY=96KiB"
	twoApart = "NU_DEVICE=0,1 NU_ZEROCOPY=0"
	twoHere  = "NU_DEVICE=0,1"
	host     = "NU_DEVICE=host"
)

var everyMode = []string{shared, views, separate, small, twoApart, twoHere, host}

func parse(vars string) *settings.Settings {
	env := map[string]string{"NU_CACHE": cacheDir}
	for v := range strings.FieldsSeq(vars) {
		name, value, _ := strings.Cut(v, "=")
		env[name] = value
	}
	return settings.Parse(func(name string) string { return env[name] })
}

// known keeps each mode's devices, and so their kernels, from test to test.
var known = map[string]*settings.Settings{}

// use makes the runtime behave as if started with these variables.
func use(t testing.TB, vars string) {
	t.Helper()
	if known[vars] == nil {
		known[vars] = parse(vars)
	}
	settings.Set(known[vars])
	if vars == views {
		d := usedDevice(t)
		require.NoError(t, d.Open())
		d.Flat = false
	}
}

func usedDevice(t testing.TB) *device.Device {
	used, err := device.Used(settings.Get())
	require.NoError(t, err)
	return used[0]
}

func inModes(t *testing.T, modes []string, test func(t *testing.T)) {
	for _, mode := range modes {
		t.Run(mode, func(t *testing.T) {
			use(t, mode)
			test(t)
			require.NoError(t, nu.Wait())
		})
	}
}

// events is a trace.
type events []record.Event

func traced(t *testing.T, f func()) (list events) {
	var b bytes.Buffer
	stop := record.Start(&b)
	defer func() { _ = stop() }()
	f()
	require.NoError(t, stop())
	for d := json.NewDecoder(&b); d.More(); {
		var e record.Event
		require.NoError(t, d.Decode(&e))
		list = append(list, e)
	}
	return list
}

// of returns the events of a kind, or the copies in a direction.
func (list events) of(what record.Kind) (some events) {
	for _, e := range list {
		if e.Kind == what || e.Dir == string(what) && e.Array != 0 {
			some = append(some, e)
		}
	}
	return some
}

func (list events) bytes() (n int64) {
	for _, e := range list {
		n += e.Bytes
	}
	return n
}

// stderrOf returns what f writes to os.Stderr.
func stderrOf(t *testing.T, f func()) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	require.NoError(t, err)
	old := os.Stderr
	os.Stderr = file
	defer func() { os.Stderr = old }()
	f()
	_, err = file.Seek(0, io.SeekStart)
	require.NoError(t, err)
	text, err := io.ReadAll(file)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	return string(text)
}

func recovered(f func()) (v any) {
	defer func() { v = recover() }()
	f()
	return nil
}

// requireFailure checks that f panics with an *nu.Error that has each text.
func requireFailure(t *testing.T, f func(), texts ...string) {
	t.Helper()
	v := recovered(f)
	require.IsType(t, &nu.Error{}, v, "%v", v)
	for _, text := range texts {
		require.ErrorContains(t, v.(error), text)
	}
}

func ramp(n int) []uint32 {
	s := make([]uint32, n)
	for i := range s {
		s[i] = uint32(i) * 2654435761
	}
	return s
}
