// Package job describes jobs as plain data: what to count (Spec), how far it
// has come (Status), the pieces of work (Task) and their results (Commit).
//
// All of it is stored, in NATS or in scratch, and read by other releases. So it
// passes through Encode and Decode, which stamp and check the format's version.
package job

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// FormatVersion covers every record of a job, and the layout of its scratch.
const FormatVersion = 1

var (
	// ErrMalformed marks bytes that no release of Wordmill wrote.
	ErrMalformed = errors.New("malformed record")
	// ErrNewerFormat marks a record that only a later release understands.
	ErrNewerFormat = errors.New("written by a newer release of Wordmill")
)

type envelope[T any] struct {
	Version int `json:"v"`
	Data    T   `json:"data"`
}

// Encode renders a record as one line of JSON.
func Encode[T any](record T) []byte {
	data, err := json.Marshal(envelope[T]{FormatVersion, record})
	if err != nil {
		panic(fmt.Sprintf("job: %T is not plain data: %v", record, err))
	}
	return data
}

// Decode reads what Encode wrote. An unknown field counts as a newer format,
// because a worker that ignored a setting would count something else.
func Decode[T any](data []byte) (T, error) {
	var record envelope[T]
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	strictErr := decoder.Decode(&record)
	if strictErr == nil && record.Version == FormatVersion {
		return record.Data, nil
	}

	var none T
	var stamp envelope[json.RawMessage]
	switch {
	case json.Unmarshal(data, &stamp) != nil || stamp.Version < FormatVersion:
		return none, ErrMalformed
	case stamp.Version > FormatVersion:
		return none, fmt.Errorf("%w (format %d)", ErrNewerFormat, stamp.Version)
	case json.Unmarshal(data, &record) == nil:
		return none, fmt.Errorf("%w (%w)", ErrNewerFormat, strictErr)
	default:
		return none, fmt.Errorf("%w: %w", ErrMalformed, strictErr)
	}
}
