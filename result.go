package wordmill

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/setup"
	"github.com/wordmill/wordmill/internal/reading/format/parquet"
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
	return sequence(func(yield func(WordCount) bool) error {
		if j.Out != "" || j.Writer != nil || j.Format != "" || j.Compress != "" {
			return setup.Invalidf("a job for Words writes no files, so it cannot have Out, Writer, Format or Compress")
		}
		var counting sync.WaitGroup
		defer counting.Wait()
		lines, writer := io.Pipe()
		// Closing the pipe ends Count, if the caller has left the loop.
		defer lines.Close()
		piped := j
		piped.Writer = writer
		counting.Go(func() {
			_, err := Count(ctx, piped)
			writer.CloseWithError(err)
		})
		if j.By != "" || j.ByFile {
			return readLines(lines, parseGroupedTSV, yield)
		}
		return readLines(lines, parseTSV, yield)
	})
}

// ReadResult yields the words of the finished result in a folder or an S3 prefix,
// part after part, whatever its Format and Compression. An error ends the sequence.
func ReadResult(ctx context.Context, out string) iter.Seq2[WordCount, error] {
	return sequence(func(yield func(WordCount) bool) error {
		return classify(ctx, readResult(ctx, out, parseTSV, yield))
	})
}

// ReadGroupedResult is [ReadResult] for a job with By or ByFile. A line of TSV does
// not show whether it starts with a group, because a word may hold tabs too.
func ReadGroupedResult(ctx context.Context, out string) iter.Seq2[WordCount, error] {
	return sequence(func(yield func(WordCount) bool) error {
		return classify(ctx, readResult(ctx, out, parseGroupedTSV, yield))
	})
}

// lineParser reports whether a line of a result is well formed.
type lineParser func(line string) (WordCount, bool)

// errEnough means that the caller has left its loop.
var errEnough = errors.New("no more words are wanted")

// sequence yields the words that read finds, and then its error, if it has one.
func sequence(read func(yield func(WordCount) bool) error) iter.Seq2[WordCount, error] {
	return func(yield func(WordCount, error) bool) {
		err := read(func(word WordCount) bool { return yield(word, nil) })
		if err != nil && !errors.Is(err, errEnough) {
			yield(WordCount{}, err)
		}
	}
}

func readResult(ctx context.Context, out string, tsv lineParser, yield func(WordCount) bool) error {
	folder, err := parseLocation(out)
	if err != nil {
		return err
	}
	var files store.Router
	if folder.IsS3() {
		if files, err = (setup.Services{}).OpenStore("", setup.ClientPatience, nil); err != nil {
			return err
		}
		defer setup.CloseStore(files)
	}
	files.Local = store.Folders{}
	parts, err := listParts(ctx, files, folder)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if err := readPart(ctx, files, part, tsv, yield); err != nil {
			return fmt.Errorf("%s: %w", part.Location, err)
		}
	}
	return nil
}

// listParts returns the parts of a result in order, and refuses one that is not complete.
func listParts(ctx context.Context, files store.Store, folder job.Location) (parts []store.Object, err error) {
	if _, err := files.Stat(ctx, folder.Join(job.SuccessName)); err != nil {
		return nil, fmt.Errorf("there is no finished result to read: %w", err)
	}
	for object, err := range files.List(ctx, folder) {
		if err != nil {
			return nil, err
		}
		if name, _ := object.Location.Below(folder); job.IsPartName(name) {
			parts = append(parts, object)
		}
	}
	slices.SortFunc(parts, func(a, b store.Object) int { return cmp.Compare(a.Location, b.Location) })
	for i := range max(len(parts), 1) {
		if want := folder.Join(job.Spec{}.PartName(i)); i == len(parts) || !strings.HasPrefix(string(parts[i].Location), string(want)) {
			return nil, fmt.Errorf("the result is not complete: %s %w", want, store.ErrNotFound)
		}
	}
	return parts, nil
}

func readPart(ctx context.Context, files store.Store, part store.Object, tsv lineParser, yield func(WordCount) bool) error {
	open := func(offset, length int64) (io.ReadCloser, error) {
		return files.Open(ctx, part.Location, part.Version, offset, length)
	}
	if strings.HasSuffix(string(part.Location), ".parquet") {
		return parquet.ReadAllCounts(open, part.Size, func(row parquet.Count) error {
			if !yield(WordCount{Group: string(row.Group), Word: string(row.Word), Count: row.Count}) {
				return errEnough
			}
			return nil
		})
	}
	file, err := open(0, part.Size)
	if err != nil {
		return err
	}
	defer file.Close()
	lines, name := io.Reader(file), filepath.Base(string(part.Location))
	switch filepath.Ext(name) {
	case ".gz":
		if lines, err = gzip.NewReader(file); err != nil {
			return err
		}
	case ".zst":
		decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return err
		}
		defer decoder.Close()
		lines = decoder
	}
	if strings.Contains(name, ".jsonl") {
		return readLines(lines, parseJSONL, yield)
	}
	return readLines(lines, tsv, yield)
}

func readLines(r io.Reader, parse lineParser, yield func(WordCount) bool) error {
	lines := bufio.NewReaderSize(r, 64<<10)
	for {
		line, err := lines.ReadString('\n')
		// Only a bare io.EOF is the end. The error of a failed job may wrap one.
		if err != nil && err != io.EOF {
			return err
		}
		if line == "" {
			return nil
		}
		line, whole := strings.CutSuffix(line, "\n")
		word, ok := parse(line)
		if !ok || !whole {
			return fmt.Errorf("the result is damaged: %.80q is not a whole line with a word and its count", line)
		}
		if !yield(word) {
			return errEnough
		}
	}
}

// parseTSV cuts at the last tab, since a word may hold tabs too.
func parseTSV(line string) (WordCount, bool) {
	tab := strings.LastIndexByte(line, '\t')
	count, err := strconv.ParseUint(line[tab+1:], 10, 64)
	return WordCount{Word: line[:max(tab, 0)], Count: count}, tab >= 0 && err == nil
}

func parseGroupedTSV(line string) (WordCount, bool) {
	name, rest, _ := strings.Cut(line, "\t")
	word, ok := parseTSV(rest)
	word.Group = group.FromTSV(name)
	return word, ok
}

func parseJSONL(line string) (word WordCount, ok bool) {
	err := json.Unmarshal([]byte(line), &word)
	return word, err == nil
}
