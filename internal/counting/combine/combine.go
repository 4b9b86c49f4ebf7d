// Package combine turns the words of one map task into one run, in bounded
// memory, as Hadoop's combiner does.
//
// Words are counted in a table. Whenever the table is full, it is spilled to disk
// as a run. At the end the spills are merged.
//
// On their way to the table, words may pass through a Distinct, to count documents, and a Grouper, to
// count by group. A job that needs neither may get its words from a Pieces. In an audit, the table gets only the keys of a Lengths or an Overlaps.
package combine

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/count"
	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/support/spill"
)

// writerMemory is what a shuffle.Writer holds at most.
const writerMemory = 2 << 20

// Options configures a Combiner.
type Options struct {
	// Memory bounds all that the Combiner holds, if it is at least 40 MiB, which is
	// the room needed to compare two of the longest words. Less memory means more spills.
	Memory int64
	// Partitions is the number of reducers, from 1 to 1024.
	Partitions int
	// SpillDir is the folder for spills. Empty means the system's temporary one.
	SpillDir string
	// Compress makes the run smaller, which is worth its cost when it crosses a network.
	Compress bool
	// KeepZeros lets a batch have counts of zero. The run has those words even if they are never counted.
	KeepZeros bool
	// Drop, if set, says which words to leave out. It is called once for each
	// distinct word in the table, not for each occurrence.
	Drop func(word []byte) bool
}

// Combiner counts words and writes them as a run. It is not safe for concurrent
// use, and must be closed.
type Combiner struct {
	ctx     context.Context // it is stored because a words.Sink takes no context
	options Options
	table   *count.Table
	dropped uint64
	// zeros holds the words that were added with a count of zero, which table cannot. It is nil unless Options.KeepZeros is set.
	zeros *count.Table

	file    *spill.File
	spiller *shuffle.Writer
	spills  [][]shuffle.Section
}

// New returns a Combiner, which fails once ctx has ended.
func New(ctx context.Context, o Options) *Combiner {
	c, memory := &Combiner{ctx: ctx, options: o}, o.Memory-min(writerMemory, o.Memory/4)
	if o.KeepZeros {
		forZeros := min(memory/8, 32<<20)
		c.zeros, memory = count.NewTable(forZeros), memory-forZeros
	}
	c.table = count.NewTable(memory)
	return c
}

// Add counts a batch. It is a words.Sink.
func (c *Combiner) Add(batch words.Batch) error {
	if c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	if c.zeros != nil && slices.Contains(batch.Counts, 0) {
		var zeros []words.Position
		counted := words.Batch{Text: batch.Text}
		for i, pos := range batch.Positions {
			if batch.Counts[i] == 0 {
				zeros = append(zeros, pos)
			} else {
				counted.Positions, counted.Counts = append(counted.Positions, pos), append(counted.Counts, batch.Counts[i])
			}
		}
		if err := c.addTo(c.zeros, words.Batch{Text: batch.Text, Positions: zeros}); err != nil {
			return err
		}
		batch = counted
	}
	return c.addTo(c.table, batch)
}

func (c *Combiner) addTo(table *count.Table, batch words.Batch) error {
	for {
		taken, err := table.Add(batch)
		if err != nil || taken == len(batch.Positions) {
			return err
		}
		if err := c.spill(table); err != nil {
			return err
		}
		batch.Positions = batch.Positions[taken:]
		if batch.Counts != nil {
			batch.Counts = batch.Counts[taken:]
		}
	}
}

// Words returns the sum of the counts in the run, after the run has been written.
func (c *Combiner) Words() uint64 { return c.table.Total() - c.dropped }

// WriteRun writes all that was counted, and returns a section for each
// partition. Only Words and Close may follow it.
func (c *Combiner) WriteRun(w io.Writer) ([]shuffle.Section, error) {
	run := shuffle.NewWriter(w, c.options.Compress)
	if c.zeros != nil && c.zeros.Len() > 0 {
		if err := c.spill(c.zeros); err != nil {
			return nil, err
		}
	}
	if len(c.spills) == 0 {
		return c.drain(c.table, run)
	}
	merger, err := c.startMerge()
	if err != nil {
		return nil, err
	}
	// The buffers that read and joined long words are garbage now, and the merge needs their room.
	debug.FreeOSMemory()
	sections := make([]shuffle.Section, c.options.Partitions)
	for partition := range sections {
		if sections[partition], err = run.MergeSection(c.ctx, merger, c.spilled(partition)); err != nil {
			return nil, err
		}
	}
	return sections, nil
}

// startMerge spills the table, and returns a Merger that takes over its memory.
func (c *Combiner) startMerge() (shuffle.Merger, error) {
	return shuffle.Merger{Memory: c.options.Memory - writerMemory, Parallelism: 1, SpillDir: c.options.SpillDir}, c.spill(c.table)
}

// spilled returns a partition's section in each of the spills.
func (c *Combiner) spilled(partition int) (sources []shuffle.Source) {
	for _, sections := range c.spills {
		sources = append(sources, shuffle.FileSource("spill file", c.file, sections[partition]))
	}
	return sources
}

// Close frees the Combiner's memory and disk space.
func (c *Combiner) Close() {
	c.table.Reset()
	if c.zeros != nil {
		c.zeros.Reset()
	}
	if c.file != nil {
		_ = c.file.Close() // nothing in it is needed any more
		c.file = nil
	}
}

func (c *Combiner) spill(table *count.Table) error {
	if c.file == nil {
		file, err := spill.Create(c.options.SpillDir)
		if err != nil {
			return err
		}
		c.file, c.spiller = file, shuffle.NewWriter(file, false)
	}
	sections, err := c.drain(table, c.spiller)
	if err != nil {
		return fmt.Errorf("spill to disk: %w", err)
	}
	c.spills = append(c.spills, sections)
	return nil
}

// drain empties a table into a run.
func (c *Combiner) drain(table *count.Table, run *shuffle.Writer) ([]shuffle.Section, error) {
	sections := make([]shuffle.Section, 0, c.options.Partitions)
	endSectionsBefore := func(partition int) error {
		for len(sections) < partition {
			section, err := run.EndSection()
			if err != nil {
				return err
			}
			sections = append(sections, section)
		}
		return nil
	}
	err := table.Drain(c.ctx, c.options.Partitions, func(partition int, word []byte, count uint64) error {
		if table == c.zeros {
			count = 0
		}
		if c.options.Drop != nil && c.options.Drop(word) {
			c.dropped += count
			return nil
		}
		if err := endSectionsBefore(partition); err != nil {
			return err
		}
		return run.Add(word, count)
	})
	if err == nil {
		err = endSectionsBefore(c.options.Partitions)
	}
	return sections, err
}
