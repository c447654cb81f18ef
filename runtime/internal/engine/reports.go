package engine

import "github.com/nugo-gpu/nugo/runtime/internal/device"

// A launch without a fault leaves its report as it was filled, so another can use it and save a command.
// The caller of each function holds device.Mu.
var spareReports perDevice[[]device.Mailbox]

// takeReport gives p a clean fault report, if there is one.
func (p *piece) takeReport() bool {
	spare := spareReports.on(p.device)
	if n := len(*spare) - 1; n >= 0 {
		p.fault, *spare = (*spare)[n], (*spare)[:n]
	}
	return p.fault.IsOpen()
}

// leaveReport closes the report of a launch that has ended, at last, without a fault.
func leaveReport(d *device.Device, m *device.Mailbox, last device.Ticket) {
	if spare := spareReports.on(d); len(*spare) < mostOutcomes {
		*spare, *m = append(*spare, *m), device.Mailbox{}
	}
	m.Close(last)
}
