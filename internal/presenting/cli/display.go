package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/wordmill/wordmill/internal/presenting/printable"
	"github.com/wordmill/wordmill/internal/presenting/progress"
	"github.com/wordmill/wordmill/internal/protocol/setup"
)

// logInterval is the time between lines of progress where there is no terminal.
const logInterval = 5 * time.Second

// Display shows how a job is doing: as bars on a terminal, and otherwise as a
// plain line now and then. It is safe for concurrent use.
type Display struct {
	mu     sync.Mutex
	out    io.Writer
	quiet  bool
	closed bool
	// bars is nil unless out is a terminal.
	bars *bars

	current stage
	holdup  string
	logged  time.Time
}

// stage is the progress of a phase, and what is needed to measure its rate.
type stage struct {
	progress.Phase
	// The rate is measured from when the stage first moved, not from when it was queued.
	since     time.Time
	doneSince int64
}

// NewDisplay returns a display that writes to out, if that is not nil. A quiet
// display says only why a job is waiting.
func NewDisplay(out io.Writer, quiet bool) *Display {
	if out == nil {
		out = io.Discard
	}
	d := &Display{out: out, quiet: quiet, logged: time.Now()}
	if _, ok := Terminal(out); ok && os.Getenv("TERM") != "dumb" {
		d.bars = &bars{out: out}
	}
	return d
}

// Say prints a line, unless the display is quiet.
func (d *Display) Say(line string) {
	if !d.quiet {
		d.warn(line)
	}
}

// Outage makes an Outage that tells the user.
func (d *Display) Outage(service string) *setup.Outage {
	return &setup.Outage{Tell: func(cause error) { d.ShowOutage(service, cause) }}
}

// ShowOutage says why a service does not answer or, if cause is nil, that it does again.
func (d *Display) ShowOutage(service string, cause error) {
	if cause == nil {
		d.warn("no longer waiting for " + service)
	} else {
		d.warn(fmt.Sprintf("waiting for %s: %v", service, cause))
	}
}

// Show takes the latest progress of a job, and why it is waiting, if it is.
func (d *Display) Show(p progress.Phase, holdup string) {
	d.advance(stage{Phase: p})
	d.mu.Lock()
	news := holdup != "" && holdup != d.holdup
	d.holdup = holdup
	d.mu.Unlock()
	if news {
		d.warn(holdup)
	}
}

// Close takes the bars off the screen. The display says nothing afterwards.
func (d *Display) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bars != nil && !d.closed {
		d.bars.close()
	}
	d.closed = true
}

func (d *Display) warn(line string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.closed:
	case d.bars != nil:
		d.bars.println(printable.Text(line))
	default:
		_, _ = fmt.Fprintln(d.out, printable.Text(line))
	}
}

func (d *Display) advance(next stage) {
	d.mu.Lock()
	defer d.mu.Unlock()
	next.since, next.doneSince = d.current.since, d.current.doneSince
	if next.Name != d.current.Name || d.current.Done == 0 {
		next.since, next.doneSince = time.Now(), next.Done
	}
	d.current = next
	switch {
	case d.quiet || d.closed:
	case d.bars != nil:
		d.bars.show(next)
	case time.Since(d.logged) >= logInterval && d.holdup == "":
		d.logged = time.Now()
		_, _ = fmt.Fprintf(d.out, "%s %d%%, %s\n", next.Name, next.Percent, next.details())
	}
}

// details gives the amount done, the rate and the time left.
func (s stage) details() string {
	text := printable.Size(s.Done)
	if s.Tasks > 0 {
		text = printable.Commas(s.Committed) + "/" + printable.Count(s.Tasks, "task")
	}
	if s.Done <= s.doneSince {
		return text
	}
	rate := float64(s.Done-s.doneSince) / time.Since(s.since).Seconds()
	text += ", " + printable.Size(int64(rate)) + "/s"
	if s.Done < s.Total {
		left := time.Duration(float64(s.Total-s.Done)/rate+1) * time.Second
		text += ", " + left.String() + " left"
	}
	return text
}
