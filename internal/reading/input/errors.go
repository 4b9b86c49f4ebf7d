package input

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/store"
)

// Advice in a message must be safe to follow: either it leads to the right counts, or the message says what it costs.
const (
	// LeaveOut is the advice for any file that cannot be counted. --exclude does not affect a file that is named directly.
	LeaveOut     = "leave it out (--exclude does that inside a folder or a glob)"
	encodingCost = "--encoding applies to every file that has no byte order mark and garbles text in any other encoding, so count each encoding in a job of its own"
	replaceCost  = "--on-invalid replace counts invalid bytes as U+FFFD, which can merge different words and lets binary files pass as text"
)

// StandardInputName is what messages call standard input.
const StandardInputName = "standard input"

func orLeaveOut(name job.Location) string {
	if name == StandardInputName {
		return ""
	}
	return ", or " + LeaveOut
}

// recordError is a record that cannot be counted.
type recordError struct {
	// what names the record, as in "a malformed record".
	what   string
	offset int64
	cause  error
}

func (e recordError) Error() string { return e.what + ": " + e.cause.Error() }

// lineError turns an error of buffer.Reader.Line into a recordError if the line's length caused it.
func lineError(offset int64, err error) error {
	if isTooLong(err) {
		return recordError{"a record that is too long", offset, err}
	}
	return err
}

func isTooLong(err error) bool {
	return isA[buffer.ShortError](err) || errors.Is(err, buffer.ErrTooLong)
}

func isA[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// position describes an offset for a message, as in "offset 12" or "row 3".
type position func(offset int64) string

// explain adds the file's name, the position and some advice to an error in a file's content.
// inFile describes an offset in the bytes of a piece, and inText one in the UTF-8 that they were decoded to.
func (t *task) explain(src source, k Kind, err error, inFile, inText position) error {
	name := src.Location
	if isA[decompressError](err) || isA[charset.InvalidError](err) || isA[longWordError](err) || isA[recordError](err) {
		err = cmp.Or(t.diagnose(src, k, err), err)
	}
	if isA[wrongKindError](err) {
		return fmt.Errorf("%s %w", name, err)
	}
	if failed, ok := errors.AsType[decompressError](err); ok {
		return explainDamage(name, failed.cause)
	}
	if invalid, ok := errors.AsType[charset.InvalidError](err); ok {
		return fmt.Errorf("%s is not %s text (byte 0x%02X at %s): %s",
			name, strings.ToUpper(invalid.Charset.Name), invalid.Byte, inFile(invalid.Offset), t.adviseOnInvalid(src, k))
	}
	if word, ok := errors.AsType[longWordError](err); ok {
		return t.explainLongWord(name, word, inText(word.offset))
	}
	if record, ok := errors.AsType[recordError](err); ok {
		return fmt.Errorf("%s has %s at %s: %w", name, record.what, inText(record.offset), record.cause)
	}
	return err
}

// adviseOnInvalid offers --encoding only for a file that the flag applies to and that can be text.
func (t *task) adviseOnInvalid(src source, k Kind) string {
	head, _ := t.decompressedHead(src, k)
	switch _, mark := t.charset.ByMark(head); {
	case k.Format == job.ParquetInput || mark > 0:
		return fmt.Sprintf("repair it%s. %s", orLeaveOut(src.Location), replaceCost)
	case t.charset.Unit == 1 && hasControlBytes(head):
		return fmt.Sprintf("it looks like binary data, or like UTF-16 with no byte order mark. Convert it to UTF-8 text%s", orLeaveOut(src.Location))
	default:
		return fmt.Sprintf("name its encoding with --encoding%s. %s. %s", orLeaveOut(src.Location), encodingCost, replaceCost)
	}
}

func (t *task) explainLongWord(name job.Location, word longWordError, at string) error {
	switch {
	case word.short != nil:
		return fmt.Errorf("%s has a long word at %s; %w", name, at, word.short)
	case t.counting.Tokenizer == words.None, t.counting.Regex != "" && t.counting.Span != "" && t.counting.Span != words.Line:
		return fmt.Errorf("%s has a span longer than 16 MiB at %s, and --regex and --tokenizer none must hold a span whole: "+
			"choose a smaller --span, break the text up%s", name, at, orLeaveOut(name))
	case t.counting.Regex != "":
		return fmt.Errorf("%s has a line longer than 16 MiB at %s, which is more than --regex can search: break the line up%s", name, at, orLeaveOut(name))
	default:
		return fmt.Errorf("%s has a word longer than 16 MiB at %s: break the word up%s", name, at, orLeaveOut(name))
	}
}

// explainParquet explains an error in the structure of a Parquet file.
func (t *task) explainParquet(src source, err error) error {
	if cause := t.diagnose(src, Kind{Format: job.ParquetInput}, err); cause != nil {
		return fmt.Errorf("%s %w", src.Location, cause)
	}
	return fmt.Errorf("cannot read %s as Parquet: %w", src.Location, err)
}

// ExplainOpenError adds advice to an error in opening an input.
func ExplainOpenError(at job.Location, err error) error {
	switch {
	case errors.Is(err, fs.ErrPermission) && !at.IsS3():
		return Unreadable(at, err)
	case errors.Is(err, store.ErrChanged) || errors.Is(err, store.ErrNotFound):
		return fmt.Errorf("%w: run the job again when nothing is writing to the input", err)
	}
	return err
}

// Unreadable explains a local file or folder that could not be read.
func Unreadable(at job.Location, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if at == StandardInputName {
		return fmt.Errorf("cannot read %s: %w", at, err)
	}
	return fmt.Errorf("cannot read %s (%w): make it readable%s", at, err, orLeaveOut(at))
}
