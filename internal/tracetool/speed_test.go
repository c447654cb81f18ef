package tracetool

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/nu"
	"github.com/nugo-gpu/nugo/runtime/trace"
)

// launcherVariable makes the test binary time launches instead. If it is "Start", they are traced by trace.Start.
const launcherVariable = "TRACETOOL_LAUNCHER"

// launchInBatches prints the nanoseconds that the median batch took for each launch of an empty kernel.
func launchInBatches(how string) {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	if how == "Start" {
		f, err := os.Create("run.jsonl")
		must(err)
		trace.Start(f)
	}
	k, err := nu.Compile(`kernel void none(global int *a) {}`, "none")
	must(err)
	const batches, batch = 40, 1000
	a, times := nu.New[int32](1), []int64{}
	for range batches {
		start := time.Now()
		for range batch {
			must(k.Launch(nu.Grid(1), nu.InOut(a)))
		}
		must(nu.Wait())
		times = append(times, int64(time.Since(start))/batch)
	}
	fmt.Println(median(times))
}

// BenchmarkTracing runs programs with tracing off and on, in turn. A launch is two events.
func BenchmarkTracing(b *testing.B) {
	self, err := os.Executable()
	require.NoError(b, err)
	dir := b.TempDir()
	run := func(how, file string) int64 {
		cmd := exec.Command(self)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), launcherVariable+"="+how, "NU_TRACE="+file), os.Stderr
		out, err := cmd.Output()
		require.NoError(b, err)
		ns, err := strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64)
		require.NoError(b, err)
		return ns
	}
	var off, byEnv, byStart []int64
	for b.Loop() {
		off = append(off, run("plain", ""))
		byEnv = append(byEnv, run("plain", filepath.Join(dir, "run.jsonl")))
		byStart = append(byStart, run("Start", ""))
	}
	b.ReportMetric(float64(median(off)), "ns/launch-off")
	b.ReportMetric(float64(median(byEnv)-median(off))/2, "ns/event-NU_TRACE")
	b.ReportMetric(float64(median(byStart)-median(off))/2, "ns/event-Start")
}

// BenchmarkCheck checks a million events, and reports the most heap that was in use.
func BenchmarkCheck(b *testing.B) {
	file := bounce("u", 1_000_000/8).save(b)
	runtime.GC()
	var peak uint64
	for b.Loop() {
		j, p, n := &job{file: file}, newReplay(file, func(e *event) string { return e.Name }), 0
		require.NoError(b, j.each(func(e *event) error {
			if n++; n%10_000 == 0 {
				var m runtime.MemStats
				runtime.ReadMemStats(&m)
				peak = max(peak, m.HeapInuse)
			}
			return p.event(e)
		}))
		require.NoError(b, p.end())
	}
	b.ReportMetric(float64(peak)/mb, "MB-peak")
}
