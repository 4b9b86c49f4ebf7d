// Package parquet reads a few columns of a Parquet file as text, and fetches nothing else of it.
//
// It takes the format's structures and encodings from parquet-go, but walks the
// pages itself: that library's reader holds pages of any size, three at a time,
// and DuckDB writes them 100 MB long.
package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// magic is how a Parquet file starts and ends.
const magic = "PAR1"

// HasSignature reports whether a file starts as Parquet does. The control character, which starts every page and footer, tells it from a word.
func HasSignature(head []byte) bool { return bytes.HasPrefix(head, []byte(magic+"\x15")) }

// File is a file whose footer has been read.
type File struct {
	columns []Column
	groups  []rowGroup
	open    record.Opener
	size    int64
	// from and to are the range of the file whose row groups belong to the piece.
	from, to int64
}

// footer is the part of format.FileMetaData that matters here. The whole struct takes ten times the memory.
type footer struct {
	Schema []format.SchemaElement `thrift:"2,required"`
	Groups []rowGroup             `thrift:"4,required"`
	Notes  []struct {
		Key   string `thrift:"1,required"`
		Value string `thrift:"2,optional"`
	} `thrift:"5,optional"`
}

type rowGroup struct {
	Chunks []struct {
		OtherFile string `thrift:"1,optional"`
		Chunk     chunk  `thrift:"3,optional"`
	} `thrift:"1,required"`
	Rows int64 `thrift:"3,required"`
}

// chunk is one column's pages in one row group.
type chunk struct {
	Codec           format.CompressionCodec `thrift:"4,required"`
	Entries         int64                   `thrift:"5,required"`
	Size            int64                   `thrift:"7,required"`
	DataStart       int64                   `thrift:"9,required"`
	DictionaryStart int64                   `thrift:"11,optional"`
	Statistics      struct {
		Nulls    thrift.Null[int64] `thrift:"3,optional"`
		Greatest []byte             `thrift:"5,optional"`
		Least    []byte             `thrift:"6,optional"`
	} `thrift:"12,optional"`
}

func (c chunk) start() int64 {
	if c.DictionaryStart > 0 && c.DictionaryStart < c.DataStart {
		return c.DictionaryStart
	}
	return c.DataStart
}

// readFooter returns io.EOF if the piece gets no row groups. A file ends:
//
//	| footer | its length: 4 bytes, little-endian | magic |
func readFooter(open record.Opener, piece job.Piece, budget *buffer.Budget) (_ *File, err error) {
	defer recoverDamage(&err)
	size := piece.Size
	const likelyFooter, trailer = 16 << 10, 8
	tail, err := readEnd(open, size, min(size, likelyFooter))
	if err != nil {
		return nil, err
	}
	if len(tail) < trailer || string(tail[len(tail)-len(magic):]) != magic {
		return nil, errors.New("it lacks the Parquet footer, so it is cut short, encrypted, compressed as a whole, or in another format")
	}
	length := int64(binary.LittleEndian.Uint32(tail[len(tail)-trailer:])) + trailer
	if length > size {
		return nil, damaged("the footer is longer than the file")
	}
	from, to := piece.Share(length)
	if from == to && piece.Start > 0 {
		return nil, io.EOF
	}

	const decodedRatio = 3
	budget.Release(buffer.Footer)
	if err := budget.Hold(buffer.Footer, decodedRatio*length); err != nil {
		return nil, fmt.Errorf("its footer is large; %w", err)
	}
	if length > int64(len(tail)) {
		if tail, err = readEnd(open, size, length); err != nil {
			return nil, err
		}
	}

	var f footer
	encoded := tail[int64(len(tail))-length : len(tail)-trailer]
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(encoded)).Decode(&f); err != nil {
		return nil, damaged("the footer: %w", err)
	}
	var arrowSchema string
	for _, note := range f.Notes {
		if note.Key == arrowSchemaKey {
			arrowSchema = note.Value
		}
	}
	columns, err := columnsOf(f.Schema, arrowSchema)
	return &File{columns: columns, groups: f.Groups, open: open, size: size, from: from, to: to}, err
}

func readEnd(open record.Opener, size, length int64) ([]byte, error) {
	reader, err := open(size-length, length)
	if err != nil {
		return nil, err
	}
	data := make([]byte, length)
	_, err = io.ReadFull(reader, data)
	return data, errors.Join(err, reader.Close())
}

func damaged(what string, args ...any) error {
	return fmt.Errorf("it is damaged ("+what+")", args...)
}

// recoverDamage is needed because the library's decoders trust the lengths that they read.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged("%v", cause)
	}
}

func (f *File) chunk(group rowGroup, column Column) (chunk, error) {
	switch c := group.Chunks[column.index]; {
	case c.OtherFile != "":
		return chunk{}, errors.New("it holds only metadata about other files")
	case c.Chunk.start() < 0 || c.Chunk.Size <= 0 || c.Chunk.Size > f.size-c.Chunk.start():
		return chunk{}, damaged("a column lies outside the file, or is encrypted")
	default:
		return c.Chunk, nil
	}
}
