package conformance

import (
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

func TestCases(t *testing.T) {
	scratch.SkipIfShort(t)
	dir := t.TempDir()
	cases, err := Load("../../../testdata/conformance", "testdata/counted")
	require.NoError(t, err)
	// These take 20 s each, and are left to `make drivers`.
	cases = slices.DeleteFunc(cases, func(c Case) bool { return strings.HasPrefix(c.Name, "programs/") })
	checkout, err := scratch.Build(dir)
	require.NoError(t, err)
	suite, results, err := Build(checkout, dir, cases)
	require.NoError(t, err)
	for _, r := range results {
		t.Run("build/"+r.Name, func(t *testing.T) { assert.NoError(t, r.Err) })
	}
	oclgrind, err := scratch.Oclgrind(dir)
	require.NoError(t, err)

	counted := slices.IndexFunc(suite.Cases, func(c Case) bool { return c.Name == "counted/ordered" })
	require.GreaterOrEqual(t, counted, 0)
	c := suite.Cases[counted]
	suite.Cases = slices.Delete(suite.Cases, counted, counted+1)
	t.Run(c.Name, func(t *testing.T) {
		t.Parallel()
		countLoads(t, suite, c, oclgrind)
	})

	// Compiling kernels takes nearly all the time, so only `make drivers` runs every case under both schedules.
	for _, run := range []struct {
		name    string
		setting Setting
		groups  []string // all if empty
	}{
		{"pocl", Setting{PoCL: true, Env: []string{scratch.CompileOnce}}, nil},
		{"pocl-gpu", Setting{PoCL: true, Env: []string{"NU_SCHEDULE=gpu"}}, []string{"kernels", "regress"}},
		{"oclgrind-cpu", Setting{Quiet: true, Env: append([]string{"NU_SCHEDULE=cpu"}, oclgrind...)}, []string{"kernels", "regress"}},
		{"oclgrind-gpu", Setting{Quiet: true, Env: append([]string{"NU_SCHEDULE=gpu"}, oclgrind...)}, []string{"kernels", "regress"}},
	} {
		for _, c := range suite.Cases {
			if group, _, _ := strings.Cut(c.Name, "/"); run.groups == nil || slices.Contains(run.groups, group) {
				name, setting := run.name, run.setting
				if run.groups == nil && !isSampled(c) && !scratch.All() {
					name, setting.NoDevice = "goroutines", true
				}
				t.Run(name+"/"+c.Name, func(t *testing.T) {
					t.Parallel()
					assert.NoError(t, suite.Run(c, setting))
				})
			}
		}
	}
}

// isSampled reports whether make test runs a case on PoCL: those about kernels and copies, and a quarter of the others.
func isSampled(c Case) bool {
	group, _, _ := strings.Cut(c.Name, "/")
	return group == "kernels" || group == "regress" || group == "regions" || crc32.ChecksumIEEE([]byte(c.Name))%4 == 0
}

// Each kind of check must be able to fail.
func TestBadCasesFail(t *testing.T) {
	scratch.SkipIfShort(t)
	dir := t.TempDir()
	cases, err := Load("testdata/bad")
	require.NoError(t, err)
	checkout, err := scratch.Build(dir)
	require.NoError(t, err)
	suite, results, err := Build(checkout, dir, cases)
	require.NoError(t, err)
	oclgrind, err := scratch.Oclgrind(dir)
	require.NoError(t, err)
	for _, c := range suite.Cases {
		setting := Setting{PoCL: true}
		if c.Name == "bad/race" {
			setting = Setting{Quiet: true, Env: oclgrind}
		}
		results = append(results, Result{c.Name, suite.Run(c, setting)})
	}
	want := map[string]string{
		"bad/accepted":  "want a refusal",
		"bad/copies":    "transfers, want at most 0",
		"bad/launches":  "0 launches, want at least 1",
		"bad/megabytes": "MB transferred",
		"bad/output":    `got "1", want "2"`,
		"bad/race":      "data race",
		"bad/refused":   "main.go:7:",
		"bad/waits":     "waits, want at most 1",
	}
	require.Len(t, results, len(want))
	for _, r := range results {
		assert.ErrorContains(t, r.Err, want[r.Name], r.Name)
	}
}
