package web

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/monitor"
)

// The chart's own units, which the page stretches to fit.
const chartSteps, chartHeight = 100, 100

// throughput is the rate at which each phase read its input, over a window.
type throughput struct {
	Peak  int64
	Areas []area
}

// area is a phase's rate as the points of a polygon.
type area struct {
	Phase  job.Phase
	Points string
}

// ViewBox gives the chart's units to SVG.
func (throughput) ViewBox() string { return fmt.Sprintf("0 0 %d %d", chartSteps, chartHeight) }

func newThroughput(d monitor.Detail, w window) (chart throughput) {
	rates, peak := make([][]float64, len(d.Phases)), 0.0
	for i, phase := range d.Phases {
		rates[i] = d.Throughput(phase.Name, w.origin.Add(w.from), w.origin.Add(w.to), chartSteps)
		peak = max(peak, slices.Max(rates[i]))
	}
	for i, phase := range d.Phases {
		if points := outline(rates[i], peak); points != "" {
			chart.Areas = append(chart.Areas, area{phase.Name, points})
		}
	}
	chart.Peak = int64(peak)
	return chart
}

// outline goes up from zero where the rates start, along them, and down where they end.
func outline(rates []float64, peak float64) string {
	first, end := slices.IndexFunc(rates, func(rate float64) bool { return rate > 0 }), len(rates)
	if first < 0 {
		return ""
	}
	for rates[end-1] <= 0 {
		end--
	}
	var points strings.Builder
	add := func(x, rate float64) { fmt.Fprintf(&points, "%g,%.1f ", x, chartHeight*(1-rate/peak)) }
	add(float64(first), 0)
	add(float64(first), rates[first])
	for i := first; i < end; i++ {
		add(float64(i)+0.5, rates[i])
	}
	add(float64(end), rates[end-1])
	add(float64(end), 0)
	return points.String()
}
