package engine

import (
	"sync/atomic"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A perDevice has a T for each device, made on first use. There is mostly one, so a list is quicker than a map.
type perDevice[T any] struct {
	first atomic.Pointer[deviceEntry[T]]
}

type deviceEntry[T any] struct {
	device *device.Device
	next   *deviceEntry[T]
	value  T
}

func (p *perDevice[T]) on(d *device.Device) *T {
	for {
		first := p.first.Load()
		for e := first; e != nil; e = e.next {
			if e.device == d {
				return &e.value
			}
		}
		p.first.CompareAndSwap(first, &deviceEntry[T]{device: d, next: first})
	}
}
