package cl

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

// When a server of PoCL-Remote dies, the driver tries for ever to reach it again, and any
// call that needs it blocks. All that shows is that the device is no longer available.
// So calls to such a device are made on goroutines that can be left behind.

const (
	// patience is how long the driver may take to reconnect.
	patience  = 3 * time.Second
	lookEvery = 100 * time.Millisecond
)

// A link is the connection to a remote device.
type link struct {
	isUp func() bool
	err  error

	watching sync.Once
	lost     chan struct{} // closed for good
}

// For returns the driver as one of its devices must use it. index names the device in errors.
func (p *Platform) For(d Device, info *DeviceInfo, index int) *Platform {
	if !strings.Contains(info.Version, "pocl-remote") {
		return p
	}
	remote := *p
	remote.link = &link{
		isUp: func() bool { return p.query(getDeviceInfo, uintptr(d)).number(0x1027) != 0 },
		err:  fmt.Errorf("the connection to the server of device %d is lost; start it again, or take the device out of NU_DEVICE", index),
		lost: make(chan struct{}),
	}
	return &remote
}

// IsRemote reports whether p is for a device on another machine.
func (p *Platform) IsRemote() bool { return p.link != nil }

func (l *link) watch(patience, every time.Duration) {
	for down := time.Duration(0); down < patience; down += every {
		if time.Sleep(every); l.isUp() {
			down = -every
		}
	}
	close(l.lost)
}

// invoke makes a call, unless the link is lost first. It then marks f, which the call keeps.
func (l *link) invoke(f *frame, fn uintptr, args []uintptr) uintptr {
	l.watching.Do(func() { go l.watch(patience, lookEvery) })
	result, ok := l.await(func() uintptr { return invoke(fn, args) })
	f.lost = !ok
	return result
}

func (l *link) await(call func() uintptr) (result uintptr, ok bool) {
	select {
	case <-l.lost:
		return 0, false
	default:
	}
	returned := make(chan uintptr, 1)
	go func() { returned <- call() }()
	select {
	case result = <-returned:
		return result, true
	case <-l.lost:
		return 0, false
	}
}
