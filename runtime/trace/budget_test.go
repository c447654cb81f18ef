package trace_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/trace"
)

const (
	header = `{"kind":"trace","format":"nugo-trace","version":1}` + "\n"
	upload = `{"kind":"copy","id":1,"array":1,"name":"é","dir":"upload","bytes":64,"why":"it is read","pos":"a.go:3"}` + "\n"
)

func TestBudget(t *testing.T) {
	own := `{"kind":"copy","id":3,"name":"fault words","dir":"download","bytes":8}` + "\n"
	check := func(b trace.Budget) error { return b.Check(strings.NewReader(header + upload + upload + own)) }
	require.NoError(t, check(trace.Budget{Uploads: 2}))
	require.NoError(t, check(trace.Budget{Uploads: 2, Bytes: 128}))
	require.Error(t, check(trace.Budget{Uploads: 2, Bytes: 127}))
	require.ErrorContains(t, check(trace.Budget{Uploads: 1, Downloads: 5}), "a.go:3: 2 x upload of é: it is read")
	download := header + strings.Replace(upload, "upload", "download", 1)
	require.NoError(t, trace.Budget{Downloads: 1}.Check(strings.NewReader(download)))
	require.ErrorContains(t, trace.Budget{Uploads: 1}.Check(strings.NewReader(download)), "1 x download")
	require.ErrorContains(t, trace.Budget{}.Check(strings.NewReader(header+upload[:9])), "cut short")
	require.ErrorContains(t, trace.Budget{}.Check(strings.NewReader("")), "empty")
}
