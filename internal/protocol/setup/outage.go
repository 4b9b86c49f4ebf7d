package setup

import (
	"sync"
	"time"
)

// Outage tracks whether a service answers. Tell is called once an outage has
// lasted a second, every 30 seconds after that, and with nil when it is over.
type Outage struct {
	Tell func(error)

	mu     sync.Mutex
	cause  error
	tellAt time.Time
	told   bool
}

// Note records the outcome of a request: why it must be tried again, or nil.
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
