package engine

import "github.com/nugo-gpu/nugo/runtime/internal/device"

// A launch without a fault leaves its report as it was filled, so the next can use it and save a command.
// The caller of each function holds device.Mu.
var spareReport perDevice[device.Mailbox]

// takeReport gives p a clean fault report, if there is one.
func (p *piece) takeReport() bool {
	spare := spareReport.on(p.device)
	p.fault, *spare = *spare, device.Mailbox{}
	return p.fault.IsOpen()
}

// leaveReport keeps the report of a piece that has ended without a fault.
func (p *piece) leaveReport() {
	if spare := spareReport.on(p.device); !spare.IsOpen() {
		*spare, p.fault = p.fault, device.Mailbox{}
	}
}
