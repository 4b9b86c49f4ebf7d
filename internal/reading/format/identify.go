package format

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/text/transform"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/archive"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/format/jsonrecord"
	"github.com/wordmill/wordmill/internal/reading/format/warc"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// HeadSize is how many of a file's first bytes are used to tell what it is. Every piece of
// a file looks at exactly these bytes, so the answer does not depend on the split size.
const HeadSize = 4 << 10

// Head gives access to the start of a file. The zero value is for a file that is not opened.
type Head struct {
	// Read returns up to HeadSize bytes. It is called for the stored bytes, and then with the file's compression if it has one.
	Read func(compressed.Format) ([]byte, error)
	// OfPipe says that the file cannot be given a suffix, so its bytes alone must show an archive.
	OfPipe bool
}

// Identifier tells how one job reads each of its files.
type Identifier struct {
	reading  job.Reading
	declared charset.Charset
	textCuts Cuts
	// readsJSONAsText says that the job has its own way to find words in a line, which may well be meant for JSON.
	readsJSONAsText bool
}

// NewIdentifier returns the Identifier of a job whose settings have been checked.
func NewIdentifier(spec job.Spec) *Identifier {
	declared, err := charset.ByLabel(spec.Reading.Encoding)
	if err != nil {
		panic(err)
	}
	return &Identifier{spec.Reading, declared, TextCuts(spec), spec.Counting.Regex != "" || spec.Counting.Mapper != ""}
}

// Identify tells how a file is read: by its name, by what the planner has noted in it, and by its first bytes.
// The error is that of head, or a record.FileError if the file is refused. The Kind then has all that was learned.
func (id *Identifier) Identify(file job.File, head Head) (Kind, error) {
	k, err := id.byName(file)
	if err == nil && head.Read != nil && !k.ReadsRanges {
		err = id.byBytes(&k, file.Location, head)
	}
	if k.ReadsRanges {
		k.Compression = "" // In a name such as x.parquet.gzip, the suffix names the codec of the pages.
	}
	k.Cuts = id.cutsOf(k)
	return k, err
}

// Expect is Identify for a file that is not opened, and that is known not to be refused for its name.
func (id *Identifier) Expect(file job.File) Kind {
	k, _ := id.Identify(file, Head{})
	return k
}

// Note stores in a file what its first bytes have shown, so that Expect gives the same format, compression and archive.
func (id *Identifier) Note(file *job.File, k Kind) {
	expected := id.Expect(*file)
	file.Compression = string(k.Compression)
	if k.Archive != expected.Archive {
		file.Archive = k.Archive
	} else if k.Format != expected.Format {
		file.Format = k.Name
	}
}

func (id *Identifier) byName(file job.File) (Kind, error) {
	name := strings.ToLower(file.Location.Base())
	last := path.Ext(name)
	k := Kind{Format: Named(job.TextInput), Compression: compressed.BySuffix(last), Charset: id.declared, Suffix: last}
	before := path.Ext(strings.TrimSuffix(name, last))
	if inner := withSuffix(before); k.Compression != "" || last == ".snappy" && inner != nil && inner.ReadsRanges {
		k.Suffix = before
	}
	named, implied := archive.BySuffix(k.Suffix)
	k.Archive, k.Compression = cmp.Or(file.Archive, named), cmp.Or(compressed.Format(file.Compression), k.Compression, implied)
	if k.Archive != "" {
		return k, nil
	}

	chosen, hasField, bySuffix := id.reading.InputFormat, id.reading.Field != "", withSuffix(k.Suffix)
	k.IsResult = chosen == job.CountsInput
	switch {
	case file.Format != "" && Named(file.Format) == nil:
		return k, fmt.Errorf("the plan names the format %.40q, and was %w", file.Format, job.ErrNewerFormat)
	case file.Format != "":
		k.Format = Named(file.Format)
	case k.IsResult && bySuffix != nil && bySuffix.Rows != nil:
		k.Format = bySuffix
	case chosen != job.FormatByName:
		k.Format = Named(chosen)
	case slices.Contains(unsupported, k.Suffix):
		return k, record.FileErrorf("is a %s file, which Wordmill cannot read: unpack it%s", k.Suffix, record.OrLeaveOut(file.Location))
	case k.Suffix == ".warc" || k.Suffix == ".wat":
		return k, refuseWARC(file.Location)
	case id.reading.Records != "" && bySuffix != nil && !bySuffix.HasLists:
		return k, record.FileErrorf("is not JSON, so --records does not apply to it: count it in a job of its own%s", record.OrLeaveOut(file.Location))
	case bySuffix != nil && (hasField || !bySuffix.TextWithoutField):
		k.Format = bySuffix
	case id.reading.Records != "":
		k.Format = Named(JSON)
	case hasField:
		k.Format = Named(JSONLines)
	}
	return k, nil
}

