package wordmill

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
)

// WordCount is a word and the number of times that it occurs.
type WordCount struct {
	// Group is that in which the word was counted, for a job with By or ByFile.
	Group string `json:"group,omitempty"`
	Word  string `json:"word"`
	Count uint64 `json:"count"`
}

// Words runs a job as [Count] does, and yields the words of its result in their order
// there. The job must have no Out, Writer, Format or Compress. An error ends the sequence.
//
// Each loop over the sequence runs the job. The words are read from disk as the loop
// goes, so there may be more of them than fit in memory.
func Words(ctx context.Context, j Job) iter.Seq2[WordCount, error] {
	if j.Stats || j.Overlap != "" {
		return refusal[WordCount]("a job with Stats or Overlap has no words to yield: call Statistics or Overlaps")
	}
	return rowsOf(ctx, j, "", func(lines io.Reader, grouped bool, yield func(WordCount, error) bool) (bool, error) {
		return yieldRows(result.ReadLines(lines, grouped), yield)
	})
}

func refusal[Row any](message string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) { yield(*new(Row), setup.Invalidf("%s", message)) }
}

// rowsOf runs a job, and has read yield the rows of its output. That returns its first error, and whether the caller is still in its loop.
func rowsOf[Row any](ctx context.Context, j Job, format Format, read func(_ io.Reader, grouped bool, yield func(Row, error) bool) (bool, error)) iter.Seq2[Row, error] {
	if j.Out != "" || j.Writer != nil || j.Format != "" || j.Compress != "" {
		return refusal[Row]("a job whose rows are yielded writes no files, so it cannot have Out, Writer, Format or Compress")
	}
	return func(yield func(Row, error) bool) {
		lines, writer := io.Pipe()
		piped, counted := j, make(chan error, 1)
		// A sum of results learns from their manifests that it has groups.
		var grouped atomic.Bool
		piped.Format, piped.Writer, piped.OnStart = format, writer, func(s Summary) {
			if grouped.Store(s.Grouped); j.OnStart != nil {
				j.OnStart(s)
			}
		}
		go func() {
			_, err := Count(ctx, piped)
			_ = writer.Close()
			counted <- err
		}()
		// Closing the pipe ends Count, if the caller has left the loop.
		finish := sync.OnceValue(func() error {
			_ = lines.Close()
			return <-counted
		})
		defer func() { _ = finish() }() // Nobody is left to hear of an error.
		started := bufio.NewReader(lines)
		_, _ = started.Peek(1) // This only waits until the job has started. The next read meets any error again.

		// A job that fails may leave a line unfinished, so its own error comes first.
		if more, err := read(started, grouped.Load(), yield); more {
			if err = cmp.Or(finish(), err); err != nil {
				yield(*new(Row), err)
			}
		}
	}
}

// ReadResult yields the words of the finished result in a folder or an S3 prefix,
// part after part, whatever its Format and Compression. An error ends the sequence.
func ReadResult(ctx context.Context, out string) iter.Seq2[WordCount, error] {
	return readResult(ctx, out, false)
}

// ReadGroupedResult is [ReadResult] for a result with groups that has no manifest. A line of TSV does
// not show whether it starts with a group, because a word may hold tabs too.
func ReadGroupedResult(ctx context.Context, out string) iter.Seq2[WordCount, error] {
	return readResult(ctx, out, true)
}

func readResult(ctx context.Context, out string, grouped bool) iter.Seq2[WordCount, error] {
	return func(yield func(WordCount, error) bool) {
		var files store.Router
		folder, err := job.ParseLocation(out)
		err = invalid(err)
		if folder.IsS3() {
			files, err = setup.Services{}.OpenStore("", setup.ClientPatience, nil)
			defer setup.CloseStore(files)
		}
		files.Local = store.Folders{}
		if err == nil {
			_, err = yieldRows(result.Read(ctx, files, folder, grouped), yield)
		}
		if err != nil {
			yield(WordCount{}, classify(ctx, err))
		}
	}
}

// yieldRows yields rows up to the first error, which it returns. It reports whether the caller is still in its loop.
func yieldRows(rows iter.Seq2[*result.Row, error], yield func(WordCount, error) bool) (more bool, _ error) {
	for row, err := range rows {
		if err != nil {
			return true, err
		}
		if !yield(WordCount{row.Group, string(row.Word), row.Count}, nil) {
			return false, nil
		}
	}
	return true, nil
}
