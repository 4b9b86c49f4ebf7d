package input

import (
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/record"
)

type discardingScanner struct{}

func (discardingScanner) Scan(block []byte, _ bool) (int, error) { return len(block), nil }

// A second attempt would find the pipe empty, and its commit would lose the words of the first.
func TestTaskCannotReadSharedPipesTwice(t *testing.T) {
	const memory = 64 << 20
	pipe := NewPipe(record.StandardInputName, func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("some words")), nil })
	if _, err := pipe.Peek(t.Context()); err != nil {
		t.Fatal(err)
	}
	pipes := NewSharedPipes(2, memory)
	split := pipes.Share([]*Pipe{pipe})
	for _, attempt := range []struct {
		task int
		want error
	}{{0, nil}, {1, nil}, {0, errPipeIsSpent}} {
		reader := Reader{Spec: job.Spec{Edition: job.CurrentEdition}, Memory: memory, Progress: new(atomic.Int64), Pipes: pipes, TaskNumber: attempt.task}
		if _, err := reader.Read(t.Context(), split, Consumer{Text: discardingScanner{}}); !errors.Is(err, attempt.want) {
			t.Errorf("task %d: got %v, want %v", attempt.task, err, attempt.want)
		}
	}
}
