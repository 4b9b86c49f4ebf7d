package shuffle

import (
	"context"
	"hash/crc32"
	"io"
)

// writeSize is how many bytes of blocks a Writer gathers before it writes them.
const writeSize = 256 << 10

// Writer writes sections one after another.
type Writer struct {
	out     io.Writer
	encoder blockEncoder
	section Section
}

// NewWriter returns a Writer whose first section is at offset 0 of out.
// Compression is worth its cost when the run crosses a network.
func NewWriter(out io.Writer, compress bool) *Writer {
	return &Writer{out: out, encoder: blockEncoder{compress: compress}}
}

// Add adds a word to the section. It must be greater than the one before.
func (w *Writer) Add(word []byte, count uint64) error {
	w.section.Longest = max(w.section.Longest, uint32(len(word)))
	if len(word) > hugeWord {
		body := appendEntry(nil, len(word), nil, count)
		return w.write(w.encoder.Flush(), appendHeader(nil, codecNone, word, body, len(body)), word, body)
	}
	w.encoder.Add(word, count)
	if len(w.encoder.blocks) < writeSize {
		return nil
	}
	return w.write(w.encoder.takeBlocks())
}

// AddBlocks adds what an Encoder from NewEncoder has flushed. Its words must be greater than those before, and none longer than longest.
func (w *Writer) AddBlocks(blocks []byte, longest int) error {
	w.section.Longest = max(w.section.Longest, uint32(longest))
	return w.write(w.encoder.Flush(), blocks)
}

// EndSection writes the rest of the section, and starts the next.
func (w *Writer) EndSection() (Section, error) {
	err := w.write(w.encoder.Flush())
	section := w.section
	w.section = Section{Offset: section.Offset + section.Length}
	return section, err
}

// MergeSection merges the sources and writes the result as one whole section.
func (w *Writer) MergeSection(ctx context.Context, m Merger, sources []Source) (Section, error) {
	if _, err := m.merge(ctx, sources, w.mergeOutput(sources)); err != nil {
		return Section{}, err
	}
	return w.EndSection()
}

// mergeOutput returns an output that writes a merge of the sources to the current section.
func (w *Writer) mergeOutput(sources []Source) output {
	for _, source := range sources {
		w.section.Longest = max(w.section.Longest, source.Section.Longest)
	}
	return output{Sink: sectionSink{w}}
}

type sectionSink struct{ *Writer }

func (s sectionSink) NewEncoder() Encoder                       { return NewEncoder(s.encoder.compress) }
func (s sectionSink) WriteBatch(blocks []byte) error            { return s.write(blocks) }
func (s sectionSink) WriteHuge(word []byte, count uint64) error { return s.Add(word, count) }

func (w *Writer) write(parts ...[]byte) error {
	for _, part := range parts {
		if len(part) == 0 {
			continue
		}
		if _, err := w.out.Write(part); err != nil {
			return err
		}
		w.section.Length += int64(len(part))
		w.section.Checksum = crc32.Update(w.section.Checksum, crc32.IEEETable, part)
	}
	return nil
}
