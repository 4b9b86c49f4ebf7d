package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// numberType is the type of a column whose values are not strings, but are counted as text.
type numberType struct {
	physical format.Type
	// appendText writes the value that has these bits.
	appendText func(text []byte, bits uint64) []byte
}

// typeOf returns nil for strings, or says what a column holds if its values have no plain text.
func typeOf(element format.SchemaElement) (number *numberType, holds string) {
	physical := element.Type.V
	integer, _ := element.LogicalType.Value.(*format.IntType)
	switch {
	case isLogical[*format.NullType](element):
		return nil, "" // Its levels say that each row is null, so its type does not matter.
	case isConverted(element, deprecated.Decimal) || isLogical[*format.DecimalType](element):
		return nil, "decimals"
	case physical == format.ByteArray:
		return nil, ""
	case physical == format.Int96 || isLogical[*format.TimestampType](element) || isLogical[*format.TimeType](element) ||
		isConverted(element, deprecated.TimeMillis, deprecated.TimeMicros, deprecated.TimestampMillis, deprecated.TimestampMicros):
		return nil, "times"
	case physical == format.Boolean:
		return &numberType{physical, func(text []byte, bits uint64) []byte { return strconv.AppendBool(text, bits != 0) }}, ""
	case physical == format.Float:
		return &numberType{physical, func(text []byte, bits uint64) []byte {
			return appendFloat(text, float64(math.Float32frombits(uint32(bits))), 32)
		}}, ""
	case physical == format.Double:
		return &numberType{physical, func(text []byte, bits uint64) []byte { return appendFloat(text, math.Float64frombits(bits), 64) }}, ""
	case physical != format.Int32 && physical != format.Int64:
		return nil, physical.String() + " values"
	case isConverted(element, deprecated.Date) || isLogical[*format.DateType](element):
		return &numberType{physical, func(text []byte, bits uint64) []byte {
			return time.Unix(int64(int32(bits))*24*60*60, 0).UTC().AppendFormat(text, time.DateOnly)
		}}, ""
	case isConverted(element, deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64) || integer != nil && !integer.IsSigned:
		return &numberType{physical, func(text []byte, bits uint64) []byte { return strconv.AppendUint(text, bits, 10) }}, ""
	case physical == format.Int32:
		return &numberType{physical, func(text []byte, bits uint64) []byte { return strconv.AppendInt(text, int64(int32(bits)), 10) }}, ""
	}
	return &numberType{physical, func(text []byte, bits uint64) []byte { return strconv.AppendInt(text, int64(bits), 10) }}, ""
}

// appendFloat writes a number as Python's json module does, so that one table gives the same
// counts in both formats. It writes nothing for NaN, which stands for a missing value.
func appendFloat(text []byte, f float64, bitSize int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return text
	case math.IsInf(f, 1):
		return append(text, "Infinity"...)
	case math.IsInf(f, -1):
		return append(text, "-Infinity"...)
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.AppendFloat(text, f, 'e', -1, bitSize)
	}
	start := len(text)
	if text = strconv.AppendFloat(text, f, 'f', -1, bitSize); !bytes.ContainsRune(text[start:], '.') {
		text = append(text, ".0"...)
	}
	return text
}

// width is the size in bytes of a plain value that is not a boolean.
func (t *numberType) width() int {
	if t.physical == format.Int32 || t.physical == format.Float {
		return 4
	}
	return 8
}

// numbers are decoded values, of which at returns the bits.
type numbers struct {
	count int
	at    func(i int) uint64
}

func (t *numberType) decode(encoding format.Encoding, data []byte) (numbers, error) {
	width := t.width()
	switch isBoolean := t.physical == format.Boolean; {
	case isBoolean && encoding == format.Plain:
		return numbers{8 * len(data), func(i int) uint64 { return uint64(data[i/8] >> (i % 8) & 1) }}, nil
	case isBoolean && encoding == format.RLE:
		const lengthPrefix = 4
		values, err := (&rle.Encoding{BitWidth: 1}).DecodeLevels(nil, data[min(lengthPrefix, len(data)):])
		return numbers{len(values), func(i int) uint64 { return uint64(values[i]) }}, err
	case encoding == format.Plain && width == 4:
		return numbers{len(data) / 4, func(i int) uint64 { return uint64(binary.LittleEndian.Uint32(data[4*i:])) }}, nil
	case encoding == format.Plain:
		return numbers{len(data) / 8, func(i int) uint64 { return binary.LittleEndian.Uint64(data[8*i:]) }}, nil
	case encoding == format.DeltaBinaryPacked && width == 4:
		values, err := new(delta.BinaryPackedEncoding).DecodeInt32(nil, data)
		return numbers{len(values), func(i int) uint64 { return uint64(uint32(values[i])) }}, err
	case encoding == format.DeltaBinaryPacked:
		values, err := new(delta.BinaryPackedEncoding).DecodeInt64(nil, data)
		return numbers{len(values), func(i int) uint64 { return uint64(values[i]) }}, err
	case encoding == format.ByteStreamSplit:
		// The first bytes of all values come first, then all the second bytes, and so on.
		count := len(data) / width
		return numbers{count, func(i int) (bits uint64) {
			for b := range width {
				bits |= uint64(data[b*count+i]) << (8 * b)
			}
			return bits
		}}, nil
	}
	return numbers{}, unsupported("numbers in " + encoding.String())
}
