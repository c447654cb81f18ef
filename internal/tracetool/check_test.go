package tracetool

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

func TestCheckNamesTheFirstEventNotEnabled(t *testing.T) {
	remove := func(s *script, line int) { s.events = slices.Delete(s.events, line-1, line) }
	swap := func(s *script, a, b int) { s.events[a-1], s.events[b-1] = s.events[b-1], s.events[a-1] }
	// Each case spoils a good trace, and returns the line that must be named.
	for name, c := range map[string]struct {
		spoil func(*script) int
		want  string
	}{
		"upload removed": {func(s *script) int {
			remove(s, s.line(tracefile.Copy, tracefile.Upload))
			return s.line(tracefile.Launch, "")
		}, "stale read: bytes 0 to 999999 of u are not valid on the device"},
		"download removed": {func(s *script) int {
			remove(s, s.line(tracefile.Copy, tracefile.Download))
			return s.line(tracefile.Write, "")
		}, "of u are not valid in RAM"},
		"upload too short": {func(s *script) int {
			s.events[s.line(tracefile.Copy, tracefile.Upload)-1].Bytes = 10
			return s.line(tracefile.Launch, "")
		}, "bytes 10 to 999999"},
		"launch removed": {func(s *script) int {
			remove(s, s.line(tracefile.Launch, ""))
			return s.line(tracefile.Done, "") + 1
		}, "command 2 finishes, but is not in a queue"},
		"launch before its upload": {func(s *script) int {
			swap(s, s.line(tracefile.Copy, tracefile.Upload), s.line(tracefile.Launch, ""))
			return s.line(tracefile.Launch, "")
		}, "stale read"},
		"download before its launch": {func(s *script) int {
			swap(s, s.line(tracefile.Copy, tracefile.Download), s.line(tracefile.Launch, ""))
			return s.line(tracefile.Launch, "")
		}, "broken order"},
		"copy before its buffer": {func(s *script) int {
			swap(s, s.line(tracefile.Alloc, ""), s.line(tracefile.Copy, tracefile.Upload))
			return s.line(tracefile.Copy, tracefile.Upload)
		}, "no buffer"},
		"host does not wait": {func(s *script) int {
			swap(s, s.line(tracefile.Done, ""), s.line(tracefile.Write, ""))
			return s.line(tracefile.Write, "")
		}, "nothing waits for"},
		"wait returns early": {func(s *script) int {
			swap(s, s.line(tracefile.Wait, "")-1, s.line(tracefile.Wait, ""))
			return s.line(tracefile.Wait, "")
		}, "has not finished"},
		"device starts early": {func(s *script) int {
			s.events[s.line(tracefile.Done, "")].T -= ms / 2
			return s.line(tracefile.Done, "") + 1
		}, "the command before it on stream 0 has not finished"},
		"streams race": {func(s *script) int {
			s.copy(tracefile.Upload, 1, 1)
			s.launch("late", "r", 1, 2)
			return len(s.events)
		}, `nothing waits for "upload" on stream 1`},
		"default stream is overtaken": {func(s *script) int {
			s.copy(tracefile.Upload, 1, 1)
			s.launch("early", "r", 1, 0)
			s.done[1].T = s.done[0].T
			s.wait()
			return len(s.events) - 1
		}, "stream 0 and the other streams"},
		"host changes what is being uploaded": {func(s *script) int {
			s.copy(tracefile.Upload, 1, 0)
			return s.access(tracefile.Write, 1)
		}, `nothing waits for "upload"`},
		"eviction loses data": {func(s *script) int {
			s.launch("last", "w", 1, 0)
			return s.host(tracefile.Event{Kind: tracefile.Free, Array: 1})
		}, "lost data"},
	} {
		t.Run(name, func(t *testing.T) {
			s := bounce("u", 2)
			require.Contains(t, ok(t, "check", s.save(t)), "4 copies, 0 fills, 2 launches")
			line := c.spoil(s)
			status, out, errs := tool("check", s.save(t))
			require.Equal(t, 1, status)
			require.Empty(t, out)
			require.Contains(t, errs, fmt.Sprintf("run.jsonl:%d: ", line))
			require.Contains(t, errs, c.want)
		})
	}
}

func TestCheckAllows(t *testing.T) {
	for name, write := range map[string]func(*script){
		"order through a third stream": func(s *script) {
			s.array(2, "v", "array")
			first := s.copy(tracefile.Upload, 1, -1)
			s.launch("k", "rw", 1, -3, s.launch("between", "w", 2, -2, first))
		},
		"readers side by side": func(s *script) {
			s.copy(tracefile.Upload, 1, 0)
			s.launch("a", "r", 1, 1)
			s.launch("b", "r", 1, 2)
			s.access(tracefile.Read, 1)
		},
		"the host changes what it has staged": func(s *script) {
			s.copy(tracefile.Upload, 1, 0)
			s.events[len(s.events)-1].Staged = true
			s.access(tracefile.Write, 1)
		},
		"the host overwrites what is stale": func(s *script) {
			s.launch("k", "w", 1, 0)
			s.host(tracefile.Event{Kind: tracefile.Write, Array: 1, Bytes: 8, Discard: true})
			s.host(tracefile.Event{Kind: tracefile.Read, Array: 1, Bytes: 8})
		},
		"a move within the device": func(s *script) {
			s.array(2, "v", "array")
			s.launch("k", "w", 1, 0)
			s.command(tracefile.Event{Kind: tracefile.Move, Uses: []tracefile.Use{{Array: 1, Mode: "r", Bytes: mb}, {Array: 2, Mode: "w", Bytes: mb}}}, ms)
			s.launch("k", "r", 2, 0)
		},
		"shared memory": func(s *script) {
			s.events[len(s.events)-1].Shared = true
			s.launch("k", "rw", 1, 0)
			s.wait()
			s.access(tracefile.Read, 1)
		},
		"zeros filled on the device": func(s *script) {
			s.events[len(s.events)-2].Zero = true
			s.command(tracefile.Event{Kind: tracefile.Fill, Array: 1, Bytes: mb}, ms)
			s.launch("k", "r", 1, 0)
			s.access(tracefile.Read, 1)
		},
		"an array older than the trace": func(s *script) {
			s.events, s.events[0].Array = s.events[:2], 1
			s.launch("k", "rw", 1, 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript()
			s.array(1, "u", "array")
			write(s)
			s.wait()
			require.Contains(t, ok(t, "check", s.save(t)), "ok")
		})
	}
}
