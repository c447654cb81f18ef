// Package settings reads the environment variables that steer the runtime.
package settings

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// The values of NU_DEVICE that ask for no OpenCL device.
const (
	Host   = "host"
	Serial = "serial"
)

// The values of NU_DIRECT.
const (
	Never  = "0"
	AtOnce = "1"
)

// Settings are the values of the NU_ variables.
type Settings struct {
	Device   string // in lower case
	Separate bool   // NU_ZEROCOPY=0
	Memory   int64  // zero if there is no limit
	Check    bool
	Direct   string        // Never, AtOnce or empty
	Flush    bool          // NU_DENORMALS=flush
	Schedule plan.Target   // empty if each device has its own
	Tune     time.Duration // zero unless tuning
	Cache    string        // empty if there is nowhere to keep one
	Err      error         // names each variable that has a bad value
}

// Automatic reports whether the runtime may choose where a loop runs.
func (s *Settings) Automatic() bool { return s.Device == "" && !s.Check && s.Err == nil }

// WantsDevice reports whether a variable is set that has a point only on a device, so that loops should wait for one.
func (s *Settings) WantsDevice() bool {
	return s.Separate || s.Memory != 0 || s.Schedule != "" || s.Flush || s.Tune != 0
}

var (
	current   atomic.Pointer[Settings]
	automatic atomic.Bool
)

// IsAutomatic is Get().Automatic() in one load, once Get has been called. It is false until then.
func IsAutomatic() bool { return automatic.Load() }

// Get returns the settings, which are read on first use.
func Get() *Settings {
	if s := current.Load(); s != nil {
		return s
	}
	return load()
}

func load() *Settings {
	record.FromEnv()
	if s := Parse(os.Getenv); current.CompareAndSwap(nil, s) {
		automatic.Store(s.Automatic())
	}
	return current.Load()
}

// Set replaces the settings, for tests. Each Settings has devices of its own.
func Set(s *Settings) {
	current.Store(s)
	automatic.Store(s != nil && s.Automatic())
}

// Parse reads the variables through getenv.
func Parse(getenv func(string) string) *Settings {
	s := new(Settings)
	read := func(name, good string, parse func(value string) bool) {
		if v := strings.TrimSpace(getenv(name)); v != "" && !parse(strings.ToLower(v)) {
			s.Err = errors.Join(s.Err, fmt.Errorf("%s=%s is not valid; use %s", name, v, good))
		}
	}
	s.Device = strings.ToLower(strings.TrimSpace(getenv("NU_DEVICE")))
	read("NU_ZEROCOPY", "0 or 1", func(v string) bool {
		s.Separate = v == "0"
		return v == "0" || v == "1"
	})
	read("NU_CHECK", "0 or 1", func(v string) bool {
		s.Check = v == "1"
		return v == "0" || v == "1"
	})
	read("NU_DIRECT", "0 or 1", func(v string) bool {
		s.Direct = v
		return v == Never || v == AtOnce
	})
	read("NU_DENORMALS", "keep or flush", func(v string) bool {
		s.Flush = v == "flush"
		return v == "keep" || v == "flush"
	})
	read("NU_SCHEDULE", "cpu or gpu", func(v string) bool {
		s.Schedule = plan.Target(v)
		return s.Schedule == plan.CPU || s.Schedule == plan.GPU
	})
	read("NU_MEMORY", "a positive size in B, KiB, MiB, GiB, KB, MB or GB, such as 256MiB", func(v string) bool {
		s.Memory = parseSize(v)
		return s.Memory > 0
	})
	read("NU_TUNE", "a positive duration, such as 30s", func(v string) bool {
		s.Tune, _ = time.ParseDuration(v) // zero on error
		return s.Tune > 0
	})
	if s.Cache = getenv("NU_CACHE"); s.Cache == "" {
		if dir, err := os.UserCacheDir(); err == nil {
			s.Cache = filepath.Join(dir, "nugo")
		}
	}
	return s
}

var units = map[string]float64{
	"": 1, "b": 1, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
}

// parseSize returns zero for anything but a size.
func parseSize(v string) int64 {
	number := strings.TrimRight(v, "kmgtib")
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	n *= units[v[len(number):]]
	if err == nil && n >= 1 && n < math.MaxInt64/2 {
		return int64(n)
	}
	return 0
}
