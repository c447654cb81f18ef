// Package probe serves the nugo devices command. Its API is not stable.
package probe

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// Report describes the OpenCL devices and says which are used; if there are
// none, it says why and what to install. It returns an error for a bad NU_ variable.
func Report(w io.Writer) error {
	config := settings.Get()
	survey := device.Look(config)
	var text []byte
	say := func(format string, args ...any) { text = fmt.Appendf(text, format+"\n", args...) }
	var used []string
	for _, d := range survey.All {
		mark := " "
		if slices.Contains(survey.Used, d) {
			mark, used = "*", append(used, fmt.Sprintf("%d (%s)", d.Index, d.Name))
		}
		say("%s %d: %s\n     %s, %d compute units, %.1f GiB, %s\n     driver: %s %s\n     %s",
			mark, d.Index, d.Name, d.Kind(), d.Units, float64(d.Memory)/(1<<30), memory(d), d.Platform, d.Driver, features(d))
	}
	if len(survey.All) == 0 {
		say("No OpenCL device was found.")
	}
	for _, note := range survey.Notes {
		say("  %s", note)
	}
	switch {
	case survey.Err != nil:
	case len(used) > 0:
		say("Loops run on device %s.", strings.Join(used, " and "))
	case config.Device == settings.Serial:
		say("Loops run as plain Go, because NU_DEVICE=serial.")
	case config.Device == settings.Host:
		say("Loops run on goroutines, because NU_DEVICE=host.")
	default:
		say("Loops run on goroutines.")
	}
	if len(survey.All) == 0 && cl.Supported {
		say("%s", advice())
	}
	_, err := w.Write(text)
	return cmp.Or(config.Err, survey.Err, err)
}

func memory(d *device.Device) string {
	switch err := d.Open(); {
	case err != nil:
		return "cannot be opened: " + err.Error()
	case d.Shared:
		return "shares the host's memory"
	}
	return "has its own memory"
}

func features(d *device.Device) string {
	answer := map[bool]string{true: "yes", false: "no"}
	return fmt.Sprintf("float64: %s; float32 denormals: %s; exact float32 division: %s; 64-bit atomics: %s",
		answer[d.Float64], answer[d.Denormals], answer[d.DividesExactly()], answer[d.Atomics64])
}

func advice() string {
	switch runtime.GOOS {
	case "darwin":
		return "OpenCL is part of macOS, but a virtual machine may have no device."
	case "windows":
		return "Install your GPU vendor's driver or, for the CPU, Intel's CPU Runtime for OpenCL."
	}
	return `To get one, install an OpenCL driver. On Debian and Ubuntu:
  any CPU      sudo apt-get install pocl-opencl-icd
  NVIDIA GPU   the proprietary driver, with libnvidia-opencl.so.1 (in a container, pass the GPU in)
  AMD GPU      ROCm's OpenCL runtime, or sudo apt-get install mesa-opencl-icd
  Intel GPU    sudo apt-get install intel-opencl-icd`
}
