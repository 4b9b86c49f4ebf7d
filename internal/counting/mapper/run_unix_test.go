//go:build unix

package mapper

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/wordmill/wordmill/internal/counting/words"
)

func TestAPanicOnEitherSideOfAMapperIsAnError(t *testing.T) {
	cat, err := OfCommand("/bin/cat")
	if err != nil {
		t.Skip(err)
	}
	cat.Timeout = time.Hour
	for _, side := range []string{"input", "output"} {
		feed := func(_ context.Context, lines words.Scanner) error {
			if side == "input" {
				panic("broken input")
			}
			_, err := lines.Scan([]byte("word\n"), true)
			return err
		}
		_, err := cat.Run(t.Context(), feed, func(words.Batch) error { panic("broken output") })
		if err == nil || !strings.Contains(err.Error(), "broken "+side) {
			t.Errorf("a panic on the %s side gives %v", side, err)
		}
	}
}
