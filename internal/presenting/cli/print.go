package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"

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

// Seconds rounds a duration to what a person cares to read.
func Seconds(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}
