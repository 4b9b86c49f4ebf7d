package index

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/job"
)

// entryOf makes up an entry that differs for each run and section.
func entryOf(run, section int) Entry {
	return Entry{job.Attempt(run + 1), shuffle.Section{Offset: int64(section), Length: int64(run), Checksum: 3, Longest: 4}}
}

// write returns the index of a phase whose runs have some number of sections each.
func write(t *testing.T, spec job.Spec, phase job.Phase, sections int) ([]byte, error) {
	t.Helper()
	var index bytes.Buffer
	err := Write(&index, spec, phase, func(yield func(job.Commit, error) bool) {
		for run := range spec.Tasks(spec.PhaseBefore(phase)) {
			commit := job.Commit{Attempt: entryOf(run, 0).Attempt}
			for section := range sections {
				commit.Sections = append(commit.Sections, EncodeSections(entryOf(run, section).Section)...)
			}
			if !yield(commit, nil) {
				return
			}
		}
	}, t.TempDir())
	return index.Bytes(), err
}

func read(t *testing.T, index []byte, row job.Extent) []Entry {
	t.Helper()
	entries, err := DecodeRow(index[row.Offset:][:row.Length], row.Offset)
	must(t, err)
	return entries
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachReducerFindsItsSectionOfEveryRun(t *testing.T) {
	spec := job.Spec{MapTasks: 300, Reducers: job.MaxReducers} // This takes several batches.
	index, err := write(t, spec, job.Reduce, spec.Reducers)
	must(t, err)
	for partition, row := range Rows(spec, job.Reduce) {
		var want []Entry
		for run := range spec.MapTasks {
			want = append(want, entryOf(run, partition))
		}
		if !slices.Equal(read(t, index, row), want) {
			t.Fatalf("row %d is wrong", partition)
		}
	}
}

func TestMergeTasksShareTheRunsEvenly(t *testing.T) {
	spec := job.Spec{MapTasks: 11, MergeTasks: 3, Reducers: 256}
	index, err := write(t, spec, job.Merge, 1)
	must(t, err)
	next := 0
	for task, row := range Rows(spec, job.Merge) {
		entries := read(t, index, row)
		if n := len(entries); n < 3 || n > 4 || n != Runs(spec, job.Merge, task) {
			t.Errorf("task %d has %d runs", task, n)
		}
		for _, entry := range entries {
			if entry != entryOf(next, 0) {
				t.Errorf("run %d is %+v", next, entry)
			}
			next++
		}
	}
	if next != spec.MapTasks || len(index) != spec.MapTasks*entrySize || Runs(spec, job.Reduce, 7) != spec.MergeTasks {
		t.Errorf("%d runs are in an index of %d bytes", next, len(index))
	}
}

// Jobs that are in flight during an upgrade depend on these bytes.
func TestTheReleasedLayoutStays(t *testing.T) {
	index, err := write(t, job.Spec{MapTasks: 2, Reducers: 2}, job.Reduce, 2)
	must(t, err)
	want, err := hex.DecodeString("0100000000000000" + "0100000000000000" + "0000000000000000" + "03000000" + "04000000")
	must(t, err)
	want = binary.LittleEndian.AppendUint32(want, crc32.Update(2, crc32.IEEETable, want))
	if got := index[72:108]; len(index) != 144 || !bytes.Equal(got, want) {
		t.Errorf("the third entry is %x, want %x", got, want)
	}
}

func TestDamageIsFound(t *testing.T) {
	spec := job.Spec{MapTasks: 2, Reducers: 1}
	if _, err := write(t, spec, job.Reduce, 2); err == nil {
		t.Error("a commit with too many sections was indexed")
	}
	index, err := write(t, spec, job.Reduce, 1)
	must(t, err)
	damaged := [][]byte{index[entrySize:], index[:len(index)-1]}
	for i := range index {
		changed := bytes.Clone(index)
		changed[i] ^= 1
		damaged = append(damaged, changed)
	}
	for _, row := range damaged {
		if _, err := DecodeRow(row, 0); err == nil {
			t.Errorf("%x was accepted", row)
		}
	}
}

func TestATableOfContents(t *testing.T) {
	sections := []shuffle.Section{{Length: 2, Checksum: 7, Longest: 1}, {Offset: 2}, {Offset: 2, Length: 3}}
	run := bytes.NewBufferString("12345")
	place, err := WriteContents(run, sections)
	must(t, err)
	contents := run.Bytes()[place.Offset:][:place.Length]
	if got, err := DecodeContents(contents, place, len(sections)); !slices.Equal(got, sections) {
		t.Errorf("got %v, %v", got, err)
	}
	contents[30] ^= 1
	if _, err := DecodeContents(contents, place, len(sections)); !errors.Is(err, shuffle.ErrCorrupt) {
		t.Errorf("a damaged table gave %v", err)
	}
}
