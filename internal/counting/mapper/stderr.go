package mapper

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
)

const (
	// tailSize is enough for a traceback of a dozen calls, and leaves room in a job.Cause for the rest of the message.
	tailSize = 2000
	// longestReport is the length of the longest reporter line that is understood.
	longestReport = 64 << 10
)

// errorLog is what a mapper has written to its standard error.
type errorLog struct {
	counters job.MapperCounters
	// tail is the end of all that is not a reporter line, and cut says that there was more.
	tail []byte
	cut  bool
}

// read reads until a line ends with endMark, or until there is no more.
func (l *errorLog) read(stderr io.Reader, endMark string, watch *watchdog) {
	lines := bufio.NewReaderSize(reportingPipe{stderr, watch}, longestReport)
	for {
		line, err := lines.ReadSlice('\n')
		line, ended := bytes.CutSuffix(line, []byte(endMark))
		if !l.takeReport(line) {
			l.keep(line)
		}
		if ended || err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
	}
}

// takeReport reports whether a line is "reporter:status:MESSAGE" or "reporter:counter:GROUP,NAME,AMOUNT".
// As in Hadoop, a malformed one does not fail the job.
func (l *errorLog) takeReport(line []byte) bool {
	report, isCounter := bytes.CutPrefix(line, []byte("reporter:counter:"))
	if !isCounter {
		return bytes.HasPrefix(line, []byte("reporter:status:"))
	}
	fields := strings.Split(string(report), ",")
	if len(fields) != 3 {
		return false
	}
	amount, err := strconv.ParseInt(strings.TrimSpace(fields[2]), 10, 64)
	if err == nil {
		l.counters.Increment(strings.TrimSpace(fields[0]), strings.TrimSpace(fields[1]), amount)
	}
	return err == nil
}

func (l *errorLog) keep(text []byte) {
	l.tail = append(l.tail, text...)
	if extra := len(l.tail) - tailSize; extra > 0 {
		l.tail, l.cut = slices.Delete(l.tail, 0, extra), true
	}
}

// describe continues an error message with the last lines, if there are any.
func (l *errorLog) describe() string {
	const maxLines = 40
	text := strings.ReplaceAll(strings.ToValidUTF8(string(l.tail), ""), "\r\n", "\n")
	if text = strings.TrimRight(text, " \t\r\n"); text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	if l.cut && len(lines) > 1 {
		lines = lines[1:] // Its start is missing.
	}
	return "; its standard error ends with:" + job.QuotedLine + strings.Join(lines[max(0, len(lines)-maxLines):], job.QuotedLine)
}

// reportingPipe tells the watchdog of reporter lines. As in Hadoop, nothing else on standard error counts as activity.
type reportingPipe struct {
	pipe     io.Reader
	watchdog *watchdog
}

func (r reportingPipe) Read(p []byte) (int, error) {
	n, err := r.pipe.Read(p)
	if bytes.Contains(p[:n], []byte("reporter:")) {
		r.watchdog.activity.Add(1)
	}
	return n, err
}
