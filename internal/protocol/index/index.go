// Package index tells each task that reads the work of an earlier phase where that is.
//
// The ledger lists sections by run, but a reducer needs them by partition. When
// a phase is complete, one worker therefore writes the index of the next phase,
// so that its tasks do not each have to read the whole ledger. A task's message
// names its row of the index, which it reads with one request.
package index

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/support/spill"
)

// An index is a table of entries. Each run of the phase before has a column, in
// the order of the ledger, and each section that a commit lists has a row:
//
//	        ┌───────────── section, as in a commit ────────────┐
//	attempt │ offset 8 │ length 8 │ checksum 4 │ longest word 4 │ CRC-32 4
//	   8    └──────────────────────────────────────────────────┘
//
// All numbers are little-endian. The CRC covers the entry and is seeded with its
// position, so that an entry in the wrong place is found too. Duplicate attempts
// write the same bytes, so it does not matter which of them writes last.
//
// The index of the merge phase has only one row, which locates each run's table
// of contents. The merge tasks divide that row among them. The sum tasks divide
// a row of sketches in the same way.
const (
	attemptSize = 8
	entrySize   = attemptSize + sectionSize + crc32.Size

	// batchMemory bounds the entries that Write holds at a time.
	batchMemory = 4 << 20
)

// Entry locates one section of the run that an attempt wrote.
type Entry struct {
	Attempt job.Attempt
	Section shuffle.Section
}

// OnlyEntry returns the entry of a commit that lists one section, for a task that finds it in the ledger itself.
func OnlyEntry(commit job.Commit) (Entry, error) {
	if len(commit.Sections) != sectionSize {
		return Entry{}, errors.New("its commit does not describe one section")
	}
	return Entry{commit.Attempt, decodeSection(commit.Sections)}, nil
}

func sharesOneRow(phase job.Phase) bool { return phase == job.Merge || phase == job.Sum }

// Runs says from how many runs a task reads. It is not for tasks that read splits.
func Runs(spec job.Spec, phase job.Phase, task int) int {
	return int(Row(spec, phase, task).Length / entrySize)
}

// Row returns the place of a task's entries in the index of its phase.
func Row(spec job.Spec, phase job.Phase, task int) job.Extent {
	runs := int64(spec.Tasks(spec.PhaseBefore(phase)))
	start := func(task int) int64 {
		if sharesOneRow(phase) {
			return int64(task) * runs / int64(spec.Tasks(phase)) * entrySize
		}
		return int64(task) * runs * entrySize
	}
	return job.Extent{Offset: start(task), Length: start(task+1) - start(task)}
}

// Rows returns the Row of every task of a phase.
func Rows(spec job.Spec, phase job.Phase) []job.Extent {
	rows := make([]job.Extent, spec.Tasks(phase))
	for task := range rows {
		rows[task] = Row(spec, phase, task)
	}
	return rows
}

// Write writes the index of a phase, given all the commits of the phase before it
// in the order of the ledger. The index is put together in a file in spillDir.
func Write(w io.Writer, spec job.Spec, phase job.Phase, commits iter.Seq2[job.Commit, error], spillDir string) error {
	file, err := spill.Create(spillDir)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	t := table{file: file, rows: spec.Tasks(phase), columns: spec.Tasks(spec.PhaseBefore(phase))}
	if sharesOneRow(phase) {
		t.rows = 1
	}

	var batch []job.Commit
	for commit, err := range commits {
		if err != nil {
			return err
		}
		if len(commit.Sections) != t.rows*sectionSize {
			return fmt.Errorf("the commit of %s task %d does not describe a run", spec.PhaseBefore(phase), commit.Number)
		}
		if batch = append(batch, commit); len(batch)*t.rows*entrySize >= batchMemory {
			if err := t.addColumns(batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	if err := t.addColumns(batch); err != nil {
		return err
	}
	_, err = io.Copy(w, io.NewSectionReader(file, 0, int64(t.rows)*int64(t.columns)*entrySize))
	return err
}

// table is an index that is being filled from left to right.
type table struct {
	file                  io.WriterAt
	rows, columns, filled int
}

func (t *table) addColumns(commits []job.Commit) error {
	var entries []byte
	for row := range t.rows {
		offset := (int64(row)*int64(t.columns) + int64(t.filled)) * entrySize
		entries = entries[:0]
		for _, commit := range commits {
			start := len(entries)
			entries = binary.LittleEndian.AppendUint64(entries, uint64(commit.Attempt))
			entries = append(entries, commit.Sections[row*sectionSize:][:sectionSize]...)
			entries = binary.LittleEndian.AppendUint32(entries, checksum(offset+int64(start), entries[start:]))
		}
		if _, err := t.file.WriteAt(entries, offset); err != nil {
			return err
		}
	}
	t.filled += len(commits)
	return nil
}

// DecodeRow checks and decodes the bytes of a Row, which starts at offset in its index.
func DecodeRow(row []byte, offset int64) ([]Entry, error) {
	entries := make([]Entry, 0, len(row)/entrySize)
	for entry := range slices.Chunk(row, entrySize) {
		if len(entry) < entrySize || binary.LittleEndian.Uint32(entry[attemptSize+sectionSize:]) != checksum(offset, entry) {
			return nil, fmt.Errorf("damaged at offset %d", offset)
		}
		entries = append(entries, Entry{job.Attempt(binary.LittleEndian.Uint64(entry)), decodeSection(entry[attemptSize:])})
		offset += entrySize
	}
	return entries, nil
}

func checksum(offset int64, entry []byte) uint32 {
	return crc32.Update(uint32(offset/entrySize), crc32.IEEETable, entry[:attemptSize+sectionSize])
}
