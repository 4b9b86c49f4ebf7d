package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wordmill/wordmill/internal/reading/buffer"
)

// page is a page whose header has been read.
type page struct {
	format.PageHeader
	// stored gives the bytes that follow the header.
	stored io.Reader
	codec  format.CompressionCodec
}

// byteArrays are strings that lie end to end, from one offset to the next.
type byteArrays struct {
	data    []byte
	offsets []uint32
}

func (b byteArrays) at(i int) ([]byte, error) {
	if i < 0 || i+1 >= len(b.offsets) {
		return nil, damaged("a page refers to a string that is not there")
	}
	return b.data[b.offsets[i]:b.offsets[i+1]], nil
}

// bytesPerValue is what a value's levels, index, lengths and offset take at most.
const bytesPerValue = 24

// startPage reads the levels of a data page, and prepares to read its values.
func (r *cursor) startPage(p page) (err error) {
	var entries int32
	var encoding format.Encoding
	switch p.Type {
	case format.DataPage:
		entries, encoding = p.DataPageHeader.V.NumValues, p.DataPageHeader.V.Encoding
	case format.DataPageV2:
		entries, encoding = p.DataPageHeaderV2.V.NumValues, p.DataPageHeaderV2.V.Encoding
	default:
		return damaged("a page is of no known type")
	}
	if entries < 0 || int64(entries) > r.entriesLeft {
		return damaged("a page has more rows than its group")
	}
	if r.column.maxRepetition == 0 && r.Row+int64(entries) < r.own.From {
		r.Row, r.entriesLeft = r.Row+int64(entries), r.entriesLeft-int64(entries)
		r.content.Reset(p.stored) // It is passed over without being decompressed.
		return nil
	}
	if err := r.holdValues(int64(entries) * bytesPerValue); err != nil {
		return err
	}
	size, err := r.readLevels(p, int(entries))
	if err != nil {
		return err
	}
	if r.nextValue, err = r.values(encoding, size, int64(entries)); err != nil {
		return err
	}
	if r.column.maxRepetition > 0 && r.entriesLeft == r.chunk.Entries && entries > 0 && r.repetitions[0] != 0 {
		return damaged("a column starts in the middle of a row")
	}
	r.entries, r.entriesLeft = int(entries), r.entriesLeft-int64(entries)
	return nil
}

func (r *cursor) holdValues(bytes int64) error {
	if err := r.budget.Hold(buffer.Values, bytes); err != nil {
		return fmt.Errorf("the page at row %d is large; %w", r.rowNumber(), err)
	}
	return nil
}

// readLevels learns which entries start a row and which are null. It leaves content at the values, whose size it returns.
func (r *cursor) readLevels(p page, entries int) (size int, err error) {
	size = int(p.UncompressedPageSize)
	if p.Type == format.DataPage {
		if err := r.decompress(p, int(p.CompressedPageSize), size); err != nil {
			return 0, err
		}
		if err := r.readPrefixedLevels(&r.repetitions, p.DataPageHeader.V.RepetitionLevelEncoding, r.column.maxRepetition, entries); err != nil {
			return 0, err
		}
		err := r.readPrefixedLevels(&r.definitions, p.DataPageHeader.V.DefinitionLevelEncoding, r.column.maxDefinition, entries)
		return size - int(r.content.Offset()), err
	}

	// In version 2 the levels are not compressed, and the values need not be.
	v2 := p.DataPageHeaderV2.V
	length := int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
	if v2.RepetitionLevelsByteLength < 0 || v2.DefinitionLevelsByteLength < 0 || length > int(p.CompressedPageSize) {
		return 0, damaged("a page's levels are longer than the page")
	}
	encoded := make([]byte, length)
	if _, err := io.ReadFull(p.stored, encoded); err != nil {
		return 0, r.explain(err)
	}
	if v2.IsCompressed.Valid && !v2.IsCompressed.V {
		p.codec = format.Uncompressed
	}
	return size - length, cmp.Or(
		r.decompress(p, int(p.CompressedPageSize)-length, size-length),
		decodeLevels(&r.repetitions, encoded[:v2.RepetitionLevelsByteLength], r.column.maxRepetition, entries),
		decodeLevels(&r.definitions, encoded[v2.RepetitionLevelsByteLength:], r.column.maxDefinition, entries),
	)
}

func (r *cursor) readPrefixedLevels(levels *[]uint8, encoding format.Encoding, highest, entries int) error {
	if highest == 0 {
		return nil
	}
	if encoding != format.RLE {
		return unsupported("levels in " + encoding.String())
	}
	encoded, err := r.plainValue()
	if err != nil {
		return err
	}
	return decodeLevels(levels, encoded, highest, entries)
}

func decodeLevels(levels *[]uint8, encoded []byte, highest, entries int) (err error) {
	if highest == 0 {
		return nil
	}
	encoding := rle.Encoding{BitWidth: bits.Len(uint(highest))}
	if *levels, err = encoding.DecodeLevels(*levels, encoded); err != nil || len(*levels) < entries {
		return damaged("a page's levels cannot be read")
	}
	return nil
}

