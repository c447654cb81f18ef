package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nugo-gpu/nugo/internal/check/conformance"
	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

// ReportOptions say what Report runs.
type ReportOptions struct {
	Device string        // a value of NU_DEVICE
	Cases  string        // a prefix of the conformance cases' names
	Tune   time.Duration // for each workload
	Scale  int           // multiplies the sizes of the ceilings and of the comparison with cuBLAS
}

// Report runs the bundle in dir, and writes Markdown to w as each part ends. It returns an error if anything failed.
func Report(w io.Writer, dir, temp string, o ReportOptions) error {
	r := &race{rounds: 1, progress: os.Stderr, sums: map[workload]float64{}}
	var errs []error
	section := func(title, text string) {
		_, err := fmt.Fprintf(w, "## %s\n\n%s\n", title, text)
		errs = append(errs, err)
	}
	summary, err := r.conform(dir, o)
	if err != nil {
		return err
	}
	section("Conformance", summary)

	_, goroutines, nugo, fast := goContenders(dir, o.Device, filepath.Join(temp, "untuned"))
	_, _, tuned, _ := goContenders(dir, o.Device, filepath.Join(temp, "tuned"))
	tuned.name = "nugo tuned"
	tuner := tuned.tuner(o.Tune)
	limits, ceilings := r.ceilings(nugo, o.Scale)
	section("Ceilings", ceilings.String())

	t := newTable("Workload", "Goroutines", "nugo", "Tuned", "With fastmath", "Ceiling, tuned")
	for _, w := range workloads {
		s := r.best(w, goroutines, nugo, tuner, tuned, fast)
		t.add(w.name, ms(s[0]), ms(s[1]), ms(s[3]), ms(s[4]), share(w, s[3], limits))
	}
	section("Plain slices, copies included (ms)", t.String())
	section("Data resident on the device (ms)", r.resident(limits, o.Scale, nugo, tuner, tuned))

	if len(r.failures) > 0 {
		section("Failures", "```text\n"+strings.Join(r.failures, "\n\n")+"\n```\n")
		errs = append(errs, fmt.Errorf("%d runs failed", len(r.failures)))
	}
	return errors.Join(errs...)
}

func (r *race) conform(dir string, o ReportOptions) (string, error) {
	suite := conformance.Suite{Program: filepath.Join(dir, "cases")}
	list, err := os.ReadFile(filepath.Join(dir, "cases.json"))
	if err == nil {
		err = json.Unmarshal(list, &suite.Cases)
	}
	if err != nil {
		return "", fmt.Errorf("the bundle is incomplete: %w", err)
	}
	passed, skipped := 0, 0
	for _, c := range suite.Cases {
		if !strings.HasPrefix(c.Name, o.Cases) {
			skipped++
			continue
		}
		_, _ = fmt.Fprintln(r.progress, c.Name)
		switch err := suite.Run(c, conformance.Setting{Env: []string{"NU_DEVICE=" + o.Device}}); {
		case err == nil:
			passed++
		case errors.Is(err, conformance.ErrNeedsPoCL):
			skipped++
		default:
			r.failures = append(r.failures, fmt.Sprintf("%s: %v", c.Name, err))
		}
	}
	return fmt.Sprintf("%d passed, %d failed, %d not run.\n", passed, len(suite.Cases)-passed-skipped, skipped), nil
}

func (r *race) resident(limits map[string]float64, scale int, nugo, tuner, tuned contender) string {
	cublas := nugo.variant("cublas")
	_, absent := scratch.Command{Args: []string{cublas.args[0], "sgemm_cublas", "16"}}.Run()
	t := newTable("Workload", "Size", "nugo", "Tuned", "cuBLAS", "Over cuBLAS", "Ceiling, tuned")
	for _, name := range []string{"sgemm", "dgemm_tn", "saxpy", "dot"} {
		w := named(name, scale*named(name, 0).n)
		contenders := []contender{nugo.variant("resident"), tuner.variant("resident"), tuned.variant("resident")}
		if w.product() && absent == nil {
			contenders = append(contenders, cublas)
		}
		for i := range contenders {
			contenders[i].fused = w.product()
		}
		s := append(r.best(w, contenders...), failed.seconds)
		t.add(name, fmt.Sprint(w.n), ms(s[0]), ms(s[2]), ms(s[3]), figure(s[3]/s[2]), share(w, s[2], limits))
	}
	if absent != nil {
		return fmt.Sprintf("%s\ncuBLAS did not run: %v\n", t, absent)
	}
	return t.String()
}
