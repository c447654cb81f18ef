package nu

import (
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// A Device is where loops and kernels run.
type Device struct {
	device *device.Device // nil for the host
}

// Devices returns the OpenCL devices, numbered as for NU_DEVICE. It returns
// none if NU_DEVICE is host or serial.
func Devices() []*Device {
	config := settings.Get()
	if config.Device == settings.Host || config.Device == settings.Serial {
		return nil
	}
	var list []*Device
	for _, d := range device.Look(config).All {
		list = append(list, &Device{d})
	}
	return list
}

// Default returns the device that NU_DEVICE chooses, or the first of several.
// Without OpenCL it is the host, whose name is "goroutines".
func Default() (*Device, error) {
	used, err := device.Used(settings.Get())
	switch {
	case err != nil:
		return nil, wrap("choosing a device", err)
	case len(used) == 0:
		return &Device{}, nil
	}
	return &Device{used[0]}, nil
}

// Name returns the name that the driver gives the device.
func (d *Device) Name() string {
	if d.device == nil {
		return "goroutines"
	}
	return d.device.Name
}

// NewStream returns a stream whose work runs on d, whatever its size.
func (d *Device) NewStream() *Stream { return new(Stream(device.NewStream(d.device))) }

// A Stream runs its work in order. Streams overlap, but for the default
// stream, which waits for all others on its device and is waited for by them.
// Uses of one array are ordered across streams with no help from the program.
//
// A nil *Stream is the default stream.
type Stream device.Stream

// NewStream returns a stream on the devices that NU_DEVICE chooses.
func NewStream() *Stream { return new(Stream(device.NewStream(nil))) }

func (s *Stream) internal() device.Stream {
	if s == nil {
		return device.Stream{}
	}
	return device.Stream(*s)
}

// Wait waits for the stream's work. It returns the first fault of its kernels that has not been reported.
func (s *Stream) Wait() error {
	device.Mu.Lock()
	defer device.Mu.Unlock()
	return wrap("Wait", s.internal().Wait())
}

// Wait waits for the work of all streams. It returns the first fault of a kernel that has not been reported.
func Wait() error { return (*Stream)(nil).Wait() }
