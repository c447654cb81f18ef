package scratch

import (
	"os"
	"testing"
)

// CompileOnce keeps PoCL from compiling a kernel again for its group's shape, which is a third of a test's time.
const CompileOnce = "POCL_WORK_GROUP_SPECIALIZATION=0"

// All reports whether this is make test-all, which adds the tests that take longest with empty caches.
func All() bool { return os.Getenv("TEST_ALL") != "" }

// SkipIfShort leaves a test that builds programs to the full run.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it builds programs")
	}
}
