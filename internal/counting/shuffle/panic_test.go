package shuffle

import (
	"context"
	"io"
	"strings"
	"testing"
)

// panickingSink panics in one of the steps that a merge's goroutines take.
type panickingSink struct {
	lineSink
	step string
}

func (s *panickingSink) reach(step string) {
	if step == s.step {
		panic("broken in " + step)
	}
}

func (s *panickingSink) NewEncoder() Encoder {
	s.reach("NewEncoder")
	return s.lineSink.NewEncoder()
}

func (s *panickingSink) WriteBatch([]byte) error {
	s.reach("WriteBatch")
	return nil
}

func (s *panickingSink) WriteHuge([]byte, uint64) error {
	s.reach("WriteHuge")
	return nil
}

func TestAPanicInAnyGoroutineOfAMergeIsAnError(t *testing.T) {
	many, huge := numbered(100_000, 1).source(t, false), counts{"word-5" + strings.Repeat("x", hugeWord): 1}.source(t, false)
	for _, step := range []string{"Open", "NewEncoder", "WriteBatch", "WriteHuge"} {
		sink, source := &panickingSink{step: step}, many
		source.Open = func(ctx context.Context) (io.ReadCloser, error) {
			sink.reach("Open")
			return many.Open(ctx)
		}
		if _, err := roomy.Merge(t.Context(), []Source{source, huge}, sink); err == nil || !strings.Contains(err.Error(), "broken in "+step) {
			t.Errorf("a panic in %s gives %v", step, err)
		}
	}
}
