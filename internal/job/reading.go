package job

// OnInvalid says what to do with bytes that are not text.
type OnInvalid string

// The ways to treat invalid bytes.
const (
	FailOnInvalid  OnInvalid = "fail"
	ReplaceInvalid OnInvalid = "replace"
)

// InputFormat says what a file holds, once it is decompressed and decoded.
type InputFormat string

// The formats of input.
const (
	// FormatByName leaves it to each file's name, and to whether there is a Field.
	FormatByName InputFormat = ""
	TextInput    InputFormat = "text"
	JSONLInput   InputFormat = "jsonl"
	ParquetInput InputFormat = "parquet"
	// CountsInput is an earlier result: words with their counts.
	CountsInput InputFormat = "counts"
)

// Reading says how the input's bytes become text.
type Reading struct {
	OnInvalid OnInvalid   `json:"on_invalid"`
	Format    InputFormat `json:"format,omitempty"`
	// Encoding is a name from the WHATWG Encoding Standard. Empty means UTF-8.
	Encoding string `json:"encoding,omitempty"`
	// Field is the string to count in each record, with dots between nested names.
	Field          string `json:"field,omitempty"`
	SkipBadRecords bool   `json:"skip_bad_records,omitempty"`
}

// ReadCounters are what reading the input measures.
type ReadCounters struct{}

// Add counts other in.
func (c *ReadCounters) Add(ReadCounters) {}
