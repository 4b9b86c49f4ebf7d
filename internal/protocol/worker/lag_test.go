package worker

import (
	"strings"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
)

func TestWhenAnAttemptLags(t *testing.T) {
	const size, second = 100 << 20, time.Second
	// reading is an attempt that gets through its input at a steady rate.
	reading := func(bytesPerSecond float64, waiting bool) func(time.Duration) sample {
		return func(elapsed time.Duration) sample {
			bytes := int64(bytesPerSecond * elapsed.Seconds())
			return sample{elapsed, bytes, size, waiting, bytes, false}
		}
	}
	far := func(attempt func(time.Duration) sample) func(time.Duration) sample {
		return func(elapsed time.Duration) sample {
			s := attempt(elapsed)
			s.far = true
			return s
		}
	}
	others := func(took time.Duration, bytes int64) []job.Commit {
		return []job.Commit{{Took: took, InputBytes: bytes}}
	}
	for name, c := range map[string]struct {
		attempt  func(time.Duration) sample
		until    time.Duration
		compared []job.Commit
		want     string
	}{
		"a short wait for the store":     {reading(0, true), second, nil, ""},
		"a store that does not answer":   {reading(0, true), 2 * second, nil, "waiting for the store"},
		"a slow link":                    {reading(100e3, true), 2 * second, nil, "waiting for the store, at 100 kB/s"},
		"a fast link that is the limit":  {reading(10e6, true), 9 * second, nil, ""},
		"slow work with none to compare": {reading(100e3, false), time.Minute, nil, ""},
		"twice as slow as the others":    {reading(10<<20, false), 9 * second, others(5*second, size), ""},
		"ten times as slow":              {reading(10<<20, false), 2 * second, others(second, size), "far behind"},
		"ten times as much input":        {reading(10<<20, false), 9 * second, others(second, size/10), ""},
		"a pause in its progress":        {reading(0, false), 20 * second, nil, ""},
		"a commit, far from NATS":        {far(reading(0, false)), 2 * second, nil, "waiting for NATS"},
		"work, far from NATS":            {far(reading(10<<20, false)), 9 * second, nil, ""},
		"no progress for long":           {reading(0, false), 31 * second, nil, "no progress"},
	} {
		d := lagDetector{window: DefaultBackupAfter, compared: c.compared}
		for elapsed := d.window / samplesPerWindow; elapsed <= c.until; elapsed += d.window / samplesPerWindow {
			d.add(c.attempt(elapsed))
		}
		if got := d.verdict().cause; !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
