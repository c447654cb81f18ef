package scratch

import (
	"errors"
	"path/filepath"
)

// Oclgrind returns the variables that make Oclgrind, with race detection, the only driver. It writes an .icd file into dir.
// Oclgrind prints what it finds on standard error, and leaves the exit status alone.
func Oclgrind(dir string) ([]string, error) {
	for _, pattern := range []string{"/usr/lib/oclgrind", "/usr/lib/*/oclgrind", "/usr/lib", "/usr/lib64", "/usr/local/lib"} {
		if found, _ := filepath.Glob(pattern + "/liboclgrind-rt-icd.so"); len(found) > 0 {
			env := []string{"OCL_ICD_VENDORS=" + filepath.Join(dir, "oclgrind"), "OCLGRIND_DATA_RACES=1", "OCLGRIND_MAX_ERRORS=3", "OCLGRIND_NUM_THREADS=1"}
			// Oclgrind miscomputes some optimised vector code that real drivers get right.
			env = append(env, "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable")
			return env, Write(dir, map[string]string{"oclgrind/oclgrind.icd": found[0] + "\n"})
		}
	}
	return nil, errors.New("liboclgrind-rt-icd.so is missing; install Debian's oclgrind")
}
