package client

import (
	"testing"

	"github.com/wordmill/wordmill/internal/job"
)

func TestASketchIsChosenOnlyWhereItCanTellTheResultFromTheRest(t *testing.T) {
	top := job.Writing{Ranked: true, Top: 100}
	for name, c := range map[string]struct {
		text     int64
		mapTasks int
		writing  job.Writing
		want     job.Sketching
	}{
		"a laptop's job":        {120 << 20, 2, top, job.Sketching{Width: 1 << 19}},
		"small splits":          {120 << 20, 64, top, job.Sketching{Width: 1 << 17, SumTasks: 8}},
		"ten terabytes":         {10 << 40, 90_000, top, job.Sketching{Width: job.MaxSketchWidth, SumTasks: 300}},
		"a high minimum":        {120 << 20, 2, job.Writing{MinCount: 50}, job.Sketching{Width: 1 << 19}},
		"a low minimum":         {120 << 20, 2, job.Writing{MinCount: 5}, job.Sketching{}},
		"a long ranking":        {120 << 20, 2, job.Writing{Ranked: true, Top: 100_000}, job.Sketching{}},
		"splits of a few bytes": {120 << 20, job.MaxMapTasks, top, job.Sketching{}},
	} {
		spec := job.Spec{Counting: job.Counting{NGram: 5}, Writing: c.writing, MapTasks: c.mapTasks}
		if got := chooseSketch(spec, amounts{bytes: c.text}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestDuplicatesGetASketchOnlyIfMostTextsHaveABucketOfTheirOwn(t *testing.T) {
	for text, want := range map[int64]int{128 << 20: 1 << 20, 128 << 30: 0} {
		spec := job.Spec{Counting: job.Counting{Tokenizer: job.NoTokenizer, Span: job.Line}, Writing: job.Writing{MinCount: 2}, MapTasks: 2}
		if got := chooseSketch(spec, amounts{bytes: text, wholeTexts: text >> 11}); got.Width != want {
			t.Errorf("%d bytes: got %+v, want a width of %d", text, got, want)
		}
	}
}
