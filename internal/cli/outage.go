package cli

import (
	"sync"
	"time"
)

// Outage follows whether a service answers. Tell is called when an outage has
// lasted long enough to be worth a word, now and then while it lasts, and with
// nil at its end.
type Outage struct {
	Tell func(error)

	mu     sync.Mutex
	cause  error
	tellAt time.Time
	told   bool
}

// Note takes the outcome of a request: why it must be tried again, or nil.
func (o *Outage) Note(cause error) {
	const worthTelling, reminder = time.Second, 30 * time.Second
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cause == nil {
		o.tellAt = time.Now().Add(worthTelling)
	}
	o.cause = cause
	switch {
	case cause == nil && o.told:
		o.told = false
		o.Tell(nil)
	case cause != nil && time.Now().After(o.tellAt):
		o.told, o.tellAt = true, time.Now().Add(reminder)
		o.Tell(cause)
	}
}

// Cause says why the service does not answer, or "" while it does.
func (o *Outage) Cause() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cause == nil {
		return ""
	}
	return o.cause.Error()
}
