package sketch

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
)

// A sketch is stored as its candidates and then its counters. Every number is a
// uvarint, so a counter usually takes one byte:
//
//	| count | length | word | count | length | word | ... | 0 | width | counter | counter | ... |
//
// A filter is stored as one bit for each of its buckets, with the first bucket in the lowest bit of the first byte.
// The commit of the task that wrote either holds its length and its CRC-32, as a shuffle.Section.

var errDamaged = fmt.Errorf("%w: it is not the sketch or the filter that was written", shuffle.ErrCorrupt)

// encoder writes numbers and words, and describes what it wrote.
type encoder struct {
	to      io.Writer
	pending []byte
	section shuffle.Section
}

func (e *encoder) addWord(word []byte, count uint64) error {
	e.pending = append(binary.AppendUvarint(binary.AppendUvarint(e.pending, count), uint64(len(word))), word...)
	if len(e.pending) < bufferSize {
		return nil
	}
	return e.flush()
}

const bufferSize = 64 << 10

func (e *encoder) flush() error {
	e.section.Length += int64(len(e.pending))
	e.section.Checksum = crc32.Update(e.section.Checksum, crc32.IEEETable, e.pending)
	_, err := e.to.Write(e.pending)
	e.pending = e.pending[:0]
	return err
}

// Write stores the Sketch. Only Words, Complete and Close may follow it.
func (s *Sketch) Write(w io.Writer) (shuffle.Section, error) {
	e := encoder{to: w}
	if err := s.writeCandidates(&e); err != nil {
		return e.section, err
	}
	e.pending = binary.AppendUvarint(append(e.pending, 0), uint64(len(s.counters)))
	for counters := range slices.Chunk(s.counters, bufferSize) {
		pending := e.pending
		for _, counter := range counters {
			pending = binary.AppendUvarint(pending, uint64(counter))
		}
		e.pending = pending
		if err := e.flush(); err != nil {
			return e.section, err
		}
	}
	return e.section, nil
}

func (s *Sketch) writeCandidates(e *encoder) error {
	if !s.complete {
		if err := s.candidates.trim(s.ctx, ignoreWord); err != nil {
			return err
		}
	}
	pending := words.Collector{Sink: s.addToCounters}
	err := s.candidates.table.Drain(s.ctx, 1, func(_ int, word []byte, count uint64) error {
		if s.complete {
			_ = pending.AddCount(nil, word, count) // Its sink never fails.
		}
		return e.addWord(word, count)
	})
	return errors.Join(err, pending.Flush())
}

// Merge adds a stored sketch of the same job to one that has taken no words from Add.
// After an error, the Sketch is of no use.
func (s *Sketch) Merge(r io.Reader, section shuffle.Section) error {
	s.complete = false
	addCandidates := func(batch words.Batch) error { return s.candidates.add(s.ctx, batch) }
	return decode(r, section, addCandidates, func(first, width int, counts []uint32) {
		if width == len(s.counters) {
			for i, count := range counts {
				s.raise(first+i, uint64(count))
			}
			return
		}
		// If the widths differ, a count goes to every bucket that shares a hash with its own.
		shift := bits.TrailingZeros(uint(width))
		for offset := range max(1, len(s.counters)>>shift) {
			for i, count := range counts {
				s.raise(int(int64(first+i)*int64(len(s.counters))>>shift)+offset, uint64(count))
			}
		}
	})
}

// ReadCounts hands sink all the words of a stored sketch that was complete.
func ReadCounts(r io.Reader, section shuffle.Section, sink words.Sink) error {
	return decode(r, section, sink, func(int, int, []uint32) {})
}

// decode passes on what it reads before it can check it, so its caller must keep nothing after an error.
func decode(r io.Reader, section shuffle.Section, candidates words.Sink, counters func(first, width int, counts []uint32)) error {
	checksum := crc32.NewIEEE()
	d := decoder{from: bufio.NewReaderSize(io.TeeReader(r, checksum), bufferSize)}
	pending := words.Collector{Sink: candidates}
	var word []byte
	for count := d.number(maxCount); count > 0; count = d.number(maxCount) {
		if word = d.word(word); d.err != nil {
			return d.err
		}
		if err := pending.AddCount(nil, word, count); err != nil {
			return err
		}
	}
	width := int(d.number(job.MaxSketchWidth))
	var counts []uint32
	for bucket := 0; bucket < width && d.err == nil && bits.OnesCount(uint(width)) == 1; bucket += len(counts) {
		counts = d.counters(counts[:0], width-bucket)
		counters(bucket, width, counts)
	}
	switch {
	case d.err != nil:
		return d.err
	case checksum.Sum32() != section.Checksum:
		return errDamaged
	}
	return pending.Flush()
}

// maxCount is more words than any job can read.
const maxCount = 1 << 62

// decoder keeps its first error, and returns only zeros after it.
type decoder struct {
	from *bufio.Reader
	err  error
}

func (d *decoder) number(limit uint64) uint64 {
	if d.err != nil {
		return 0
	}
	encoded, err := d.from.Peek(binary.MaxVarintLen64)
	value, size := binary.Uvarint(encoded)
	if err != nil && !errors.Is(err, io.EOF) {
		d.err = err
		return 0
	}
	if size <= 0 || value > limit {
		d.err = errDamaged
		return 0
	}
	_, d.err = d.from.Discard(size)
	return value
}

// counters appends at least one, and at most so many. Nearly all take one byte, and those are read together.
func (d *decoder) counters(to []uint32, most int) []uint32 {
	buffered, _ := d.from.Peek(min(most, d.from.Buffered()))
	for _, b := range buffered {
		if b >= 0x80 {
			break
		}
		to = append(to, uint32(b))
	}
	if len(to) == 0 {
		return append(to, uint32(d.number(saturated)))
	}
	_, _ = d.from.Discard(len(to)) // What is buffered cannot fail.
	return to
}

func (d *decoder) word(reused []byte) []byte {
	length := int(d.number(words.MaxLength))
	word := slices.Grow(reused[:0], length)[:length]
	if _, err := io.ReadFull(d.from, word); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		d.err = errDamaged
	} else if err != nil {
		d.err = err
	}
	return word
}
