package record

// returnAddress follows so many frame pointers from its caller, and returns
// that frame's return address; or 0, beyond the goroutine's first frame.
func returnAddress(depth int) uintptr

// caller returns the user's nearest line. It follows frame pointers, as Go's own
// tracer does, because runtime.Callers would take longer than the rest of an event.
// Stopping at the user's frame keeps it out of any C code that called them.
func (p *positions) caller() string {
	for depth := range mostFrames {
		pc := returnAddress(depth)
		if pc == 0 {
			break
		}
		if pos := p.line(pc); pos != "" {
			return pos
		}
	}
	return ""
}
