package parquet

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/format"
)

// lengthSize is the size of the length before each string.
const lengthSize = 4

// textColumn is the strings of a row group, in Parquet's plain encoding.
type textColumn struct {
	values []byte
	// least and greatest are where those values start.
	least, greatest int
}

func (c *textColumn) add(text []byte) {
	start := len(c.values)
	c.values = append(binary.LittleEndian.AppendUint32(c.values, uint32(len(text))), text...)
	if bytes.Compare(text, c.at(c.greatest)) > 0 {
		c.greatest = start
	} else if bytes.Compare(text, c.at(c.least)) < 0 {
		c.least = start
	}
}

func (c *textColumn) at(start int) []byte {
	return c.values[start+lengthSize:][:binary.LittleEndian.Uint32(c.values[start:])]
}

func (c *textColumn) statistics() format.Statistics {
	return textBounds(c.at(c.least), c.at(c.greatest))
}

// longestBound keeps the footer small, and still tells most URLs and n-grams apart.
const longestBound = 128

// textBounds returns short strings between which all the values lie. Readers refuse bounds that are not UTF-8.
func textBounds(least, greatest []byte) format.Statistics {
	// The bounds are copied to slices that are not nil, since a nil one means that there is no bound.
	bounds := format.Statistics{MinValue: append([]byte{}, shorten(least)...), MaxValue: append([]byte{}, shorten(greatest)...)}
	if len(bounds.MaxValue) == len(greatest) {
		return bounds
	}
	// A string's start sorts before it, unless the start's last character is raised.
	for start := bounds.MaxValue; len(start) > 0; {
		last, size := utf8.DecodeLastRune(start)
		if start = start[:len(start)-size]; utf8.ValidRune(last + 1) {
			bounds.MaxValue = utf8.AppendRune(start, last+1)
			return bounds
		}
	}
	return format.Statistics{}
}

func shorten(text []byte) []byte {
	end := min(len(text), longestBound)
	for 0 < end && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// countColumn is the counts of a row group, in Parquet's plain encoding.
type countColumn struct {
	values          []byte
	least, greatest uint64
}

func (c *countColumn) add(count uint64) {
	if len(c.values) == 0 {
		c.least = count
	}
	c.values, c.least, c.greatest = binary.LittleEndian.AppendUint64(c.values, count), min(c.least, count), max(c.greatest, count)
}

func (c *countColumn) statistics() format.Statistics {
	return format.Statistics{MinValue: binary.LittleEndian.AppendUint64(nil, c.least), MaxValue: binary.LittleEndian.AppendUint64(nil, c.greatest)}
}
