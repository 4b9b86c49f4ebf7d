package crash

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result/profile"
	"github.com/wordmill/wordmill/internal/testenv"
)

func countBigrams(texts ...string) testenv.Tally {
	tally := testenv.Tally{}
	for line := range strings.Lines(strings.Join(texts, "\n")) {
		for words := strings.Fields(line); len(words) > 1; words = words[1:] {
			tally[words[0]+" "+words[1]]++
		}
	}
	return tally
}

// resultOf is what a job writes of a tally.
func resultOf(writing job.Writing, tally testenv.Tally) testenv.Files {
	maps.DeleteFunc(tally, func(_ string, count uint64) bool { return count < writing.MinCount })
	if !writing.Ranked {
		return tally.Output(reducers)
	}
	files := tally.RankedOutput()
	if lines := strings.SplitAfter(files["part-r-00000"], "\n"); writing.Top > 0 {
		files["part-r-00000"] = strings.Join(lines[:min(len(lines), int(writing.Top))], "")
	}
	return files
}

func TestPruningChangesNoResult(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			s := scenario{
				embedded: seed%2 == 0, localOut: seed%2 == 0, mergeTasks: random.IntN(3),
				sketch:  job.Sketching{Width: 256 << random.IntN(6), SumTasks: random.IntN(3)},
				writing: job.Writing{MinCount: 2 + random.Uint64N(20)},
			}
			if seed%4 != 3 {
				s.writing = job.Writing{Ranked: true, Top: 1 + random.Uint64N(80), MinCount: random.Uint64N(3)}
			}
			// The sketches of the repeated lines are complete, and their bigrams tie.
			text := testenv.Prose(seed, 200_000) + "\n" + strings.Repeat(remoteText, random.IntN(3000))
			w := newWorld(t, s, inFolders)
			testenv.Files{"text": text}.WriteIn(t, w.folder)
			w.wholes[0] = resultOf(s.writing, countBigrams(text))
			if !w.embedded {
				w.startWorkers()
			}
			request := w.request()
			request.Inputs, request.SplitSize = []string{filepath.Join(w.folder, "text")}, 30_000+random.Int64N(50_000)
			submitted := w.submit(request, longLease)
			w.await(submitted.process)
			must(t, submitted.err)
			status := w.awaitEnd(submitted.printed)
			w.read(w.out).MustBeResult(t, w.wholes[0])

			var bigrams uint64
			for line := range strings.Lines(text) {
				bigrams += uint64(max(len(strings.Fields(line))-1, 0))
			}
			if c := status.Counters; !status.Spec.Prunes() || c.Words != bigrams || c.Distinct != 0 || c.Documents != 1 {
				t.Errorf("the job with %+v has the counters %+v, want %d words in one document, and no distinct ones", status.Spec.Sketch, c, bigrams)
			}
		})
	}
}

func TestPruningOfDocumentsAndOfSinglesChangesNothing(t *testing.T) {
	text := testenv.Prose(1, 100_000) + "\n" + testenv.Prose(2, 50_000) + "\n" + strings.Repeat(testenv.Prose(1, 20_000)+"\n", 2) + strings.Repeat("a b a b\n", 9000)
	lines, bigrams := testenv.Tally{}, testenv.Tally{}
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimSpace(line) != "" {
			lines[line]++
		}
		for bigram := range countBigrams(line) {
			bigrams[bigram]++
		}
	}
	for counting, all := range map[job.Counting]testenv.Tally{
		{Tokenizer: job.Whitespace, NGram: 2, CountDocuments: true}: bigrams,
		{Tokenizer: job.NoTokenizer}:                                lines,
		{Tokenizer: job.NoTokenizer, CountDocuments: true}:          lines,
	} {
		t.Run(fmt.Sprint(counting.Tokenizer, counting.CountDocuments), func(t *testing.T) {
			t.Parallel()
			s := scenario{embedded: true, localOut: true, sketch: job.Sketching{Width: 1 << 12}, writing: job.Writing{MinCount: 3}}
			w := newWorld(t, s, inFolders)
			testenv.Files{"text": text}.WriteIn(t, w.folder)
			w.wholes[0] = resultOf(s.writing, maps.Clone(all))
			request := w.request()
			request.Inputs, request.SplitSize = []string{filepath.Join(w.folder, "text")}, 30_000
			request.Counting, request.Reading.InputFormat = counting, "lines"
			submitted := w.submit(request, longLease)
			w.await(submitted.process)
			must(t, submitted.err)
			status := w.awaitEnd(submitted.printed)
			w.read(w.out).MustBeResult(t, w.wholes[0])
			if counting.NGram > 1 {
				return
			}

			var whole profile.Tally
			for _, count := range all {
				whole.AddCount(count, 1)
			}
			stored, err := w.queue.Profile(t.Context(), status.Spec.ID)
			must(t, err)
			if !status.Spec.Prunes() || status.Counters.Distinct != uint64(len(all)) || !reflect.DeepEqual(stored.Curve, whole.Spectrum.Curve()) {
				t.Errorf("got %+v and the curve %+v, want %d distinct lines and %+v", status.Counters, stored.Curve, len(all), whole.Spectrum.Curve())
			}
		})
	}
}
