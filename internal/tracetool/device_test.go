package tracetool

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/nu"
	"github.com/nugo-gpu/nugo/runtime/trace"
	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// TestMain asks for a device with a small memory of its own, before the runtime looks.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"NU_DEVICE": "opencl", "NU_ZEROCOPY": "0", "NU_MEMORY": "6MiB"} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	if how := os.Getenv(launcherVariable); how != "" {
		launchInBatches(how)
		return
	}
	m.Run()
}

const addSource = `kernel void add(global int *to, global const int *from) { to[get_global_id(0)] += from[get_global_id(0)]; }`

// shuffle uses arrays and streams at random.
func shuffle(t *testing.T, add *nu.Kernel, seed uint64, arrays []*nu.Array[int32], steps int) {
	random := rand.New(rand.NewPCG(seed, 1))
	streams := []*nu.Stream{nil, nu.NewStream(), nu.NewStream()}
	for range steps {
		i, s := random.IntN(len(arrays)), streams[random.IntN(len(streams))]
		switch a := arrays[i]; random.IntN(12) {
		case 0:
			a.At(0)
		case 1:
			a.Set(0, 1)
		case 2:
			a.Upload(s)
		case 3:
			a.Download(s)
		case 4:
			a.Free()
			arrays[i] = nu.New[int32](a.Len())
		default:
			assert.NoError(t, add.Launch(nu.Grid(a.Len()).On(s), nu.InOut(a), nu.In(arrays[(i+1)%len(arrays)])))
		}
	}
}

// recordShuffles traces goroutines that together need more memory than the device has.
// The trace starts when some arrays are on the device already.
func recordShuffles(t *testing.T, goroutines int) string {
	add, err := nu.Compile(addSource, "add")
	require.NoError(t, err)
	sets := make([][]*nu.Array[int32], goroutines)
	for i := range sets {
		for range 4 {
			sets[i] = append(sets[i], nu.New[int32](1<<18))
		}
		shuffle(t, add, 0, sets[i], 5)
	}
	var text bytes.Buffer
	stop := trace.Start(&text)
	var wg sync.WaitGroup
	for i, arrays := range sets {
		wg.Go(func() { shuffle(t, add, uint64(1+i), arrays, 300) })
	}
	wg.Wait()
	require.NoError(t, nu.Wait())
	require.NoError(t, stop())
	return text.String()
}

func TestTheRuntimeObeysTheNet(t *testing.T) {
	text := recordShuffles(t, 3)
	require.Contains(t, text, "memory is short")
	file := saveText(t, text)
	for _, args := range everyCommand {
		ok(t, append(args, file)...)
	}
}

func TestARealRunInPm4js(t *testing.T) {
	file := saveText(t, recordShuffles(t, 1))
	out, err := runScript(t, "fire.cjs", saveText(t, ok(t, "export", "-format", "pnml", file)))
	require.NoError(t, err, out)
}

// The runtime copies only what is needed, so no copy that something reads can be left out.
func TestEveryNeededCopyIsMissed(t *testing.T) {
	lines := slices.Collect(strings.Lines(recordShuffles(t, 1)))
	r, err := (&job{file: saveText(t, strings.Join(lines, ""))}).load()
	require.NoError(t, err)
	tried := 0
	for _, c := range r.commands {
		if isCopy(c) && c.Array > r.events[0].Array && !strings.Contains(c.Why, "was called") && !strings.Contains(c.Why, "short") {
			tried++
			_, _, errs := tool("check", saveText(t, strings.Join(slices.Delete(slices.Clone(lines), c.line-1, c.line), "")))
			require.Contains(t, errs, "stale read", "without line %d", c.line)
		}
	}
	require.Greater(t, tried, 10)
}

// A launch that reads what the event before it uploaded cannot change places with it.
func TestEverySwapWithANeededUploadIsFound(t *testing.T) {
	lines := slices.Collect(strings.Lines(recordShuffles(t, 1)))
	r, err := (&job{file: saveText(t, strings.Join(lines, ""))}).load()
	require.NoError(t, err)
	tried := 0
	for i, c := range r.events[:len(r.events)-1] {
		reads := func(u tracefile.Use) bool { return u.Array == c.Array }
		if c.Dir == tracefile.Upload && c.Array > r.events[0].Array && slices.ContainsFunc(r.events[i+1].Uses, reads) {
			tried++
			swapped := slices.Clone(lines)
			swapped[i], swapped[i+1] = swapped[i+1], swapped[i]
			_, _, errs := tool("check", saveText(t, strings.Join(swapped, "")))
			require.Regexp(t, fmt.Sprintf("run.jsonl:%d: launch add .* stale read", c.line), errs)
		}
	}
	require.Greater(t, tried, 3)
}
