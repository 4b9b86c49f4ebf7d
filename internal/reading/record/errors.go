package record

import (
	"errors"
	"fmt"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/charset"
)

// StandardInputName is what messages call standard input.
const StandardInputName = "standard input"

// OrLeaveOut is the advice that ends a message about any file that cannot be counted.
func OrLeaveOut(name job.Location) string {
	if name == StandardInputName {
		return ""
	}
	return ", or leave it out (--exclude does that inside a folder or a glob)"
}

// ErrSkipped stands for a malformed record under --skip-bad-records.
var ErrSkipped = errors.New("the record is malformed, and is skipped")

// FileError is about a file as a whole. Its text follows the file's name, as in "is a PDF document".
type FileError struct{ error }

// FileErrorf formats a FileError.
func FileErrorf(format string, args ...any) error { return FileError{fmt.Errorf(format, args...)} }

func (e FileError) Unwrap() error { return e.error }

// FieldError is a FileError for a file of records that lacks the job's fields, or is read with none. Others are some that it has.
type FieldError struct {
	error
	Others job.FieldNames
}

func (e FieldError) Unwrap() error { return e.error }

// Error is about one record.
type Error struct {
	// What names the record, as in "a malformed record".
	What   string
	Offset int64
	Cause  error
}

func (e Error) Error() string { return e.What + ": " + e.Cause.Error() }

// AtOffset turns an error of package buffer into an Error, if a record's length caused it.
func AtOffset(offset int64, err error) error {
	if IsTooLong(err) {
		return Error{"a record that is too long", offset, err}
	}
	return err
}

// IsTooLong reports whether an error means that a record is past the limit, or past the task's memory.
func IsTooLong(err error) bool {
	_, short := errors.AsType[buffer.ShortError](err)
	return short || errors.Is(err, buffer.ErrTooLong)
}

// Malformed returns the error for a record that cannot be parsed. Invalid bytes in it are
// reported instead, because a wrong encoding can cause errors of syntax.
func (s *Source) Malformed(written []byte, offset int64, cause error) error {
	if _, err := s.Valid(charset.WholeRunes(written), offset); err != nil {
		return err
	}
	return Error{"a malformed record", offset, cause}
}

// Skippable is Malformed for a record after which the Reader can go on.
func (s *Source) Skippable(written []byte, offset int64, cause error) error {
	if s.Reading.SkipBadRecords {
		return ErrSkipped
	}
	return s.Malformed(written, offset, fmt.Errorf("%w. --skip-bad-records skips every such record, and then its words are not counted", cause))
}
