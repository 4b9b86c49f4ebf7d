package job

import "slices"

// OnInvalid says what to do with bytes that are not text.
type OnInvalid string

// The ways to treat invalid bytes.
const (
	FailOnInvalid  OnInvalid = "fail"
	ReplaceInvalid OnInvalid = "replace"
)

// InputFormat says what a file holds, once it is decompressed. Package format has the table of them.
type InputFormat string

// These formats have a meaning outside that table.
const (
	// FormatByName leaves it to each file's name, and to whether there is a Field.
	FormatByName InputFormat = ""
	TextInput    InputFormat = "text"
	// CountsInput is an earlier result: words with their counts.
	CountsInput InputFormat = "counts"
)

const (
	// MaxFields is how many fields of a record a job may count.
	MaxFields = 32
	// MaxConditions is how many conditions it may set.
	MaxConditions = 24
)

// Condition is something that must be true of a record's field. Package where parses and tests it.
type Condition struct {
	Field    string `json:"field"`
	Operator string `json:"operator"`
	Value    string `json:"value"`
	// IsText says that the value is compared letter by letter, even if it looks like a number.
	IsText bool `json:"is_text,omitempty"`
}

// Reading says how the input's bytes become text.
type Reading struct {
	OnInvalid   OnInvalid   `json:"on_invalid"`
	InputFormat InputFormat `json:"format,omitempty" flag:"input-format"`
	// Encoding is a name from the WHATWG Encoding Standard. Empty means UTF-8.
	Encoding string `json:"encoding,omitempty"`
	// Field is what to count in each record, with dots between nested names. MoreFields are counted after it.
	Field      string   `json:"field,omitempty"`
	MoreFields []string `json:"more_fields,omitempty" flag:"field"`
	// By is the field that names a record's group. It is not counted.
	By             string `json:"group_field,omitempty" flag:"by"`
	SkipBadRecords bool   `json:"skip_bad_records,omitempty"`
	// Records is the list inside a JSON object whose items are the records.
	Records           string `json:"records,omitempty"`
	AllowMissingField bool   `json:"allow_missing_field,omitempty"`
	// Where leaves out the records that fail any of these.
	Where []Condition `json:"where,omitempty"`
	// ID is the field that names a record in a search for overlap.
	ID string `json:"id,omitempty"`
}

// Consulted lists the fields of Where and ID, each once.
func (r Reading) Consulted() (fields []string) {
	for _, condition := range append(slices.Clip(r.Where), Condition{Field: r.ID}) {
		if condition.Field != "" && !slices.Contains(fields, condition.Field) {
			fields = append(fields, condition.Field)
		}
	}
	return fields
}

// FieldList lists all the fields that are counted.
func (r Reading) FieldList() []string {
	if r.Field == "" {
		return nil
	}
	return append([]string{r.Field}, r.MoreFields...)
}

// PathFilter chooses among the files below a folder and the members of an archive. Package pathfilter applies it.
type PathFilter struct {
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	Hidden  bool     `json:"hidden,omitempty"`
}

// IsGuessed reports whether the job says nothing about what its files hold.
func (r Reading) IsGuessed() bool {
	return r.InputFormat == FormatByName && r.Field == "" && r.Records == ""
}