func (id *Identifier) byBytes(k *Kind, name job.Location, head Head) error {
	text, err := head.Read("")
	if err != nil {
		return err
	}
	if err := checkPointer(text); err != nil {
		return err
	}
	k.Compression = cmp.Or(compressed.BySignature(text), k.Compression)
	// A download of an archive may have lost its compression and kept its name.
	if k.Archive != "" {
		if archive.BySignature(text) == k.Archive {
			k.Compression = ""
		}
		return nil
	}
	if k.Compression != "" {
		if text, err = head.Read(k.Compression); err != nil {
			return err
		}
	}
	// A Word document is a zip archive too, but its members are not its text.
	if found := archive.BySignature(text); head.OfPipe && (found == job.Tar || found == job.Zip && mimetype.Detect(text).Is("application/zip")) {
		k.Archive, k.Format, k.IsResult = found, Named(job.TextInput), false
		return nil
	}

	k.Charset, k.Mark = id.declared.ByMark(text)
	guessed := id.reading.InputFormat == job.FormatByName
	switch shown := find(func(f *Format) bool { return f.Signature != nil && f.Signature(text) }); {
	case shown == nil && guessed && k.DefaultField == "" && warc.HasSignature(text):
		return refuseWARC(name)
	case shown == nil || shown == k.Format:
	case !shown.ReadsRanges && guessed:
		return record.FileErrorf("is a %s file, but its name does not say so: give --input-format %s to count its records, or --input-format text to count all of it",
			strings.ToUpper(string(shown.Name)), shown.Name)
	// Hive and Athena give their files no suffix, and nor has a result that was printed.
	case shown.ReadsRanges && k.Compression == "" && (k.IsResult && shown.Rows != nil || guessed && k.Name == JSONLines):
		k.Format = shown
		return nil
	}
	id.chooseJSON(k, name, text)
	return id.checkText(name, *k, text)
}

// chooseJSON tells the two layouts of JSON apart, and recognizes JSON where no suffix can show it.
func (id *Identifier) chooseJSON(k *Kind, name job.Location, head []byte) {
	// What follows the dot in a name such as events.2024-01-31 or part-0.c000 says nothing about the content.
	isUnnamed := k.Suffix == "" || strings.ContainsAny(k.Suffix, "0123456789")
	if k.Name != JSONLines && (!id.reading.IsGuessed() || id.readsJSONAsText || k.Name != job.TextInput || !isUnnamed) {
		return
	}
	text, whole := head[k.Mark:], len(head) < HeadSize
	if !k.Charset.IsUTF8() {
		text, _, _ = transform.Bytes(k.Charset.Replacing(), text)
	}
	if k.Name == JSONLines {
		if jsonrecord.IsMultiline(text, whole) {
			k.Format = Named(JSON)
		}
		return
	}
	// Among other files, one with another shape is most likely a program's settings.
	switch shape := jsonrecord.ShapeOf(text, whole); {
	case shape == jsonrecord.Lines:
		k.Format = Named(JSONLines)
	case shape != jsonrecord.NotJSON && name == record.StandardInputName:
		k.Format = Named(JSON)
	}
}
