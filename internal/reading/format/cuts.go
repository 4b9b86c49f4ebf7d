package format

import (
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/compressed"
)

// Cuts says where a text may be cut. Workers of different releases can share a
// job, so a change to these places needs a new job.Edition.
type Cuts struct {
	// Separators are the characters that a cut may follow. If there are none, the first piece of a file reads all of it, unless the format PassesOver.
	Separators string
	// AfterEmptyLine allows a cut only where the separator is the LF or CRLF of an empty line.
	AfterEmptyLine bool
	// AfterLetter allows a cut only where the separator follows an ASCII letter, and puts it before the separator.
	AfterLetter bool
}

// looksBack reports whether a cut depends on what comes before its separator.
func (c Cuts) looksBack() bool { return c.AfterEmptyLine || c.AfterLetter }

var (
	nowhere           = Cuts{}
	betweenLines      = Cuts{Separators: "\n\r"}
	afterLineFeeds    = Cuts{Separators: "\n"}
	betweenParagraphs = Cuts{Separators: "\n", AfterEmptyLine: true}
	betweenTokens     = Cuts{Separators: " ", AfterLetter: true}
)

// TextCuts says where plain text may be cut without changing a job's counts.
func TextCuts(spec job.Spec) Cuts {
	switch indivisible := spec.Traits().Indivisible; {
	case indivisible == job.Document:
		return nowhere
	case spec.Counting.Tokenizer.IsModel():
		return betweenTokens
	case indivisible == job.Paragraph:
		return betweenParagraphs
	case spec.Counting.Mapper != "":
		return afterLineFeeds // A cut inside a CRLF would give it an empty line.
	case indivisible == job.Line:
		return betweenLines
	}
	return Cuts{Separators: words.TokenizerOf(spec.Counting).Separators}
}

// cutsOf narrows the cuts of a file's format by its encoding and its compression.
func (id *Identifier) cutsOf(k Kind) Cuts {
	cuts := k.Format.Cuts
	if k.Name == job.TextInput {
		cuts = id.textCuts
	}
	// A piece of a compressed file may start at any byte of the text, and it cannot look back.
	if k.Charset.IsStateful() || k.Compression != "" && (k.Charset.Unit > 1 || cuts.looksBack()) {
		return nowhere
	}
	return cuts
}

// Division is how a file can be divided among tasks.
type Division int

// The divisions, from the worst to the best.
const (
	Never Division = iota
	// AsStream means that each task reads the file from its start, and drops what comes before its piece.
	AsStream
	// InBlocks means that a piece gets whole row groups, blocks or members, and is costly to open.
	InBlocks
	Anywhere
)

// Division says how a file of this kind can be divided, given what the planner has measured of it.
func (k Kind) Division(file job.File) Division {
	switch {
	case k.Archive == job.Zip || k.ReadsRanges:
		return InBlocks
	case k.Archive == job.Tar && (k.Compression == "" || file.TextSize > 0), k.SharesRecords():
		return AsStream
	case k.Archive == job.Tar || k.Cuts == nowhere:
		return Never
	case k.Compression == "":
		return Anywhere
	case k.Compression == compressed.Bzip2 || file.Blocks > 0:
		return InBlocks
	case file.TextSize > 0:
		return AsStream
	}
	return Never
}
