// Package parquet writes a result's rows as a Parquet file.
//
//	| PAR1 | row group | ... | footer | its length: 4 bytes | PAR1 |
//
// A row group has one page of plain values for each column, which every reader understands.
// The footer has the smallest and the largest value of each page. Since a part is sorted,
// a reader finds one word by reading one row group.
//
// The format's structures and their encoding come from parquet-go. Its Writer is not used, because
// that keeps the whole of each group's first and last word until the end, and a word can be 16 MiB.
package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wordmill/wordmill/internal/job"
)

const (
	magic = "PAR1"

	// A row group ends at one of these limits. They do not depend on the task's memory,
	// so that the file does not either. Smaller groups would make the footer larger.
	groupRows = 128 << 10
	groupText = 2 << 20

	// Memory is what a Writer holds: a row group, a compressed page and a compressor.
	// The footer adds about 300 bytes for each row group.
	Memory = 14 << 20
)

// Options say what a file's rows are.
type Options struct {
	// Grouped adds the column group before word and count.
	Grouped bool
	// Ranked says that the rows of a group come by descending count, and not by word.
	Ranked bool
	Codec  job.PartCodec
}

// Writer writes one file, which is complete once it is closed.
type Writer struct {
	out    stickyWriter
	codec  codec
	footer footer

	// The rest is the row group that has not been written yet.
	groups, words textColumn
	counts        countColumn
	rows          int
	compressed    []byte
}

// NewWriter starts a file.
func NewWriter(w io.Writer, options Options) (*Writer, error) {
	codec, err := newCodec(options.Codec)
	writer := &Writer{out: stickyWriter{w: w}, codec: codec, footer: footer{Options: options}}
	writer.out.write([]byte(magic))
	return writer, err
}

// Add takes the next row. The group is ignored unless the file has that column.
func (w *Writer) Add(group string, word []byte, count uint64) error {
	size := 2*lengthSize + len(group) + len(word)
	if w.rows == groupRows || len(w.groups.values)+len(w.words.values)+size > groupText {
		w.flush(nil)
	}
	if w.footer.Grouped {
		w.groups.add([]byte(group))
	}
	w.counts.add(count)
	if w.rows++; size > groupText {
		w.flush(word)
	} else {
		w.words.add(word)
	}
	return w.out.err
}

// Close writes the last rows and the footer.
func (w *Writer) Close() error {
	w.flush(nil)
	start := w.out.offset
	w.footer.writeTo(&w.out)
	w.out.write(binary.LittleEndian.AppendUint32(nil, uint32(w.out.offset-start)), []byte(magic))
	return w.out.err
}

// flush writes a row group. A longWord, unless nil, is the word of its only row.
func (w *Writer) flush(longWord []byte) {
	if w.rows == 0 {
		return
	}
	var chunks []format.ColumnChunk
	if w.footer.Grouped {
		chunks = append(chunks, w.writeChunk(groupField, w.groups.statistics(), w.codec, w.groups.values))
	}
	if longWord == nil {
		chunks = append(chunks, w.writeChunk(wordField, w.words.statistics(), w.codec, w.words.values))
	} else {
		// It goes from the caller's memory straight to the file, since a compressed copy might not fit.
		length := binary.LittleEndian.AppendUint32(nil, uint32(len(longWord)))
		chunks = append(chunks, w.writeChunk(wordField, textBounds(longWord, longWord), codec{}, length, longWord))
	}
	chunks = append(chunks, w.writeChunk(countField, w.counts.statistics(), w.codec, w.counts.values))
	w.out.fail(w.footer.add(chunks, w.rows))
	w.groups, w.words = textColumn{values: w.groups.values[:0]}, textColumn{values: w.words.values[:0]}
	w.counts, w.rows = countColumn{values: w.counts.values[:0]}, 0
}

// writeChunk writes one column of the row group. The page may be in several pieces only if it is not compressed.
func (w *Writer) writeChunk(field format.SchemaElement, bounds format.Statistics, codec codec, page ...[]byte) format.ColumnChunk {
	plainSize, _ := measure(page)
	if codec.compress != nil {
		var err error
		w.compressed, err = codec.compress(w.compressed[:0], page[0])
		w.out.fail(err)
		page[0] = w.compressed
	}
	storedSize, checksum := measure(page)
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		Type: format.DataPage, UncompressedPageSize: int32(plainSize), CompressedPageSize: int32(storedSize), CRC: int32(checksum),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(w.rows), Encoding: format.Plain, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		}),
	})
	w.out.fail(err)
	start := w.out.offset
	w.out.write(header)
	w.out.write(page...)
	return format.ColumnChunk{MetaData: format.ColumnMetaData{
		Type: field.Type.V, PathInSchema: []string{field.Name}, Encoding: []format.Encoding{format.Plain}, Codec: codec.name,
		NumValues: int64(w.rows), DataPageOffset: start, Statistics: bounds,
		TotalUncompressedSize: int64(len(header) + plainSize), TotalCompressedSize: int64(len(header) + storedSize),
	}}
}

func measure(pieces [][]byte) (size int, checksum uint32) {
	for _, piece := range pieces {
		size, checksum = size+len(piece), crc32.Update(checksum, crc32.IEEETable, piece)
	}
	return size, checksum
}

// stickyWriter counts the bytes of the file, and writes nothing after its first error.
type stickyWriter struct {
	w      io.Writer
	offset int64
	err    error
}

func (s *stickyWriter) write(pieces ...[]byte) {
	for _, piece := range pieces {
		if s.offset += int64(len(piece)); s.err == nil {
			_, s.err = s.w.Write(piece)
		}
	}
}

func (s *stickyWriter) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}
