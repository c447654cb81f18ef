package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/nugo-gpu/nugo/internal/check/conformance"
	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

const bundleLimit = 50e6 // bytes

// Bundle fills out with programs that need no Go toolchain. Its program "report" runs the others.
func Bundle(checkout scratch.Checkout, temp, out string) error {
	if err := errors.Join(os.MkdirAll(out, 0o777), os.Setenv("CGO_ENABLED", "0")); err != nil {
		return err
	}
	cases, err := conformance.Load(filepath.Join(checkout.Root, "testdata", "conformance"))
	if err != nil {
		return err
	}
	suite, results, err := conformance.Build(checkout, temp, cases)
	for _, r := range results {
		if r.Err != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", r.Name, r.Err))
		}
	}
	if err != nil {
		return err
	}
	program, errProgram := os.ReadFile(suite.Program)
	list, errList := json.Marshal(suite.Cases)
	_, errReport := scratch.Command{Args: []string{"go", "build", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(out, "report"), "./cmd/report"},
		Dir: filepath.Join(checkout.Root, "internal", "check", "bench"), Env: portable}.Run()
	if err := errors.Join(errProgram, errList, errReport, buildWorkloads(checkout, temp, out),
		os.WriteFile(filepath.Join(out, "cases"), program, 0o777), os.WriteFile(filepath.Join(out, "cases.json"), list, 0o666)); err != nil {
		return err
	}
	var size float64
	for _, name := range []string{"report", "cases", "cases.json", "plain", "offloaded", "fastmath"} {
		info, err := os.Stat(filepath.Join(out, name))
		if err != nil {
			return err
		}
		size += float64(info.Size())
	}
	if size > bundleLimit {
		return fmt.Errorf("the bundle has %.0f MB; the limit is %.0f", size/1e6, bundleLimit/1e6)
	}
	fmt.Printf("%s holds %.0f MB. Copy it to a Linux machine, and run its program report.\n", out, size/1e6)
	return nil
}
