package input

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/wordmill/wordmill/internal/counting/words/bpe"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/store"
)

// decompressError does not unwrap to its cause, because callers might mistake that for io.EOF.
type decompressError struct{ cause error }

func (e decompressError) Error() string {
	return fmt.Sprintf("is cut short, damaged, or not what its suffix says (%v)", e.cause)
}

// explain adds the file's name, the position and some advice to an error in the content, which is closed.
func (c *content) explain(err error) error {
	name := c.Location
	damage, isDamaged := errors.AsType[decompressError](err)
	invalid, isInvalid := errors.AsType[charset.InvalidError](err)
	word, isLong := errors.AsType[longWordError](err)
	bad, isBad := errors.AsType[record.Error](err)
	_, isRefused := errors.AsType[record.FileError](err)
	if isRefused && c.kind.ReadsRanges {
		_, _ = c.fetchHead("") // Without the head, the error stands as it is.
	}
	if isInvalid || isLong || isBad || isRefused && c.kind.ReadsRanges {
		if cause := c.kind.Diagnose(name, c.head); cause != nil {
			err, isRefused = cause, true
		}
	}
	switch {
	case isRefused:
		return fmt.Errorf("%s %w", name, err)
	case isDamaged:
		return explainDamage(name, damage.cause)
	case isInvalid:
		return fmt.Errorf("%s is not %s text (byte 0x%02X at %s): %s",
			name, strings.ToUpper(invalid.Charset.Name), invalid.Byte, c.position(invalid.Offset), c.kind.AdviseOnInvalid(name, c.head))
	case isLong:
		return explainLongWord(name, c.spec.Counting, word, c.position(c.beforeDecoding(word.offset)))
	case errors.Is(err, bpe.ErrLongRun):
		return fmt.Errorf("%s cannot be counted, because %w: break that text up%s", name, err, record.OrLeaveOut(name))
	case isBad:
		return fmt.Errorf("%s has %s at %s: %w", name, bad.What, c.position(c.beforeDecoding(bad.Offset)), bad.Cause)
	}
	return err
}

// beforeDecoding turns an offset in the UTF-8 that a format has read into one in the content.
// It reads the piece again for that, so that jobs without errors need not track offsets.
func (c *content) beforeDecoding(offset int64) int64 {
	if c.transcoder() == nil {
		return offset
	}
	again, err := c.openUndecoded(c.source)
	if err == nil {
		offset = charset.SourceOffset(again.text, c.kind.Charset.Replacing(), offset)
	}
	_ = again.close()
	return offset
}

// position describes an offset in the content as a place in the file, as in "offset 12" or "row 3".
func (c *content) position(offset int64) string {
	if c.Start == 0 {
		offset += int64(c.kind.Mark)
	}
	switch {
	case c.kind.ReadsRanges:
		return fmt.Sprintf("row %d", offset+1)
	case c.cut != nil:
		return fmt.Sprintf("offset %d", c.cut.offset+offset)
	case c.kind.Compression == "":
		return fmt.Sprintf("offset %d", offset)
	case c.piece == nil:
		return fmt.Sprintf("offset %d once decompressed", offset)
	case c.piece.Offset < 0:
		return fmt.Sprintf("about offset %d in the text of the blocks from byte %d on", offset, c.Start)
	}
	return fmt.Sprintf("offset %d once decompressed", c.piece.Offset+offset)
}

func explainLongWord(name job.Location, c job.Counting, word longWordError, at string) error {
	switch leaveOut := record.OrLeaveOut(name); {
	case word.short != nil:
		return fmt.Errorf("%s has a long word at %s; %w", name, at, word.short)
	case c.Tokenizer == job.NoTokenizer, c.Regex != "" && c.Span != "" && c.Span != job.Line:
		return fmt.Errorf("%s has a span longer than 16 MiB at %s, and --regex and --tokenizer none must hold a span whole: "+
			"choose a smaller --span, break the text up%s", name, at, leaveOut)
	case c.Regex != "":
		return fmt.Errorf("%s has a line longer than 16 MiB at %s, which is more than --regex can search: break the line up%s", name, at, leaveOut)
	default:
		return fmt.Errorf("%s has a word longer than 16 MiB at %s: break the word up%s", name, at, leaveOut)
	}
}

// explainDamage explains an error of decompression, or one in the structure of an archive.
func explainDamage(name job.Location, cause error) error {
	switch _, short := errors.AsType[buffer.ShortError](cause); {
	case short:
		return fmt.Errorf("%s cannot be read: %w", name, cause)
	case compressed.IsUnsupported(cause):
		return fmt.Errorf("%s cannot be read, because %w: unpack it with another program%s", name, cause, record.OrLeaveOut(name))
	case name == record.StandardInputName || strings.HasPrefix(string(name), record.StandardInputName+"/"):
		return fmt.Errorf("%s is cut short or damaged (%w)", name, cause)
	}
	return fmt.Errorf("%s %w: download it again, correct its suffix%s", name, decompressError{cause}, record.OrLeaveOut(name))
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
	if at == record.StandardInputName {
		return fmt.Errorf("cannot read %s: %w", at, err)
	}
	return fmt.Errorf("cannot read %s (%w): make it readable%s", at, err, record.OrLeaveOut(at))
}
