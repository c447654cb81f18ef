package scratch

import "testing"

// SkipIfShort leaves a test that builds programs to the full run.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it builds programs")
	}
}
