package client

import (
	"cmp"
	"math"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/planner"
)

const (
	// inputPerReducer is what "--reducers auto" gives each reducer. Even if no word
	// repeats, merging that much takes seconds.
	inputPerReducer = 2 << 30
	// wordBytes is a generous length for a word and its share of a line.
	wordBytes = 16
	// linesPerRun is how much larger words are as lines than in a run, where they share prefixes.
	linesPerRun = 1.5
)

// copies is the number of n-grams in which each word of the input appears.
func copies(spec job.Spec) int64 {
	longest := max(1, spec.Counting.NGram)
	shortest := cmp.Or(spec.Counting.ShortestNGram, longest)
	return int64((shortest + longest) * (longest - shortest + 1) / 2)
}

func (p *Plan) autoReducers(spec job.Spec) int {
	return int(min(1+p.TextBytes()/(inputPerReducer/copies(spec)), job.MaxReducers))
}

// mergeTasks returns the number of tasks in a job's merge phase, or zero if the job would not gain from one.
func mergeTasks(spec job.Spec) int {
	const (
		// onePass is the most runs that a merge reads at once.
		onePass = 64
		// Writing the runs a second time costs less than this many reads from the store, or from local files.
		manyReads, manyLocalReads = 4096, 65536
		// readsPerRun bounds the reducers' reads of merged runs, and their index, for each map task.
		readsPerRun = 4
		// A job has at least minGroups merge tasks, so that they share the work, unless a group would be less than minGroup.
		minGroups, minGroup = 8, 8
	)
	runs, reads := spec.MapTasks, spec.MapTasks*spec.Reducers
	gains := runs > onePass || reads > manyReads
	if spec.Embedded {
		gains = reads > manyLocalReads // Its reducers already use every core there is.
	}
	if !gains || runs < 4*minGroup {
		return 0
	}
	// At the square root, a merge task and a reducer read equally many runs.
	group := max(min(int(math.Sqrt(float64(runs))), onePass), spec.Reducers/readsPerRun)
	return max((runs+group-1)/group, min(minGroups, runs/minGroup))
}

// chooseLane puts a job in the small lane only if it cannot keep other small jobs waiting for long.
func chooseLane(spec job.Spec, work planner.Work) job.Lane {
	const mostWork, mostTasks = 128 << 20, 16
	unknownCost := spec.Counting.Mapper != "" && spec.MapTasks > 1
	if work > mostWork || max(spec.MapTasks, spec.Reducers) > mostTasks || unknownCost {
		return job.BulkLane
	}
	return job.SmallLane
}

// estimateScratch guesses the most that a job holds in scratch, from the size of
// its input alone. The guess is high, because most text repeats more than it assumes.
func (p *Plan) estimateScratch(spec job.Spec) int64 {
	text, n := float64(p.TextBytes()), float64(copies(spec))
	if spec.Counting.Audit() != "" {
		text, n = text/100, 1 // Its keys describe whole documents.
	}
	// The longer an n-gram, the less it repeats. In 38 MB of English, runs took 15%
	// of the bytes of all words, 55% of those of 3-grams, and 87% for 10-grams.
	runs := text * n * n / (n + 2)
	kept := math.Inf(1)
	if spec.Grouped() {
		runs = text * n // A word may be in as many groups as it has occurrences.
	} else if top := spec.Writing.Top; top > 0 {
		kept = float64(top) * n * wordBytes
	}

	// Pruning usually leaves almost no runs, but that cannot be known in advance.
	total := runs + float64(spec.Tasks(job.Sketch)+spec.Tasks(job.Sum))*float64(spec.Sketch.Width)
	if !spec.Embedded {
		total += float64(p.LocalBytes)
	}
	if spec.MergeTasks > 0 {
		total += runs
	}
	if spec.Writing.Ranked {
		total += min(runs, kept*float64(spec.Reducers))
	}
	if spec.IsFetched() {
		total += min(runs*linesPerRun, kept)
	}
	return int64(total)
}
