package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/client"
	"github.com/wordmill/wordmill/internal/job"
)

func TestALogGetsAPlainLine(t *testing.T) {
	t.Parallel()
	for want, progress := range map[string]client.Progress{
		"map 25%, 0/1 task\n":           {Phase: job.Map, Tasks: 1, Done: 10, Total: 40},
		"reduce 50%, 512/1,024 tasks\n": {Phase: job.Reduce, Tasks: 1024, Committed: 512},
	} {
		var log strings.Builder
		display := NewDisplay(&log, false)
		display.logged = time.Time{}
		if display.Show(progress); log.String() != want {
			t.Errorf("got %q, want %q", log.String(), want)
		}
	}
}
