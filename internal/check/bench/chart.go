package bench

import (
	"fmt"
	"math"
	"strings"
)

// A row of the chart has a workload's speed-up over plain Go, for each series.
type row struct {
	name     string
	speedups []float64
}

// chart draws rows as groups of bars, in SVG. The axis is logarithmic, and bars start at plain Go's speed.
func chart(series []string, rows []row) string {
	const width, left, top, bar, span = 760, 150, 64, 11, 560
	colours := []string{"#b8bec6", "#e69f00", "#8f6bb8", "#0072b2"}
	group, decades := bar*len(series)+12, 1.0
	for _, r := range rows {
		for _, s := range r.speedups {
			if s > 1 {
				decades = max(decades, math.Log10(s))
			}
		}
	}
	x := func(speedup float64) float64 { return left + span*math.Log10(max(speedup, 0.85))/decades }
	height := top + group*len(rows) + 24

	var b strings.Builder
	put := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	put(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#222">`, width, height)
	put(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	put(`<text x="%d" y="22" font-weight="bold">Speed-up over plain Go, on a logarithmic scale</text>`, left)
	for i, name := range series {
		put(`<rect x="%d" y="36" width="12" height="12" fill="%s"/><text x="%d" y="47">%s</text>`, left+140*i, colours[i], left+140*i+17, name)
	}
	for _, tick := range []float64{1, 3, 10, 30, 100, 300, 1000} {
		if x(tick) <= left+span {
			put(`<path d="M%.1f %dV%d" stroke="#ddd"/><text x="%[1]f" y="%[4]d" text-anchor="middle">%gx</text>`, x(tick), top-6, height-28, height-12, tick)
		}
	}
	for i, r := range rows {
		put(`<text x="%d" y="%d" text-anchor="end">%s</text>`, left-36, top+group*i+group/2-2, r.name)
		for j, s := range r.speedups {
			y := top + group*i + bar*j
			put(`<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/><text x="%.1f" y="%d" font-size="10">%s</text>`,
				min(x(s), left), y, math.Abs(x(s)-left), bar-1, colours[j], max(x(s), left)+4, y+bar-2, times(s))
		}
	}
	put("</svg>")
	return b.String()
}
