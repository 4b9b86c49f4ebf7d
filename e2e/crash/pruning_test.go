package crash

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/testenv"
)

// bigramResult is what a job with --ngram 2 writes for some texts.
func bigramResult(writing job.Writing, texts ...string) testenv.Files {
	tally := testenv.Tally{}
	for line := range strings.Lines(strings.Join(texts, "\n")) {
		for words := strings.Fields(line); len(words) > 1; words = words[1:] {
			tally[words[0]+" "+words[1]]++
		}
	}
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
			w.wholes[0] = bigramResult(s.writing, text)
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
