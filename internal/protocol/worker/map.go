package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/wordmill/wordmill/internal/counting/sketch"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/index"
	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/store"
)

// openedSplit is all that a task needs to read its split.
type openedSplit struct {
	pieces job.Split
	reader input.Reader
	rules  *words.Rules
	// memoryLeft is what the reader and the rules leave of the task's memory.
	memoryLeft int64
}

// withSplit runs work on the task's split.
func (a *attempt) withSplit(ctx context.Context, work func(context.Context, openedSplit) (job.Commit, error)) (job.Commit, error) {
	return a.withEnoughMemory(ctx, func(ctx context.Context, memory int64) (job.Commit, error) {
		split, err := a.openSplit(ctx, memory)
		if err != nil {
			return job.Commit{}, err
		}
		return work(ctx, split)
	})
}

func (a *attempt) openSplit(ctx context.Context, memory int64) (split openedSplit, err error) {
	if split.pieces, err = a.readSplit(ctx); err != nil {
		return split, err
	}
	if len(split.pieces) > 0 {
		a.firstInput = split.pieces[0].Location
	}
	a.total.Store(split.pieces.Bytes())
	a.report()

	split.reader = input.Reader{
		Store: a.system.Store, Spec: a.spec, Memory: memory, SpillDir: a.SpillDir, Progress: &a.done,
		Frugal: !a.readsAmply, Pipes: a.system.Pipes(), TaskNumber: a.task.Number,
	}
	split.rules, split.memoryLeft, err = a.loadRules(ctx, memory, split.reader.MemoryFor(split.pieces))
	return split, err
}

// mapSplit counts one split into one run.
func (a *attempt) mapSplit(ctx context.Context, split openedSplit) (job.Commit, error) {
	defer runtime.KeepAlive(split.rules) // Other tasks can share the rules while this one holds them.
	counter := a.newCounter(ctx, split.rules, split.memoryLeft-sketch.FilterMemory(a.spec.Sketch))
	defer counter.close()
	if err := counter.addUnseenRows(a.task); err != nil {
		return job.Commit{}, err
	}
	var counters job.Counters
	var sketchedWords uint64
	var err error
	if a.spec.Prunes() {
		sketchedWords, err = a.findPassingWords(ctx, split, counter)
	} else {
		counters, err = a.findWords(ctx, split, counter.consumer())
	}
	if err != nil {
		return job.Commit{}, err
	}

	run := store.NewBlobWriter(ctx, a.system.Store, a.spec.Run(a.id))
	defer run.Abort()
	sections, counted, err := counter.writeRun(run)
	if err != nil {
		return job.Commit{}, err
	}
	if a.spec.MergeTasks > 0 {
		contents, err := index.WriteContents(run, sections)
		if err != nil {
			return job.Commit{}, err
		}
		sections = append(sections[:0], contents)
	}
	counters.ShuffleBytes = run.Size()
	if !a.spec.Prunes() {
		counters.Words = counted
	} else if !a.spec.LacksDistinct() {
		counters.Distinct = sketchedWords - counted
	}
	return job.Commit{Counters: counters, Sections: index.EncodeSections(sections...)}, run.Close()
}

// findWords reads a split through the job's tokenizer or its mapper.
func (a *attempt) findWords(ctx context.Context, split openedSplit, consumer input.Consumer) (counters job.Counters, err error) {
	if a.spec.Counting.Mapper == "" {
		counters.ReadCounters, err = split.reader.Read(ctx, split.pieces, consumer)
		return counters, err
	}
	program, err := a.findMapper()
	if err != nil {
		return counters, err
	}
	counters.MapperCounters, err = program.Run(ctx, func(ctx context.Context, lines words.Scanner) (err error) {
		counters.ReadCounters, err = split.reader.Read(ctx, split.pieces, input.Consumer{Text: lines, Counted: refuseCounts})
		return err
	}, consumer.Counted)
	return counters, err
}

func refuseCounts(words.Batch) error { return errors.New("a mapper reads text, not counts") }

func (a *attempt) readSplit(ctx context.Context) (job.Split, error) {
	record, err := a.readInput(ctx, a.spec.Plan())
	if err != nil {
		return nil, err
	}
	split, err := job.DecodeSplit(record)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", a.spec.Plan(), err)
	}
	return split, nil
}

// readInput reads the task's part of a blob.
func (a *attempt) readInput(ctx context.Context, blob job.Location) ([]byte, error) {
	if a.task.Input.Offset < 0 || a.task.Input.Length <= 0 {
		return nil, errNoSuchTask
	}
	return a.readExtent(ctx, blob, a.task.Input)
}

func (a *attempt) readExtent(ctx context.Context, blob job.Location, extent job.Extent) ([]byte, error) {
	reader := store.OpenBlob(ctx, a.system.Store, blob, extent.Offset, extent.Length)
	defer func() { _ = reader.Close() }()
	return io.ReadAll(reader)
}

// describeInput names the first file of a task's split for an error message, or returns "" if it cannot.
func (a *attempt) describeInput(ctx context.Context) string {
	if !a.task.Phase.ReadsSplits() {
		return ""
	}
	split, _ := a.readSplit(ctx)
	if len(split) == 0 {
		return ""
	}
	return fmt.Sprintf(" (from offset %d of %s)", split[0].Start, split[0].Location)
}
