package settings

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func with(name, value string) *Settings {
	return Parse(func(n string) string { return map[string]string{name: value}[n] })
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]int64{"256MiB": 256 << 20, "1.5 gib": 3 << 29, "2MB": 2e6, "4096": 4096, "": 0} {
		s := with("NU_MEMORY", text)
		require.NoError(t, s.Err)
		require.Equal(t, want, s.Memory, text)
	}
}

func TestBadValuesListTheGoodOnes(t *testing.T) {
	for _, c := range [][3]string{
		{"NU_MEMORY", "0", "256MiB"}, {"NU_MEMORY", "-1MiB", "256MiB"}, {"NU_MEMORY", "NaN", "256MiB"}, {"NU_MEMORY", "1e30", "256MiB"},
		{"NU_MEMORY", "3mi", "256MiB"}, {"NU_ZEROCOPY", "no", "0 or 1"}, {"NU_CHECK", "yes", "0 or 1"},
		{"NU_SCHEDULE", "host", "cpu or gpu"}, {"NU_TUNE", "5", "30s"}, {"NU_DIRECT", "on", "0 or 1"},
	} {
		err := with(c[0], c[1]).Err
		require.ErrorContains(t, err, c[0]+"="+c[1])
		require.ErrorContains(t, err, c[2])
	}
}
