package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// scalarType is the type of a column whose values are not strings, but are counted as text.
type scalarType struct {
	physical format.Type
	// width is the size in bytes of a plain value. It is zero for one that has its own length.
	width int
	// appendText writes a value that is given as the plain encoding has it. A boolean is one byte.
	appendText textWriter
}

type textWriter func(text, value []byte) []byte

// typeOf returns nil for strings, or says what a column holds if its values have no plain text. unit is set for a duration of Arrow.
func typeOf(element format.SchemaElement, unit string) (scalar *scalarType, holds string) {
	physical := element.Type.V
	width := map[format.Type]int{
		format.Boolean: 1, format.Int32: 4, format.Float: 4, format.Int64: 8, format.Double: 8, format.Int96: 12, format.FixedLenByteArray: int(element.TypeLength.V),
	}[physical]
	scale, isDecimal := element.Scale.V, isConverted(element, deprecated.Decimal)
	if decimal, ok := element.LogicalType.Value.(*format.DecimalType); ok {
		scale, isDecimal = decimal.Scale, true
	}

	var write textWriter
	switch {
	case isLogical[*format.NullType](element):
		return nil, "" // Its levels say that each row is null, so its type does not matter.
	case physical == format.FixedLenByteArray && width <= 0, isDecimal && (scale < 0 || scale > maxDecimalScale):
	case isDecimal:
		write = decimals(int(scale), physical == format.ByteArray || physical == format.FixedLenByteArray)
	case physical == format.ByteArray:
		return nil, ""
	case physical == format.Int32 || physical == format.Int64:
		write = integers(element, unit)
	case physical == format.Int96:
		write = appendInt96
	case physical == format.Boolean:
		write = func(text, value []byte) []byte { return strconv.AppendBool(text, value[0] != 0) }
	case physical == format.Float:
		write = func(text, value []byte) []byte {
			return appendFloat(text, float64(math.Float32frombits(uint32(unsigned(value)))), 32)
		}
	case physical == format.Double:
		write = func(text, value []byte) []byte { return appendFloat(text, math.Float64frombits(unsigned(value)), 64) }
	case isLogical[*format.UUIDType](element) && width == 16:
		write = func(text, v []byte) []byte {
			return fmt.Appendf(text, "%x-%x-%x-%x-%x", v[:4], v[4:6], v[6:8], v[8:10], v[10:])
		}
	}
	if write == nil {
		return nil, physical.String() + " values"
	}
	return &scalarType{physical, width, write}, ""
}

// integers writes what a column of 32 or 64 bits stands for.
func integers(element format.SchemaElement, unit string) textWriter {
	switch logical := element.LogicalType.Value.(type) {
	case *format.TimestampType:
		return timestamps(logical.Unit.Value.Duration(), logical.IsAdjustedToUTC)
	case *format.TimeType:
		return timesOfDay(logical.Unit.Value.Duration())
	}
	integer, _ := element.LogicalType.Value.(*format.IntType)
	switch {
	case isConverted(element, deprecated.TimestampMillis):
		return timestamps(time.Millisecond, true)
	case isConverted(element, deprecated.TimestampMicros):
		return timestamps(time.Microsecond, true)
	case isConverted(element, deprecated.TimeMillis):
		return timesOfDay(time.Millisecond)
	case isConverted(element, deprecated.TimeMicros):
		return timesOfDay(time.Microsecond)
	case isConverted(element, deprecated.Date) || isLogical[*format.DateType](element):
		return func(text, value []byte) []byte {
			return time.Unix(signed(value)*secondsPerDay, 0).UTC().AppendFormat(text, time.DateOnly)
		}
	case isConverted(element, deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64) || integer != nil && !integer.IsSigned:
		return func(text, value []byte) []byte { return strconv.AppendUint(text, unsigned(value), 10) }
	}
	return func(text, value []byte) []byte { return append(strconv.AppendInt(text, signed(value), 10), unit...) }
}

func unsigned(value []byte) uint64 {
	if len(value) == 4 {
		return uint64(binary.LittleEndian.Uint32(value))
	}
	return binary.LittleEndian.Uint64(value)
}

