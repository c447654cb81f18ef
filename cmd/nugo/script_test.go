package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"nugo": main})
}

// TestScripts runs nugo on the projects in testdata/script. Their programs run
// on the OpenCL driver, and record a trace. Besides testscript's own commands they have:
//
//	launched file.go:line...   the last program launched exactly these loops and kernels
//	use-nugo                   make the current module require this checkout
//	resave file how...         rewrite a file with a bom, crlf or spaces
//	await file                 wait until a file exists
//
// The condition [all] holds in make test-all.
func TestScripts(t *testing.T) {
	scratch.SkipIfShort(t)
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	shared := sharedEnv(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = slices.Concat(env.Vars, shared, []string{"CHECKOUT=" + root, "NU_TRACE=" + filepath.Join(env.WorkDir, ".trace")})
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "all" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return scratch.All(), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"launched": launched, "use-nugo": useNugo, "resave": resave, "await": await,
		},
	})
}

// sharedEnv lets the scripts share the go command's caches, and one cache of kernels.
func sharedEnv(t *testing.T) []string {
	out, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB").Output()
	require.NoError(t, err)
	var values map[string]string
	require.NoError(t, json.Unmarshal(out, &values))
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	env := []string{"GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false", "XDG_CACHE_HOME=" + cache, "NU_DEVICE=opencl", "NU_CACHE=" + t.TempDir(), scratch.CompileOnce}
	for name, value := range values {
		env = append(env, name+"="+value)
	}
	for _, name := range []string{"OCL_ICD_VENDORS", "HTTPS_PROXY", "https_proxy", "SSL_CERT_FILE"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func launched(ts *testscript.TestScript, _ bool, want []string) {
	name := ts.Getenv("NU_TRACE")
	text, _ := os.ReadFile(name) // a program without nugo's runtime writes none
	var got []string
	for lines := bufio.NewScanner(strings.NewReader(string(text))); lines.Scan(); {
		var event struct{ Kind, Pos string }
		ts.Check(json.Unmarshal(lines.Bytes(), &event))
		if pos := filepath.Base(event.Pos); event.Kind == "launch" && !slices.Contains(got, pos) {
			got = append(got, pos)
		}
	}
	ts.Check(os.RemoveAll(name))
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		ts.Fatalf("launched %v\n%s", got, text)
	}
}

func useNugo(ts *testscript.TestScript, _ bool, _ []string) {
	const module = "github.com/nugo-gpu/nugo"
	root := ts.Getenv("CHECKOUT")
	ts.Check(os.WriteFile(ts.MkAbs("go.sum"), []byte(ts.ReadFile(filepath.Join(root, "go.sum"))), 0o644))
	ts.Check(ts.Exec("go", "mod", "edit", "-require="+module+"@v0.0.0", "-replace="+module+"="+root))
	ts.Check(ts.Exec("go", "mod", "tidy"))
}

func resave(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	for _, how := range args[1:] {
		text = map[string]string{
			"bom":    "\uFEFF" + text,
			"crlf":   strings.ReplaceAll(text, "\n", "\r\n"),
			"spaces": strings.ReplaceAll(text, "\t", "    "),
		}[how]
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s never appeared", args[0])
}
