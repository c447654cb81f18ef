package bench

import (
	"encoding/xml"
	"io"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWrongResultHasNoTime(t *testing.T) {
	says := func(line string, fused bool) contender {
		return contender{args: []string{"sh", "-c", "echo " + line}, fused: fused}
	}
	r := &race{rounds: 1, progress: io.Discard, sums: map[workload]float64{}}
	s := r.best(workloads[0], says("w 2 1000", false), says("w 1 1000.1", true), says("w 1 1000.1", false), says("w 1 NaN", true), says("oops", true))
	assert.Equal(t, []float64{2, 1}, s[:2])
	for _, seconds := range s[2:] {
		assert.True(t, math.IsNaN(seconds))
	}
	assert.Len(t, r.failures, 3)
}

func TestSpliceReplacesOnlyItsSection(t *testing.T) {
	page, err := os.ReadFile("../../../docs/performance.md")
	require.NoError(t, err)
	once, err := splice(string(page), "exact", "first figures\n")
	require.NoError(t, err)
	twice, err := splice(once, "exact", "other figures\n")
	require.NoError(t, err)
	assert.Len(t, twice, len(once))
	assert.Contains(t, twice, "<!-- bench: exact -->\nother figures\n<!-- end -->")
	_, err = splice(once, "absent", "")
	assert.Error(t, err)
}

func TestChartIsWellFormed(t *testing.T) {
	var svg struct {
		Text []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal([]byte(chart([]string{"a", "b"}, []row{{"loop", []float64{0.5, 120}}})), &svg))
	assert.Subset(t, svg.Text, []string{"loop", "0.50x", "120x", "100x"})
}
