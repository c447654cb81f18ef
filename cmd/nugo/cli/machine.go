package cli

import (
	"fmt"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/nugo-gpu/nugo/internal/build/driver"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/machine"
)

// forThisMachine has a translation use what holds only here: the stored results of tuning, and the width of the CPU's vectors.
// Generated files are for any machine, and do without.
func forThisMachine(cfg *driver.Config) error {
	cfg.Options.Tuned = plan.ReadTunings(plan.CacheFolder(os.Getenv))
	switch width := strings.TrimSpace(os.Getenv("NU_VECTOR")); {
	case width == "512", width == "" && cfg.Go.Env.GOARCH == runtime.GOARCH && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL:
		cfg.Options.CPU = machine.AVX512
	case width != "256" && width != "":
		return fmt.Errorf("NU_VECTOR=%s is not valid; use 256 or 512", width)
	}
	return nil
}
