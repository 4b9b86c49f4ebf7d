package format

import (
	"cmp"

	"golang.org/x/text/transform"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/compressed"
)

// Kind is how one file is read.
type Kind struct {
	*Format
	// IsResult says that the file holds words with their counts, so that Rows reads it and not Open.
	IsResult bool
	// Archive is set if the file holds other files, each of which has a Kind of its own.
	Archive     job.ArchiveFormat
	Compression compressed.Format
	// Charset is that of the text, and Mark is the length of its byte order mark.
	Charset charset.Charset
	Mark    int
	// Cuts says where this file's text may be cut, which may be in fewer places than its format allows.
	Cuts Cuts
	// Suffix is the name's suffix in lower case, after any suffix for compression.
	Suffix string
}

// IsPlain reports whether all of the file's text is counted.
func (k Kind) IsPlain() bool { return k.Archive == "" && !k.HasRecords && !k.IsResult }

// NeedsField reports whether a job must name one of the file's fields.
func (k Kind) NeedsField() bool { return k.HasRecords && k.DefaultField == "" && !k.IsResult }

// SharesRecords reports whether each piece reads the file from its start, and counts only the records that start in the piece.
func (k Kind) SharesRecords() bool { return k.PassesOver && k.Archive == "" && k.Compression == "" }

// compression is that of the file or, in a zip archive, the usual one of its members.
func (k Kind) compression() compressed.Properties {
	if k.Archive == job.Zip {
		return compressed.Deflate.Properties()
	}
	return k.Compression.Properties()
}

// LikelySize estimates how many bytes of text some of the file's stored bytes hold.
func (k Kind) LikelySize(bytes int64) int64 { return cmp.Or(k.Ratio, k.compression().Ratio) * bytes }

// ReadingCost is the work of getting one byte of text out of the file. See planner.Work.
func (k Kind) ReadingCost() int64 { return k.Cost + k.compression().Cost }

// Transcoder returns a converter from the file's text to UTF-8, or nil if none is needed. Formats
// with records apply --on-invalid themselves, because only the values that are counted must be valid.
func (k Kind) Transcoder(onInvalid job.OnInvalid) transform.Transformer {
	switch replace := onInvalid == job.ReplaceInvalid; {
	case k.AlwaysUTF8, k.Charset.IsUTF8() && (!replace || !k.IsPlain()):
		return nil
	case replace:
		return k.Charset.Replacing()
	}
	return k.Charset.Strict()
}
