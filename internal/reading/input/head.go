package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/text/transform"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/format/jsonrecord"
	"github.com/wordmill/wordmill/internal/reading/format/parquet"
)

// headSize is how many of a file's first bytes are used to tell what it is. Every piece of
// a file looks at exactly these bytes, so the answer does not depend on the split size.
const headSize = 4 << 10

// wrongKindError says that a file as a whole is not what the job reads it as. Its message follows the file's name.
type wrongKindError string

func (e wrongKindError) Error() string { return string(e) }

// errIsParquet says that a file which was opened as a stream must be read as Parquet.
var errIsParquet = errors.New("the file is Parquet")

// inspectHead learns the encoding and the format of some content from its first bytes, which are decompressed.
func (t *task) inspectHead(c *content, name job.Location, k Kind, head []byte) error {
	c.charset, c.mark = t.charset.ByMark(head)
	// A result from standard output has no suffix. The control character, which starts every page and footer, tells it from a word.
	if t.rules != job.FirstRules && k.IsResult && k.Compression == "" && bytes.HasPrefix(head, []byte(parquet.Magic+"\x15")) {
		return errIsParquet
	}
	if t.rules == job.FirstRules || k.Format != job.JSONLInput {
		return t.checkHead(name, k, head)
	}
	// Hive and Athena give their files no suffix. No JSON starts in this way.
	if t.reading.Format == job.FormatByName && k.Compression == "" && bytes.HasPrefix(head, []byte(parquet.Magic)) {
		return errIsParquet
	}
	if t.isMultilineJSON(head) {
		c.format = job.JSONInput
	}
	return t.checkHead(name, k, head)
}

// isMultilineJSON reports whether a decompressed head is that of ordinary JSON, and not of JSON Lines.
func (t *task) isMultilineJSON(head []byte) bool {
	encoding, mark := t.charset.ByMark(head)
	text := head[mark:]
	if !encoding.IsUTF8() {
		text, _, _ = transform.Bytes(encoding.Replacing(), text)
	}
	return jsonrecord.IsMultiline(text, len(head) < headSize)
}

// checkHead refuses the files that would be read without any error and give wrong counts.
// It runs for every file, so it makes only quick tests. The head is decompressed.
func (t *task) checkHead(name job.Location, k Kind, head []byte) error {
	if t.rules == job.FirstRules {
		return nil
	}
	if err := checkPointer(head); err != nil {
		return err
	}
	if t.reading.Format == job.FormatByName && k.Format != job.WETInput && isWET(head) {
		return wrongKindError("is a WET file, but its name does not say so: give --input-format wet to count its pages, or --input-format text to count its WARC headers too")
	}
	encoding, mark := t.charset.ByMark(head)
	if mark == 0 && t.reading.Encoding == "" {
		if wide, ok := charset.LooksWide(head); ok {
			// Some binary formats have as many zero bytes, and no encoding would be right for those.
			return cmp.Or(checkFileType(head, name), error(wrongKindError(fmt.Sprintf(
				"looks like %s text with no byte order mark: give --encoding %s, or --encoding utf-8 if its zero bytes are intended. %s",
				strings.ToUpper(wide.Name), wide.Name, encodingCost))))
		}
	}
	// A binary file normally fails as invalid text, and diagnose then names it. But a PDF or a tar can be
	// pure ASCII, every byte is valid in encodings such as latin1, and --skip-bad-records hides the failure.
	mayNotFail := isPDF(head) || isTar(head) || !encoding.IsUTF8() && encoding.Unit == 1 || t.reading.SkipBadRecords
	bytesAreWanted := t.reading.Format == job.TextInput || t.reading.OnInvalid == job.ReplaceInvalid
	if mark == 0 && mayNotFail && !bytesAreWanted {
		if err := checkFileType(head, name); err != nil {
			return err
		}
	}
	return nil
}

// diagnose looks for a cause in the file as a whole, after some of it could not be read.
// That is more useful than the first bad byte, for which the usual advice would count garbage.
func (t *task) diagnose(src source, k Kind, failure error) error {
	stored, _ := t.storedHead(src)
	if err := checkPointer(stored); err != nil || isA[decompressError](failure) || k.Format == job.ParquetInput {
		return err
	}
	head, _ := t.decompressedHead(src, k)
	if _, mark := t.charset.ByMark(head); mark == 0 {
		if err := checkFileType(head, src.Location); err != nil {
			return err
		}
	}
	return nil
}

// storedHead returns a file's first bytes as they are stored. It reads them only once for consecutive pieces of one file.
func (t *task) storedHead(src source) ([]byte, error) {
	if t.headFile != src.File {
		start, err := src.open(0, min(src.Size, headSize))
		if err != nil {
			return nil, err
		}
		head, err := io.ReadAll(start)
		if err = errors.Join(err, start.Close()); err != nil {
			return nil, err
		}
		t.headFile, t.head = src.File, head
	}
	return t.head, nil
}

var (
	lfsPointer   = regexp.MustCompile(`^version https://git-lfs\.github\.com/spec/v1\r?\n(ext-\S+ \S+\r?\n)*oid \S+\r?\nsize \d+\s*$`)
	annexPointer = regexp.MustCompile(`^/annex/objects/[A-Z0-9_]+-\S*-\S+\s*$`)
)

// checkPointer refuses the small text files that Git leaves in place of large files that it has not downloaded.
func checkPointer(head []byte) error {
	switch {
	case bytes.HasPrefix(head, []byte("version ")) && lfsPointer.Match(head):
		return wrongKindError("is a Git LFS pointer, not the data itself: run git lfs pull in its repository")
	case bytes.HasPrefix(head, []byte("/annex/")) && annexPointer.Match(head):
		return wrongKindError("is a git-annex pointer, not the data itself: run git annex get in its repository")
	}
	return nil
}

func isPDF(head []byte) bool {
	return bytes.HasPrefix(head, []byte("%PDF-1.")) || bytes.HasPrefix(head, []byte("%PDF-2."))
}

func isWET(head []byte) bool {
	return bytes.HasPrefix(head, []byte("WARC/1.")) && bytes.Contains(head, []byte("\r\nWARC-Type: conversion\r\n"))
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
		return wrongKindError("is a Word document or another Microsoft Office file, not text: convert it to text" + orLeaveOut(name))
	case suffix == "" || group == "text":
		return nil
	case isCompressed:
		return wrongKindError(fmt.Sprintf("holds compressed data (%s) where its text should be: if it is compressed twice, decompress it once", suffix))
	case suffix == ".tar" || suffix == ".zip":
		return wrongKindError(fmt.Sprintf("is a %s archive, but its name does not say so: add %[1]s to the name if it is not inside another archive, unpack it%s", suffix, orLeaveOut(name)))
	case suffix == ".parquet":
		return wrongKindError("is a Parquet file: name the field to count with --field. It cannot be read if it is compressed as a whole, or with another --input-format")
	case slices.Contains(unsupported, suffix):
		return wrongKindError(fmt.Sprintf("is a %s archive: unpack it%s", suffix, orLeaveOut(name)))
	default:
		return wrongKindError(fmt.Sprintf("is %s, not text: convert it to text%s", describeFileType(group, suffix), orLeaveOut(name)))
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