func signed(value []byte) int64 {
	if len(value) == 4 {
		return int64(int32(unsigned(value)))
	}
	return int64(unsigned(value))
}

const (
	secondsPerDay = 24 * 60 * 60
	// localTime is ISO 8601 with no zone, and fraction leaves out the zeros at its end.
	localTime, fraction = "2006-01-02T15:04:05" + fraction, ".999999999"
)

func timeOf(ticks int64, tick time.Duration) time.Time {
	perSecond := int64(time.Second / tick)
	return time.Unix(ticks/perSecond, ticks%perSecond*int64(tick)).UTC()
}

func timestamps(tick time.Duration, inUTC bool) textWriter {
	layout := localTime
	if inUTC {
		layout = time.RFC3339Nano
	}
	return func(text, value []byte) []byte { return timeOf(signed(value), tick).AppendFormat(text, layout) }
}

// timesOfDay does not wrap around at midnight, because fastparquet stores durations in this type.
func timesOfDay(tick time.Duration) textWriter {
	return func(text, value []byte) []byte {
		ticks := signed(value)
		if ticks < 0 {
			text, ticks = append(text, '-'), -ticks
		}
		return timeOf(ticks, tick).AppendFormat(fmt.Appendf(text, "%02d", ticks/int64(time.Hour/tick)), ":04:05"+fraction)
	}
}

// appendInt96 writes a timestamp of Hive or Spark, which is the nanoseconds of a day and then its Julian number.
func appendInt96(text, value []byte) []byte {
	const julianDayOf1970 = 2_440_588
	return time.Unix((signed(value[8:])-julianDayOf1970)*secondsPerDay, signed(value[:8])).UTC().AppendFormat(text, localTime)
}

// maxDecimalScale is far more digits than any writer allows.
const maxDecimalScale = 1000

// decimals writes all the digits of the scale. A decimal that is stored as bytes is big-endian, in two's complement.
func decimals(scale int, isBytes bool) textWriter {
	return func(text, value []byte) []byte {
		var number big.Int
		if !isBytes {
			number.SetInt64(signed(value))
		} else if number.SetBytes(value); len(value) > 0 && value[0] >= 0x80 {
			number.Sub(&number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
		}
		if number.Sign() < 0 {
			text = append(text, '-')
		}
		if text = fmt.Appendf(text, "%0*d", scale+1, number.Abs(&number)); scale > 0 {
			text = slices.Insert(text, len(text)-scale, '.')
		}
		return text
	}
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

// decode turns the values of a page into the plain encoding, for a type whose values have one width.
func (t *scalarType) decode(encoding format.Encoding, data []byte) (plain []byte, err error) {
	switch isBoolean := t.physical == format.Boolean; {
	case isBoolean && encoding == format.Plain:
		for i := range 8 * len(data) {
			plain = append(plain, data[i/8]>>(i%8)&1)
		}
	case isBoolean && encoding == format.RLE:
		const lengthPrefix = 4
		return (&rle.Encoding{BitWidth: 1}).DecodeLevels(nil, data[min(lengthPrefix, len(data)):])
	case encoding == format.Plain:
		return data, nil
	case encoding == format.DeltaBinaryPacked:
		// DuckDB works out the differences of 32-bit numbers in 64 bits, and other writers let them wrap around. The low bits are the same.
		values, err := new(delta.BinaryPackedEncoding).DecodeInt64(nil, data)
		plain = make([]byte, 0, t.width*len(values)+8)
		for _, value := range values {
			plain = binary.LittleEndian.AppendUint64(plain, uint64(value))[:len(plain)+t.width]
		}
		return plain, err
	case encoding == format.DeltaByteArray && t.physical == format.FixedLenByteArray:
		return new(delta.ByteArrayEncoding).DecodeFixedLenByteArray(nil, data, t.width)
	case encoding == format.ByteStreamSplit:
		// The first bytes of all values come first, then all the second bytes, and so on.
		count := len(data) / t.width
		plain = make([]byte, count*t.width)
		for i := range plain {
			plain[i] = data[i%t.width*count+i/t.width]
		}
	default:
		return nil, unsupported("numbers in " + encoding.String())
	}
	return plain, nil
}
