package bench

import (
	"os"
	"syscall"
)

// peakBytes returns the most memory that a process had resident.
func peakBytes(p *os.ProcessState) float64 {
	return 1024 * float64(p.SysUsage().(*syscall.Rusage).Maxrss)
}
