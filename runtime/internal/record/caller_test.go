package record

import (
	"bytes"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPositions(t *testing.T) {
	var b bytes.Buffer
	stop := Start(&b)
	_, file, line, _ := runtime.Caller(0)
	Emit(&Event{Kind: Read})
	Emit(&Event{Kind: Host, Pos: "caller_test.go:7"})
	Emit(&Event{Kind: Host, Pos: "other.go:7"})
	emitFromA("loop_test.go:3")
	emitFromB("loop_test.go:3")
	Emit(&Event{Kind: Free, Pos: "loop_test.go:3"})
	require.NoError(t, stop())
	events, _ := decode(t, b.String())
	var got []string
	for _, e := range events[1:] {
		got = append(got, e.Pos)
	}
	require.Equal(t, []string{fmt.Sprint(file, ":", line+1), file + ":7", "other.go:7", "/a/loop_test.go:3", "/b/loop_test.go:3", "/b/loop_test.go:3"}, got)
}

// Once.Do is inlined here, so no frame's own line is the test's.
func TestPositionBehindInlinedCalls(t *testing.T) {
	var b bytes.Buffer
	stop := Start(&b)
	_, file, line, _ := runtime.Caller(0)
	new(sync.Once).Do(emitFromGenerated)
	require.NoError(t, stop())
	events, _ := decode(t, b.String())
	require.Equal(t, fmt.Sprint(file, ":", line+1), events[1].Pos)
}

func TestADeclarationHasItsCallers(t *testing.T) {
	var b bytes.Buffer
	stop := Start(&b)
	_, file, line, _ := runtime.Caller(0)
	new(sync.Once).Do(declareInHelper)
	require.NoError(t, stop())
	events, _ := decode(t, b.String())
	require.Equal(t, []string{"/c/helper_test.go:1", fmt.Sprint(file, ":", line+1)}, events[1].Callers[:2])
}

//line /c/helper_test.go:1
func declareInHelper() { Emit(&Event{Kind: Declare}) }

//line /a/loop_test.go:1
func emitFromA(pos string) { Emit(&Event{Kind: Host, Pos: pos}) }

//line /b/loop_test.go:1
func emitFromB(pos string) { Emit(&Event{Kind: Host, Pos: pos}) }

//line /b/loop.launch_test.go:1
func emitFromGenerated() { Emit(&Event{Kind: Read}) }
