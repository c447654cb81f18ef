//go:build !amd64

package record

import "runtime"

// caller returns the user's nearest line.
func (p *positions) caller() string {
	var pcs [mostFrames]uintptr
	for _, pc := range pcs[:runtime.Callers(2, pcs[:])] {
		if pos := p.line(pc); pos != "" {
			return pos
		}
	}
	return ""
}
