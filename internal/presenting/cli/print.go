package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"math/big"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/wordmill/wordmill/internal/job"
)

// DescribeCounter gives one of a mapper's counters as a line of text.
func DescribeCounter(c job.MapperCounter) string {
	return fmt.Sprintf("%s, %s: %s", c.Group, c.Name, humanize.Comma(c.Value))
}

// MoreCounters follows the counters of a mapper that reported too many.
var MoreCounters = fmt.Sprintf("and more, but only the first %d counters are kept", job.MaxMapperCounters)

// PrintJSON writes a value as one line.
func PrintJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

type count interface{ ~int | ~int64 | ~uint64 }

// Commas groups the digits of a count.
func Commas[N count](n N) string { return humanize.BigComma(new(big.Int).SetUint64(uint64(n))) }

// Count gives a number of things, as in "1 file" and "1,200 files".
func Count[N count](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return Commas(n) + " " + english.PluralWord(0, thing, "")
}

// Seconds rounds a duration to what a person cares to read.
func Seconds(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}