// values returns a way to get the text of the page's values, one after another.
func (r *cursor) values(encoding format.Encoding, size int, entries int64) (next func() ([]byte, error), err error) {
	scalar := r.column.scalar
	if encoding == format.Plain && scalar == nil {
		return r.plainValue, nil
	}
	if encoding == format.Plain && scalar.width == 0 {
		return func() ([]byte, error) { return r.asText(r.plainValue()) }, nil
	}
	held := entries*bytesPerValue + int64(size)
	if err := r.holdValues(held); err != nil {
		return nil, err
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(r.content, data); err != nil {
		return nil, r.explain(err)
	}

	i := -1
	if encoding == format.RLEDictionary || encoding == format.PlainDictionary { //nolint:staticcheck // Old writers, and DuckDB, still use the second.
		// fastparquet does not fill up its last group of eight indexes. Zeros do that, and any more of them are empty runs.
		const groupSize = 8 * 4
		r.indexes, err = new(rle.DictionaryEncoding).DecodeInt32(r.indexes, slices.Concat(data, make([]byte, groupSize)))
		return func() ([]byte, error) {
			if i++; i >= len(r.indexes) {
				return nil, damaged("a page has too few values")
			}
			return r.dictionary(int(r.indexes[i]))
		}, r.explain(err)
	}
	if scalar != nil && scalar.width > 0 {
		at, err := r.scalarTexts(encoding, data)
		return func() ([]byte, error) { i++; return at(i) }, err
	}
	var all byteArrays
	switch encoding {
	case format.DeltaLengthByteArray:
		all.data, all.offsets, err = new(delta.LengthByteArrayEncoding).DecodeByteArray(data, data, nil)
	case format.DeltaByteArray:
		// Each string repeats a prefix of the one before, and the page starts with their lengths.
		prefixes, _ := new(delta.BinaryPackedEncoding).DecodeInt32(r.indexes, data)
		for _, length := range prefixes {
			held += int64(uint32(length))
		}
		if err := r.holdValues(held + int64(size)); err != nil {
			return nil, err
		}
		all.data, all.offsets, err = new(delta.ByteArrayEncoding).DecodeByteArray(nil, data, nil)
	default:
		return nil, unsupported("strings in " + encoding.String())
	}
	return func() ([]byte, error) { i++; return r.asText(all.at(i)) }, r.explain(err)
}

// scalarTexts returns a way to get the text of any of the values in data, which all have one width.
func (r *cursor) scalarTexts(encoding format.Encoding, data []byte) (at func(i int) ([]byte, error), err error) {
	plain, err := r.column.scalar.decode(encoding, data)
	width := r.column.scalar.width
	return func(i int) ([]byte, error) {
		if i < 0 || (i+1)*width > len(plain) {
			return nil, damaged("a page refers to a number that is not there")
		}
		return r.asText(plain[i*width:][:width], nil)
	}, r.explain(err)
}

// asText passes a string or an error on as it is. The text of any other value is valid until the next call.
func (r *cursor) asText(value []byte, err error) ([]byte, error) {
	if r.column.scalar == nil || err != nil {
		return value, err
	}
	r.text = r.column.scalar.appendText(r.text[:0], value)
	return r.text, nil
}

// plainValue reads a length of four bytes, and then so many bytes.
func (r *cursor) plainValue() ([]byte, error) {
	value, err := r.content.Take(4)
	if err == nil {
		value, err = r.content.Take(int(binary.LittleEndian.Uint32(value)))
	}
	return value, r.explain(err)
}

func (r *cursor) readDictionary(p page) (err error) {
	count, size := int(p.DictionaryPageHeader.V.NumValues), int(p.UncompressedPageSize)
	r.dictionary = byteArrays{}.at
	r.budget.Release(buffer.Dictionary)
	if cap(r.page)+cap(r.snappy.data) > buffer.Large {
		r.dropPage()
	}
	if err := r.budget.Hold(buffer.Dictionary, int64(size)); err != nil {
		return fmt.Errorf("the dictionary at row %d is large; %w", r.rowNumber(), err)
	}
	if err := r.decompress(p, int(p.CompressedPageSize), size); err != nil {
		return err
	}
	if scalar := r.column.scalar; scalar != nil && scalar.width > 0 {
		data := make([]byte, size)
		if _, err = io.ReadFull(r.content, data); err != nil {
			return r.explain(err)
		}
		r.dictionary, err = r.scalarTexts(format.Plain, data)
		return err
	}
	if count < 0 || count > size/4 {
		return damaged("a dictionary has more strings than bytes")
	}
	d := byteArrays{make([]byte, 0, size-4*count), slices.Grow([]uint32{0}, count)}
	for range count {
		value, err := r.plainValue()
		if err != nil {
			return err
		}
		if d.data = append(d.data, value...); len(d.data) > size {
			return damaged("a dictionary is longer than it says")
		}
		d.offsets = append(d.offsets, uint32(len(d.data)))
	}
	if r.dictionary = d.at; r.column.scalar != nil {
		r.dictionary = func(i int) ([]byte, error) { return r.asText(d.at(i)) }
	}
	return nil
}

// explain says where a failure to read a page happened.
func (r *cursor) explain(err error) error {
	if err == nil {
		return nil
	}
	if _, short := errors.AsType[buffer.ShortError](err); short || errors.Is(err, buffer.ErrTooLong) {
		return fmt.Errorf("at row %d: %w", r.rowNumber(), err)
	}
	return damaged("at row %d: %w", r.rowNumber(), err)
}

func unsupported(what string) error {
	return fmt.Errorf("it has %s, which Wordmill does not read: write it again with a current library's defaults", what)
}
