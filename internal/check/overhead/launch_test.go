package overhead

import (
	"os"
	"slices"
	"testing"
	"time"
)

func smooth(a, b []float64, n, steps int) {
	for range steps {
		//nu:work
		for i := 1; i < n-1; i++ {
			for j := 1; j < n-1; j++ {
				b[i*n+j] = 0.25 * (a[(i-1)*n+j] + a[(i+1)*n+j] + a[i*n+j-1] + a[i*n+j+1])
			}
		}
		a, b = b, a
	}
}

// BenchmarkLaunch reports the median time of a launch on plain slices that has
// almost no work: one that is waited for, and each of a time-step loop's, which are not.
func BenchmarkLaunch(b *testing.B) {
	needTranslation(b)
	if os.Getenv("NU_DEVICE") == "" {
		b.Skip("these loops would stay on the host; set NU_DEVICE")
	}
	const n = 34
	x, y := make([]float64, n*n), make([]float64, n*n)
	for _, c := range []struct {
		name  string
		steps int
	}{{"waited", 1}, {"stepping", 100}} {
		b.Run(c.name, func(b *testing.B) {
			smooth(x, y, n, c.steps)
			var times []time.Duration
			for b.Loop() {
				start := time.Now()
				smooth(x, y, n, c.steps)
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2])/float64(c.steps), "ns/op")
		})
	}
}
