package job

// OnInvalid says what to do with bytes that are not text.
type OnInvalid string

// The ways to treat invalid bytes.
const (
	FailOnInvalid  OnInvalid = "fail"
	ReplaceInvalid OnInvalid = "replace"
)

// Reading says how the input's bytes become text.
type Reading struct {
	OnInvalid OnInvalid `json:"on_invalid"`
}

// ReadCounters are what reading the input measures.
type ReadCounters struct{}

// Add counts other in.
func (c *ReadCounters) Add(ReadCounters) {}
