// Package device finds and opens OpenCL devices, and owns their queues, buffers and programs.
//
// One lock guards all of it, and the coherence state built on it. Callers
// hold it unless a function says otherwise. It is given up only by functions
// that say so, which are the long waits.
package device

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// Mu is the runtime's lock.
var Mu sync.Mutex

// A Survey is what the search for devices found, and which of them NU_DEVICE chooses.
type Survey struct {
	All   []*Device
	Used  []*Device // empty if loops run on the host
	Notes []string  // about the search, for people
	Err   error     // NU_DEVICE asks for what is not there

	settings *settings.Settings
}

var (
	surveyMu sync.Mutex
	surveys  []*Survey
	newest   atomic.Pointer[Survey] // the last that was asked for; only tests have several

	platforms = sync.OnceValues(func() ([]*cl.Platform, []string) {
		trouble := placePoCLCache(settings.Get().Cache)
		if settings.Get().Automatic() {
			finishPoCLBuilds()
		}
		found, notes := cl.DefaultSearch().Platforms()
		return found, append(notes, trouble...)
	})
)

// Look loads the drivers and opens the chosen devices, on its first call. The caller must not hold Mu.
func Look(s *settings.Settings) *Survey {
	if v := newest.Load(); v != nil && v.settings == s {
		return v
	}
	return look(s, false)
}

func look(s *settings.Settings, background bool) *Survey {
	surveyMu.Lock()
	defer surveyMu.Unlock()
	for _, known := range slices.Backward(surveys) {
		if known.settings == s {
			newest.Store(known)
			return known
		}
	}
	start := record.Now()
	defer cl.BlockSIGPIPE()()
	found, notes := platforms()
	v := &Survey{settings: s, Notes: slices.Clone(notes)}
	defer cl.SaveSignals().Restore()
	for _, p := range found {
		v.add(p)
	}
	v.Used, v.Err = choose(v.All, s.Device, (*Device).Open)
	surveys = append(surveys, v)
	newest.Store(v)
	if record.On() {
		record.Emit(&record.Event{Kind: record.Driver, Dur: record.Now() - start, Background: background})
	}
	return v
}

// Used returns the devices that loops run on, without loading a driver if NU_DEVICE asks for none.
// The caller must not hold Mu.
func Used(s *settings.Settings) ([]*Device, error) {
	if s.Err != nil || s.Device == settings.Host || s.Device == settings.Serial {
		return nil, s.Err
	}
	v := Look(s)
	return v.Used, v.Err
}

func (v *Survey) add(p *cl.Platform) {
	ids, err := p.Devices()
	if err != nil {
		v.Notes = append(v.Notes, fmt.Sprintf("driver %q: %v", p.Name(), err))
	} else if len(ids) == 0 {
		v.Notes = append(v.Notes, fmt.Sprintf("driver %q has no device", p.Name()))
	}
	for _, id := range ids {
		switch info, err := p.Describe(id); {
		case err != nil:
			v.Notes = append(v.Notes, fmt.Sprintf("a device of driver %q: %v", p.Name(), err))
		case !info.Usable:
			v.Notes = append(v.Notes, fmt.Sprintf("device %q is unavailable, big-endian, or has no compiler", info.Name))
		default:
			v.All = append(v.All, &Device{DeviceInfo: info, Index: len(v.All), api: p.For(id, &info, len(v.All)), id: id, settings: v.settings})
		}
	}
}

// choose returns the devices that a value of NU_DEVICE names, which open has accepted.
func choose(all []*Device, value string, open func(*Device) error) (used []*Device, err error) {
	if value == settings.Host || value == settings.Serial {
		return nil, nil
	}
	for item := range strings.SplitSeq(cmp.Or(value, "opencl"), ",") {
		d, unfit := best(all, strings.TrimSpace(item), open)
		switch {
		case d != nil || value == "":
			for _, err := range unfit {
				fmt.Fprintf(os.Stderr, "nugo: passing over %v\n", err)
			}
		case len(unfit) > 0:
			return nil, fmt.Errorf("NU_DEVICE=%s: %w", value, errors.Join(unfit...))
		default:
			return nil, noSuchDevice(all, value)
		}
		if d != nil && !slices.Contains(used, d) {
			used = append(used, d)
		}
	}
	return used, nil
}

// best returns the highest match that opens, if any does, and the errors of those above it.
func best(all []*Device, item string, open func(*Device) error) (found *Device, unfit []error) {
	for _, d := range slices.SortedStableFunc(slices.Values(all), func(a, b *Device) int { return slices.Compare(b.rank(), a.rank()) }) {
		if !d.matches(item) {
			continue
		}
		err := open(d)
		if err == nil {
			return d, unfit
		}
		unfit = append(unfit, err)
	}
	return nil, unfit
}

func (d *Device) matches(item string) bool {
	if index, err := strconv.Atoi(item); err == nil && index < 100 { // larger numbers are model names
		return index == d.Index
	}
	switch item {
	case "":
		return false
	case "opencl":
		return true
	case "gpu":
		return d.Type&cl.GPU != 0
	case "cpu":
		return d.Type&cl.CPU != 0
	}
	return strings.Contains(strings.ToLower(d.Name), item) || strings.Contains(strings.ToLower(d.Platform), item)
}

// rank orders devices: a discrete GPU, an integrated one, an accelerator, a CPU, a simulator; then by size.
func (d *Device) rank() []int64 {
	var class int64
	switch d.Kind() {
	case "GPU":
		if class = 4; d.Unified {
			class = 3
		}
	case "accelerator":
		class = 2
	case "CPU":
		class = 1
	}
	if strings.Contains(d.Name, "Emulation") { // Intel installs one beside its CPU device
		class = 0
	}
	return []int64{class, d.Units}
}

// ErrNone says that the search found nothing.
var ErrNone = errors.New("no OpenCL device was found (`nugo devices` says why, and what to install)")

func noSuchDevice(all []*Device, value string) error {
	const good = "use opencl, gpu, cpu, host, serial, an index, part of a name, or a list such as 0,1"
	if len(all) == 0 {
		return fmt.Errorf("NU_DEVICE=%s: %w; %s", value, ErrNone, good)
	}
	var list []string
	for _, d := range all {
		list = append(list, fmt.Sprintf("%d: %s (%s)", d.Index, d.Name, d.Kind()))
	}
	return fmt.Errorf("NU_DEVICE=%s matches no device; %s; the devices are %s", value, good, strings.Join(list, ", "))
}
