package format

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/format/warc"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// Advice in a message must be safe to follow: either it leads to the right counts, or the message says what it costs.
const (
	encodingCost = "--encoding applies to every file that has no byte order mark and garbles text in any other encoding, so count each encoding in a job of its own"
	replaceCost  = "--on-invalid replace counts invalid bytes as U+FFFD, which can merge different words and lets binary files pass as text"
)

// unsupported lists the suffixes of archives and compressions that cannot be read.
var unsupported = []string{".7z", ".rar", ".lz4", ".lzma", ".lzo", ".snappy"}

func refuseWARC(name job.Location) error {
	return record.FileErrorf("%w, or give --input-format text to count its headers and markup too%s", warc.ErrNotWET, record.OrLeaveOut(name))
}

// checkText refuses the files that would be read without any error and give wrong counts.
// It runs for every file, so it makes only quick tests.
func (id *Identifier) checkText(name job.Location, k Kind, text []byte) error {
	if err := checkPointer(text); err != nil || k.Mark > 0 {
		return err
	}
	if id.reading.Encoding == "" {
		if wide, ok := charset.LooksWide(text); ok {
			// Some binary formats have as many zero bytes, and no encoding would be right for those.
			return cmp.Or(checkFileType(text, name), record.FileErrorf(
				"looks like %s text with no byte order mark: give --encoding %s, or --encoding utf-8 if its zero bytes are intended. %s",
				strings.ToUpper(wide.Name), wide.Name, encodingCost))
		}
	}
	// A binary file normally fails as invalid text, and Diagnose then names it. But a PDF or a tar can be
	// pure ASCII, every byte is valid in encodings such as latin1, and --skip-bad-records hides the failure.
	mayNotFail := isPDF(text) || isTar(text) || !k.Charset.IsUTF8() && k.Charset.Unit == 1 || id.reading.SkipBadRecords
	bytesAreWanted := id.reading.InputFormat == job.TextInput || id.reading.OnInvalid == job.ReplaceInvalid
	if mayNotFail && !bytesAreWanted {
		return checkFileType(text, name)
	}
	return nil
}

// Diagnose looks for a cause in the first bytes of a file's text, after some of the file could not be
// read. That is more useful than the first bad byte, for which the usual advice would count garbage.
func (k Kind) Diagnose(name job.Location, text []byte) error {
	if err := checkPointer(text); err != nil || k.Mark > 0 || k.ReadsRanges {
		return err
	}
	return checkFileType(text, name)
}

// AdviseOnInvalid says what to do about invalid bytes. It offers --encoding only for a file that the flag applies to and that can be text.
func (k Kind) AdviseOnInvalid(name job.Location, text []byte) string {
	switch leaveOut := record.OrLeaveOut(name); {
	case k.AlwaysUTF8 || k.Mark > 0:
		return fmt.Sprintf("repair it%s. %s", leaveOut, replaceCost)
	case k.Charset.Unit == 1 && hasControlBytes(text):
		return "it looks like binary data, or like UTF-16 with no byte order mark. Convert it to UTF-8 text" + leaveOut
	default:
		return fmt.Sprintf("name its encoding with --encoding%s. %s. %s", leaveOut, encodingCost, replaceCost)
	}
}

var (
	lfsPointer   = regexp.MustCompile(`^version https://git-lfs\.github\.com/spec/v1\r?\n(ext-\S+ \S+\r?\n)*oid \S+\r?\nsize \d+\s*$`)
	annexPointer = regexp.MustCompile(`^/annex/objects/[A-Z0-9_]+-\S*-\S+\s*$`)
)

// checkPointer refuses the small text files that Git leaves in place of large files that it has not downloaded.
func checkPointer(head []byte) error {
	switch {
	case bytes.HasPrefix(head, []byte("version ")) && lfsPointer.Match(head):
		return record.FileErrorf("is a Git LFS pointer, not the data itself: run git lfs pull in its repository")
	case bytes.HasPrefix(head, []byte("/annex/")) && annexPointer.Match(head):
		return record.FileErrorf("is a git-annex pointer, not the data itself: run git annex get in its repository")
	}
	return nil
}

func isPDF(head []byte) bool {
	return bytes.HasPrefix(head, []byte("%PDF-1.")) || bytes.HasPrefix(head, []byte("%PDF-2."))
}

func isTar(head []byte) bool {
	const magicOffset = 257
	return len(head) > magicOffset && bytes.HasPrefix(head[magicOffset:], []byte("ustar"))
}

// checkFileType refuses a file that has the signature of a binary format, with advice that suits the format.
func checkFileType(head []byte, name job.Location) error {
	// Some signatures are as short as "MZ", so they prove nothing in a file that looks like text.
	if !isPDF(head) && !hasControlBytes(head) {
		return nil
	}
	found := mimetype.Detect(head)
	suffix, isCompressed := found.Extension(), compressed.BySuffix(found.Extension()) != ""
	switch group, _, _ := strings.Cut(found.String(), "/"); {
	case found.Is("application/x-ole-storage"):
		// What tells a .doc from an .xls is usually at the end of the file.
		return record.FileErrorf("is a Word document or another Microsoft Office file, not text: convert it to text%s", record.OrLeaveOut(name))
	case suffix == "" || group == "text":
		return nil
	case isCompressed:
		return record.FileErrorf("holds compressed data (%s) where its text should be: if it is compressed twice, decompress it once", suffix)
	case suffix == ".tar" || suffix == ".zip":
		return record.FileErrorf("is a %s archive, but its name does not say so: add %[1]s to the name if it is not inside another archive, unpack it%s", suffix, record.OrLeaveOut(name))
	case suffix == ".parquet":
		return record.FileErrorf("is a Parquet file: name the field to count with --field. It cannot be read if it is compressed as a whole, or with another --input-format")
	case slices.Contains(unsupported, suffix):
		return record.FileErrorf("is a %s archive: unpack it%s", suffix, record.OrLeaveOut(name))
	default:
		return record.FileErrorf("is %s, not text: convert it to text%s", describeFileType(group, suffix), record.OrLeaveOut(name))
	}
}

func describeFileType(group, suffix string) string {
	switch suffix {
	case ".pdf":
		return "a PDF document"
	case ".doc", ".docx":
		return "a Word document"
	case ".xls", ".xlsx":
		return "an Excel workbook"
	case ".ppt", ".pptx":
		return "a PowerPoint presentation"
	}
	if group == "image" {
		return fmt.Sprintf("an image (%s)", suffix)
	}
	return fmt.Sprintf("a binary file (%s)", suffix)
}

// hasControlBytes reports whether data holds a control character that ordinary text does not use.
func hasControlBytes(data []byte) bool {
	return slices.ContainsFunc(data, func(b byte) bool { return b < ' ' && strings.IndexByte("\t\n\v\f\r\x1b", b) < 0 })
}
