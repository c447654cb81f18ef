package tracefile

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestEncodingMatchesJSON(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		e := rapid.Make[Event]().Draw(r, "event")
		for i := range e.After {
			e.After[i] |= 1 // Zeros are dropped.
		}
		standard, err := json.Marshal(e)
		require.NoError(r, err)
		var want, got Event
		require.NoError(r, json.Unmarshal(standard, &want))
		require.NoError(r, json.Unmarshal(e.AppendLine(nil), &got))
		require.Equal(r, want, got)
	})
}

// Every line that the runtime writes takes the quick way, which must agree with
// encoding/json, even after damage to any one byte.
func TestDecodingMatchesJSON(t *testing.T) {
	sample, err := os.ReadFile("testdata/version1.jsonl")
	require.NoError(t, err)
	every := Event{
		Free, 1, 2, 3, 4, -5, []int64{6, 7}, 8, "a", "b", 9, 10, 11, []Use{{12, "c", In, 13, 14, true}},
		"d", 15, true, true, true, true, true, "e", "f", "", 0,
	}
	for _, text := range bytes.Split(bytes.TrimSpace(every.AppendLine(sample)), []byte("\n"))[1:] {
		require.True(t, (&rest{s: string(text)}).event(new(Event)), "%s", text)
		for i := range text {
			for _, b := range []byte{text[i], '0', '-', '"', '\\', ',', ' ', 0xff} {
				damaged := slices.Clone(text)
				damaged[i] = b
				var want, got Event
				if wantErr, err := json.Unmarshal(damaged, &want), got.decode(damaged); (err == nil) != (wantErr == nil) || !reflect.DeepEqual(want, got) {
					t.Fatalf("%s: got %+v, %v; want %+v, %v", damaged, got, err, want, wantErr)
				}
			}
		}
	}
}
