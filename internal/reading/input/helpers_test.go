package input

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/compressed/bzip2"
	"github.com/wordmill/wordmill/internal/store"
	"github.com/wordmill/wordmill/internal/testenv"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// memoryStore is a store of files in memory.
type memoryStore struct {
	store.Store
	files testenv.Files
	// readSize, if set, is the most that one read returns.
	readSize int
	// failure, if set, ends each read of a range halfway.
	failure error
}

func (s memoryStore) Open(_ context.Context, at job.Location, _ string, offset, length int64) (io.ReadCloser, error) {
	data := s.files[string(at)][offset : offset+length]
	if s.failure != nil {
		data = data[:len(data)/2]
	}
	return io.NopCloser(shortReader{strings.NewReader(data), s}), nil
}

type shortReader struct {
	io.Reader
	memoryStore
}

func (s shortReader) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p[:min(len(p), cmp.Or(s.readSize, len(p)))])
	if err != nil {
		err = cmp.Or(s.failure, err)
	}
	return n, err
}

// trial is a job's map phase, without the rest of the job.
type trial struct {
	// read, if set, counts all bytes that come from the store.
	read      *atomic.Int64
	files     testenv.Files
	reading   job.Reading
	counting  job.Counting
	splitSize int64
	// allowance is what the reader's budget holds.
	allowance int64
	readSize  int
	failure   error
	members   job.PathFilter
	// textSize is the planner's estimate for each compressed file.
	textSize int64
}

type outcome struct {
	tally    testenv.Tally
	counters job.ReadCounters
	fetched  int64
	err      error
}

func (tr trial) run(t testing.TB) outcome {
	t.Helper()
	o := tr.runSplits(t, tr.splits(t))
	o.err = cmp.Or(o.err, bzip2.CheckSums(o.counters.BlockSums))
	return o
}

func (tr trial) runSplits(t testing.TB, splits []job.Split) outcome {
	t.Helper()
	tr.counting = cmp.Or(tr.counting, job.Counting{Tokenizer: job.Whitespace})
	reader := Reader{
		Store:  memoryStore{files: tr.files, readSize: tr.readSize, failure: tr.failure},
		Spec:   job.Spec{Edition: job.CurrentEdition, Reading: tr.reading, Counting: tr.counting, Filter: tr.members},
		Memory: 32<<20 + 2*cmp.Or(tr.allowance, 256<<20), Progress: new(atomic.Int64),
	}
	if tr.read != nil {
		reader.Store = countingStore{reader.Store, tr.read}
	}
	o := outcome{tally: testenv.Tally{}}
	sink := tallyInto(o.tally)
	for _, split := range splits {
		counters, err := reader.Read(context.Background(), split, Consumer{Text: rulesOf(t, tr.counting).NewScanner(sink), Counted: sink})
		if o.err = err; err != nil {
			break
		}
		o.counters.Add(counters)
		o.counters.BlockSums = bzip2.JoinSums(o.counters.BlockSums, counters.BlockSums)
	}
	o.fetched = reader.Progress.Load()
	return o
}

// splits puts all the files in one split or, given a split size, each piece of that size in its own.
func (tr trial) splits(t testing.TB) (splits []job.Split) {
	t.Helper()
	declared, err := charset.ByLabel(tr.reading.Encoding)
	must(t, err)
	var pieces job.Split
	for _, name := range slices.Sorted(maps.Keys(tr.files)) {
		file := job.File{Location: job.Location(name), Size: int64(len(tr.files[name])), TextSize: tr.textSize}
		step := tr.splitSize
		if step == 0 || declared.IsStateful() {
			step = file.Size
		}
		for start := int64(0); start < file.Size; start += step {
			pieces = append(pieces, job.Piece{File: file, Start: start, End: min(start+step, file.Size)})
		}
	}
	if tr.splitSize == 0 {
		return []job.Split{pieces}
	}
	return slices.Collect(slices.Chunk(pieces, 1))
}

// compiled holds the *words.Rules of each job.Counting, since a dictionary is slow to load.
var compiled sync.Map

func rulesOf(t testing.TB, c job.Counting) *words.Rules {
	t.Helper()
	known, _ := compiled.Load(c)
	rules, ok := known.(*words.Rules)
	if !ok {
		var err error
		rules, err = words.Compile(words.Settings{Counting: c})
		must(t, err)
		compiled.Store(c, rules)
	}
	return rules
}

func tallyInto(tally testenv.Tally) words.Sink {
	return func(batch words.Batch) error {
		for i, span := range batch.Positions {
			count := uint64(1)
			if batch.Counts != nil {
				count = batch.Counts[i]
			}
			tally[string(batch.Text[span.Start:span.End])] += count
		}
		return nil
	}
}

func (o outcome) want(t testing.TB, tally testenv.Tally) outcome {
	t.Helper()
	must(t, o.err)
	if !maps.Equal(o.tally, tally) {
		t.Fatalf("got %.300q, want %.300q", o.tally, tally)
	}
	return o
}

func (o outcome) wantWords(t testing.TB, text string) outcome {
	t.Helper()
	return o.want(t, testenv.CountWords(text))
}

func (o outcome) wantRecords(t testing.TB, counted, skipped, bad int64) {
	t.Helper()
	if c := o.counters; c.Records != counted || c.SkippedRecords != skipped || c.BadRecords != bad {
		t.Errorf("got %+v, want %d counted, %d skipped and %d bad", c, counted, skipped, bad)
	}
}

func wantError(t testing.TB, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Fatalf("got error %v, want one that says %q", err, phrase)
		}
	}
}

// encodeWith passes text through a writer that must be closed.
func encodeWith[W io.WriteCloser](t testing.TB, open func(io.Writer) (W, error), text string) string {
	t.Helper()
	var out bytes.Buffer
	w, err := open(&out)
	must(t, err)
	_, err = io.WriteString(w, text)
	must(t, cmp.Or(err, w.Close()))
	return out.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fromHex(t testing.TB, digits string) string {
	t.Helper()
	data, err := hex.DecodeString(digits)
	must(t, err)
	return string(data)
}
