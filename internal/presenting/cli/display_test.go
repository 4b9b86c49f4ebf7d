package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/progress"
)

func TestALogGetsAPlainLine(t *testing.T) {
	t.Parallel()
	for want, phase := range map[string]progress.Phase{
		"map 25%, 0/1 task\n":           {Name: job.Map, Percent: 25, Tasks: 1, Done: 10, Total: 40},
		"reduce 50%, 512/1,024 tasks\n": {Name: job.Reduce, Percent: 50, Tasks: 1024, Committed: 512},
	} {
		var log strings.Builder
		display := NewDisplay(&log, false)
		display.logged = time.Time{}
		if display.Show(phase, ""); log.String() != want {
			t.Errorf("got %q, want %q", log.String(), want)
		}
	}
}
