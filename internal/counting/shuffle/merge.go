package shuffle

import (
	"context"
	"slices"

	"github.com/wordmill/wordmill/internal/support/spill"
)

const (
	// maxOpen is the most sources that are open at once.
	maxOpen = 64
	// minBatch is the size of a batch when there are few sources. Its blocks and
	// its output then roughly fit in the second-level cache.
	minBatch = 512 << 10
	// batchCopies is the memory a batch takes for each byte of its size: its
	// blocks, its output, and the room that both have to grow.
	batchCopies = 6
)

// Merger adds up sections.
type Merger struct {
	// Memory bounds what a merge holds, its Encoders' output included. Less memory means
	// more passes. However small it is, the merge holds two of the longest words at once.
	Memory int64
	// Parallelism is how many cores it may keep busy.
	Parallelism int
	// SpillDir holds the results of passes before the last.
	SpillDir string
	// OnProgress, unless nil, is told how many of the bytes to be read have been
	// merged. Calls do not overlap. The total grows if more passes are needed.
	OnProgress func(done, total int64)
}

// Merge gives a Sink each word of the sources once, in byte order, with the sum
// of its counts. An error from the Sink ends the merge, and is returned.
func (m Merger) Merge(ctx context.Context, sources []Source, to Sink) (Totals, error) {
	return m.merge(ctx, sources, output{Sink: to, hugeCopies: 1})
}

func (m Merger) merge(ctx context.Context, sources []Source, to output) (Totals, error) {
	sources = slices.DeleteFunc(slices.Clone(sources), func(s Source) bool { return s.Section.Length == 0 })
	if len(sources) == 0 {
		return Totals{}, context.Cause(ctx)
	}
	var done int64
	total := totalLength(sources)
	advance := func(bytes int64) {
		if done += bytes; m.OnProgress != nil {
			m.OnProgress(done, total)
		}
	}

	var files []*spill.File
	defer func() { closeAll(files) }()
	for m.fanIn(sources, to) < len(sources) {
		file, err := spill.Create(m.SpillDir)
		if err != nil {
			return Totals{}, err
		}
		files = append(files, file)
		writer := NewWriter(file, false)
		var merged []Source
		// Stop merging groups as soon as a single pass can take all the remaining sources.
		for len(sources) > 0 && !m.fitTogether(merged, sources, to) {
			group := sources[:m.fanIn(sources, output{})]
			sources = sources[len(group):]
			total += totalLength(group)
			if _, err := m.onePass(ctx, group, writer.mergeOutput(group), advance); err != nil {
				return Totals{}, err
			}
			section, err := writer.EndSection()
			if err != nil {
				return Totals{}, err
			}
			total += section.Length - totalLength(group)
			merged = append(merged, FileSource("spill file", file, section))
		}
		if len(sources) == 0 {
			closeAll(files[:len(files)-1])
			files = files[len(files)-1:]
		}
		sources = append(merged, sources...)
	}
	return m.onePass(ctx, sources, to, advance)
}

func (m Merger) fitTogether(a, b []Source, to output) bool {
	return len(a)+len(b) <= maxOpen && m.fanIn(slices.Concat(a, b), to) == len(a)+len(b)
}

// footprint is the memory that a pass needs besides its batches' own blocks.
type footprint struct {
	readers      int64 // two blocks and a huge word for each source
	perGoroutine int64 // for each source, a block from the previous batch, a decoded block and a word
	longest      int64
}

func (f *footprint) add(s Section) {
	f.readers += 2 * min(int64(s.maxBlock()), s.Length)
	f.perGoroutine += 2 * int64(s.maxBlock())
	if s.Longest > hugeWord {
		f.readers += int64(s.Longest)
		f.longest = max(f.longest, int64(s.Longest))
	}
}

func (f *footprint) shared(to output) int64 { return f.readers + to.hugeCopies*f.longest }

// fanIn returns how many of the first sources one pass can take.
func (m Merger) fanIn(sources []Source, to output) int {
	// However little the memory, there is room for two of the longest words.
	least := 2 - int(to.hugeCopies)
	var f footprint
	for n, source := range sources {
		f.add(source.Section)
		if n == maxOpen || n >= least && f.shared(to)+f.perGoroutine+batchCopies*minBatch > m.Memory {
			return n
		}
	}
	return len(sources)
}

func (m Merger) onePass(ctx context.Context, sources []Source, to output, onProgress func(int64)) (Totals, error) {
	var f footprint
	for _, source := range sources {
		f.add(source.Section)
	}
	free := m.Memory - f.shared(to)
	goroutines := int64(m.Parallelism)
	if goroutines > 1 {
		goroutines++ // to keep the cores busy while one waits for its turn
	}
	goroutines = max(1, min(goroutines, free/(f.perGoroutine+batchCopies*minBatch), 1+totalLength(sources)/blockSize))
	// One block of each source is decoded twice, in two batches, so a batch should have many more blocks than sources.
	batchSize := min(int64(max(minBatch, 8*len(sources)*blockSize)), (free/goroutines-f.perGoroutine)/batchCopies)

	p := &pass{output: to, batchSize: int(max(batchSize, blockSize)), onProgress: onProgress}
	return p.run(ctx, sources, int(goroutines))
}

func totalLength(sources []Source) (total int64) {
	for _, source := range sources {
		total += source.Section.Length
	}
	return total
}

func closeAll(files []*spill.File) {
	for _, file := range files {
		_ = file.Close() // nothing in it is needed any more
	}
}
