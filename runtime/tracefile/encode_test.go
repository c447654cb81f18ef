package tracefile

import (
	"encoding/json"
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
