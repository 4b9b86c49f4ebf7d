package worker

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/queue"
	"github.com/wordmill/wordmill/internal/shuffle"
	"github.com/wordmill/wordmill/internal/spill"
	"github.com/wordmill/wordmill/internal/store"
)

// The ledger lists sections by run, and a reducer wants them by partition. The
// index is that table turned round, once, so that reducers need not each read
// the whole ledger. It has a row for each partition, and in it an entry for each
// run, in the ledger's order. All numbers are little-endian:
//
//	        ┌───────────── section, as in a commit ────────────┐
//	attempt │ offset 8 │ length 8 │ checksum 4 │ longest word 4 │ CRC-32 4
//	   8    └──────────────────────────────────────────────────┘
//
// The CRC covers the entry and is seeded with its place, so that an entry in the
// wrong place fails too. Twins write the same bytes, so either may win.
const (
	attemptSize = 8
	sectionSize = 24
	entrySize   = attemptSize + sectionSize + crc32.Size

	// indexMemory bounds the commits that are turned round at a time.
	indexMemory = 4 << 20
)

func encodeSections(sections []shuffle.Section) []byte {
	data := make([]byte, 0, len(sections)*sectionSize)
	for _, section := range sections {
		data = binary.LittleEndian.AppendUint64(data, uint64(section.Offset))
		data = binary.LittleEndian.AppendUint64(data, uint64(section.Length))
		data = binary.LittleEndian.AppendUint32(data, section.Checksum)
		data = binary.LittleEndian.AppendUint32(data, section.Longest)
	}
	return data
}

func decodeSection(data []byte) shuffle.Section {
	return shuffle.Section{
		Offset:   int64(binary.LittleEndian.Uint64(data)),
		Length:   int64(binary.LittleEndian.Uint64(data[8:])),
		Checksum: binary.LittleEndian.Uint32(data[16:]),
		Longest:  binary.LittleEndian.Uint32(data[20:]),
	}
}

func entryChecksum(offset int64, entry []byte) uint32 {
	return crc32.Update(uint32(offset/entrySize), crc32.IEEETable, entry[:attemptSize+sectionSize])
}

// writeIndex indexes the runs of this task's phase for the next, and returns each partition's row.
func (a *attempt) writeIndex(ctx context.Context, ledger *queue.Ledger, next job.Phase) ([]job.Extent, error) {
	rows := make([]job.Extent, a.spec.Tasks(next))
	rowSize := int64(a.spec.Tasks(a.task.Phase)) * entrySize
	for partition := range rows {
		rows[partition] = job.Extent{Offset: int64(partition) * rowSize, Length: rowSize}
	}
	table, err := spill.Create(a.SpillDir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = table.Close() }()

	first, last := a.spec.Sequences(a.task.Phase)
	var batch []queue.Entry
	for entry, err := range ledger.Read(ctx, first, last) {
		if err != nil {
			return nil, err
		}
		if len(entry.Sections) != len(rows)*sectionSize {
			return nil, fmt.Errorf("commit %d in the ledger does not describe a run", entry.Sequence)
		}
		if batch = append(batch, entry); entry.Sequence == last || len(batch)*len(rows)*entrySize >= indexMemory {
			if err := writeColumns(table, rows, int64(batch[0].Sequence-first), batch); err != nil {
				return nil, err
			}
			batch = batch[:0]
		}
	}

	index := store.NewBlobWriter(ctx, a.system.Store, a.spec.Index(next))
	defer index.Abort()
	if _, err := io.Copy(index, io.NewSectionReader(table, 0, rowSize*int64(len(rows)))); err != nil {
		return nil, err
	}
	return rows, index.Close()
}

// writeColumns adds some consecutive runs to every row.
func writeColumns(table io.WriterAt, rows []job.Extent, column int64, runs []queue.Entry) error {
	var entries []byte
	for partition, row := range rows {
		offset := row.Offset + column*entrySize
		entries = entries[:0]
		for _, run := range runs {
			start := len(entries)
			entries = binary.LittleEndian.AppendUint64(entries, uint64(run.Attempt))
			entries = append(entries, run.Sections[partition*sectionSize:][:sectionSize]...)
			entries = binary.LittleEndian.AppendUint32(entries, entryChecksum(offset+int64(start), entries[start:]))
		}
		if _, err := table.WriteAt(entries, offset); err != nil {
			return err
		}
	}
	return nil
}

// runsToMerge is the number of tasks in the phase before this task's.
func (a *attempt) runsToMerge() int {
	phases := a.spec.Phases()
	return a.spec.Tasks(phases[slices.Index(phases, a.task.Phase)-1])
}

// memoryToMerge is what is left of a task's memory once it has listed its sources.
func memoryToMerge(runs int, memory int64) (int64, error) {
	const perSource, leastToMerge = 400, MinTaskMemory - 8<<20
	listed := int64(runs) * perSource
	if memory-listed < leastToMerge {
		return 0, tooSmallError{fmt.Sprintf("merging the runs of %d map tasks", runs), listed + leastToMerge}
	}
	return memory - listed, nil
}

// row is the place of this task's sections in its phase's index.
func (a *attempt) row() job.Extent {
	size := int64(a.runsToMerge()) * entrySize
	return job.Extent{Offset: int64(a.task.Number) * size, Length: size}
}

// readSources finds the sections that this task merges.
func (a *attempt) readSources(ctx context.Context) ([]shuffle.Source, error) {
	if a.task.Input != a.row() {
		return nil, errNoSuchTask
	}
	index := a.spec.Index(a.task.Phase)
	row, err := a.readInput(ctx, index)
	if err != nil {
		return nil, err
	}

	sources := make([]shuffle.Source, 0, a.runsToMerge())
	offset := a.task.Input.Offset
	for entry := range slices.Chunk(row, entrySize) {
		if binary.LittleEndian.Uint32(entry[attemptSize+sectionSize:]) != entryChecksum(offset, entry) {
			return nil, fmt.Errorf("%s is damaged at offset %d", index, offset)
		}
		offset += entrySize
		run, section := a.spec.Run(job.Attempt(binary.LittleEndian.Uint64(entry))), decodeSection(entry[attemptSize:])
		sources = append(sources, shuffle.Source{
			Section: section,
			Name:    string(run),
			Open: func(ctx context.Context) (io.ReadCloser, error) {
				return store.OpenBlob(ctx, a.system.Store, run, section.Offset, section.Length), nil
			},
		})
	}
	return sources, nil
}
