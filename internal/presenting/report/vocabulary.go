package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/printable"
	"github.com/wordmill/wordmill/internal/result/profile"
)

// The plot's edges, in the units of a chart's SVG.
const plotLeft, plotRight, plotTop, plotBottom = 58, 418, 16, 256

// vocabulary is the views of a whole vocabulary.
type vocabulary struct {
	// Noun names what has a rank, and Whole names what the coverage is a share of.
	Noun, Whole string
	Grouped     bool
	Distinct    uint64
	Coverage    []profile.Coverage
	// Once is how many words occur only once.
	Once            uint64
	Ranks, Covering chart
}

// chart is a curve over rank, which is on a log axis.
type chart struct {
	Name, Title, YTitle string
	XTicks, YTicks      []tick
	// Line and Guide are the points of the curve and of a dashed line to compare it with.
	Line, Guide string
	Marks       []mark
}

type tick struct {
	At    float64
	Label string
}

// mark is a dot on a curve. Its label, if it has one, is on the side that has more room.
type mark struct {
	point
	Label  string
	OnLeft bool
}

type point struct{ X, Y float64 }

// Plot gives the plot's edges to the template.
func (chart) Plot() (edges struct{ Left, Right, Top, Bottom, MiddleX, MiddleY int }) {
	edges.Left, edges.Right, edges.Top, edges.Bottom = plotLeft, plotRight, plotTop, plotBottom
	edges.MiddleX, edges.MiddleY = (plotLeft+plotRight)/2, (plotTop+plotBottom)/2
	return edges
}

// Share returns some of the words as a percentage of all.
func (v vocabulary) Share(words uint64) string {
	percent := 100 * float64(words) / float64(v.Distinct)
	return fmt.Sprintf("%.*f%%", max(1, 1-int(math.Floor(math.Log10(max(percent, 1e-9))))), percent)
}

func newVocabulary(spec job.Spec, noun string, curve profile.Curve) *vocabulary {
	last := curve.Steps[len(curve.Steps)-1]
	v := &vocabulary{Noun: noun, Whole: "the text", Grouped: spec.Grouped(), Distinct: last.Rank, Coverage: curve.Coverage}
	if c := spec.Counting; v.Noun != "word" || c.CountDocuments || c.StopWords != "" || c.MinLength > 1 || c.Mapper != "" {
		v.Whole = "all that was counted"
	}
	if last.Count == 1 {
		v.Once = last.Words
	}
	ranks := newLogAxis(1, last.Rank, plotLeft, plotRight)
	v.Ranks, v.Covering = rankChart(curve, ranks), coverageChart(curve, ranks)
	return v
}

func rankChart(curve profile.Curve, ranks logAxis) chart {
	first, last := curve.Steps[0], curve.Steps[len(curve.Steps)-1]
	const lift = 8 // This keeps the lowest step off the axis.
	counts := newLogAxis(last.Count, first.Count, plotBottom-lift, plotTop)
	c := chart{Name: "rank-and-count", Title: "Count against rank, on log axes", YTitle: "Count", XTicks: ranks.ticks(), YTicks: counts.ticks()}
	at := func(rank, count float64) point { return point{ranks.place(rank), counts.place(count)} }
	var line []point
	for _, step := range curve.Steps {
		line = append(line, at(float64(step.Rank-step.Words+1), float64(step.Count)), at(float64(step.Rank), float64(step.Count)))
	}
	// The first words are far apart on a log axis, so each gets a dot.
	const dots = 10
	for _, step := range curve.Steps {
		for rank := step.Rank - step.Words + 1; rank <= min(step.Rank, dots); rank++ {
			c.Marks = append(c.Marks, mark{point: at(float64(rank), float64(step.Count))})
		}
	}
	// By Zipf's law, rank times count is constant. The guide meets the curve in the middle of the axis.
	middle := math.Sqrt(float64(last.Rank))
	crossed := slices.IndexFunc(curve.Steps, func(step profile.Step) bool { return float64(step.Rank) >= middle })
	product := middle * float64(curve.Steps[crossed].Count)
	start, end := max(1, product/math.Pow(10, counts.highest)), min(float64(last.Rank), product/float64(last.Count))
	c.Line, c.Guide = polyline(line), polyline([]point{at(start, product/start), at(end, product/end)})
	return c
}

func coverageChart(curve profile.Curve, ranks logAxis) chart {
	c := chart{Name: "coverage", Title: "Share that the most frequent ones cover", YTitle: "Covered", XTicks: ranks.ticks()}
	height := func(share float64) float64 { return round(plotBottom + share*(plotTop-plotBottom)) }
	for percent := 0; percent <= 100; percent += 25 {
		c.YTicks = append(c.YTicks, tick{height(float64(percent) / 100), fmt.Sprint(percent, "%")})
	}
	total := float64(curve.Steps[len(curve.Steps)-1].Covered)
	var line []point
	for _, step := range curve.Steps {
		// Coverage rises evenly within a step, and a log axis bends that line.
		for rank := step.Rank - step.Words + 1; ; rank += min(1+rank/10, step.Rank-rank) {
			line = append(line, point{ranks.place(float64(rank)), height(float64(step.Covered-(step.Rank-rank)*step.Count) / total)})
			if rank == step.Rank {
				break
			}
		}
	}
	c.Line = polyline(line)
	for _, coverage := range curve.Coverage {
		at := point{ranks.place(float64(coverage.Words)), height(float64(coverage.Percent) / 100)}
		c.Marks = append(c.Marks, mark{at, fmt.Sprintf("%d%%: %s", coverage.Percent, printable.Commas(coverage.Words)), at.X > (plotLeft+plotRight)/2})
	}
	return c
}

func polyline(points []point) string {
	var text strings.Builder
	for i, p := range points {
		if i == 0 || p != points[i-1] {
			fmt.Fprintf(&text, "%g,%g ", p.X, p.Y)
		}
	}
	return text.String()
}

func round(coordinate float64) float64 { return math.Round(10*coordinate) / 10 }

// logAxis maps the values from one power of ten to another onto the coordinates from start to end.
type logAxis struct {
	lowest     int
	highest    float64
	start, end float64
}

func newLogAxis(least, most uint64, start, end float64) logAxis {
	lowest := len(fmt.Sprint(least)) - 1
	// The margin keeps the curve's end off the edge of the plot.
	const margin = 0.15
	return logAxis{lowest, max(math.Log10(float64(most))+margin, float64(lowest+1)), start, end}
}

func (a logAxis) place(value float64) float64 {
	return round(a.start + (a.end-a.start)*(math.Log10(value)-float64(a.lowest))/(a.highest-float64(a.lowest)))
}

// ticks marks powers of ten. A long axis is labelled with exponents, which are narrower.
func (a logAxis) ticks() (ticks []tick) {
	const mostTicks, longestPlain = 9, 4
	superscript := strings.NewReplacer("0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹")
	highest := int(a.highest)
	for power := a.lowest; power <= highest; power += 1 + (highest-a.lowest)/mostTicks {
		label := "10" + superscript.Replace(fmt.Sprint(power))
		if highest <= longestPlain {
			label = printable.Commas(int(math.Pow10(power)))
		}
		ticks = append(ticks, tick{a.place(math.Pow10(power)), label})
	}
	return ticks
}
