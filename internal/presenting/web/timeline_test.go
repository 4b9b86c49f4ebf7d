package web

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/monitor"
)

// steadyJob has workers of four slots each, whose tasks take a second.
func steadyJob(tasks, workers int) (attempts []monitor.Attempt) {
	for number := range tasks {
		start := time.Unix(int64(number/(4*workers)), 0)
		attempts = append(attempts, monitor.Attempt{
			Task: job.Task{Phase: job.Map, Number: number}, Worker: fmt.Sprint("w", number%workers), Outcome: job.Committed,
			Start: start, End: start.Add(time.Second), Took: time.Second, Try: 1,
		})
	}
	return attempts
}

func follow(t *testing.T, attempts []monitor.Attempt, link string) window {
	parsed, err := url.Parse(link)
	if err != nil {
		t.Fatal(err)
	}
	return newWindow(attempts, parsed.Query().Get("from"), parsed.Query().Get("to"))
}

func TestAHugeJobIsDrawnInBlocksThatHideNothingNotable(t *testing.T) {
	const tasks, workers = 10_000, 5
	attempts := steadyJob(tasks, workers)
	attempts[1234].Try, attempts[5678].Slowness = 2, 3
	drawn, classes := 0, map[string]int{}
	lanes := timeline(attempts, newWindow(attempts, "", ""))
	for _, l := range lanes {
		if l.Height != 4*tallestRow {
			t.Errorf("worker %s has %d rows, want 4", l.Worker, l.Height/tallestRow)
		}
		for _, b := range l.Bars {
			inBar := 1
			_, _ = fmt.Sscanf(b.Title, "%d map tasks", &inBar)
			drawn += inBar
			classes[strings.Fields(b.Class)[0]]++
			if b.X < 0 || b.X+b.Width > 1 || !strings.HasPrefix(b.Class, "map") && b.Width < thinnestNotable {
				t.Errorf("this bar cannot be seen: %+v", b)
			}
		}
	}
	if drawn != tasks || classes["map"] > mostBars || classes["retry"] != 1 || classes["straggler"] != 1 {
		t.Errorf("%d tasks are drawn, as %v", drawn, classes)
	}

	for range 2 {
		lanes = timeline(attempts, follow(t, attempts, lanes[0].Bars[0].Zoom))
	}
	if title := lanes[0].Bars[0].Title; !strings.HasPrefix(title, "map-0: committed") {
		t.Errorf("after two clicks, the first bar is %q", title)
	}
}

func TestAWindowStaysInsideItsJob(t *testing.T) {
	attempts := steadyJob(4*7200, 1)
	for link, want := range map[string][]string{
		"?":                         {"0s", "30m", "1h", "1h30m", "2h"},
		"?from=5&to=x":              {"0s", "30m", "1h", "1h30m", "2h"},
		"?from=9&to=9":              {"0s", "30m", "1h", "1h30m", "2h"},
		"?from=0&to=999999999999":   {"0s", "30m", "1h", "1h30m", "2h"},
		"?from=45000&to=95000":      {"50s", "1m", "1m10s", "1m20s", "1m30s"},
		"?from=0&to=1":              {"0s", "2ms", "4ms", "6ms", "8ms", "10ms"},
		"?from=9000000&to=12600000": {"1h10m", "1h20m", "1h30m", "1h40m", "1h50m", "2h"},
	} {
		var got []string
		for _, tick := range follow(t, attempts, link).Ticks() {
			got = append(got, tick.Label)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has the ticks %q, want %q", link, got, want)
		}
	}
}
