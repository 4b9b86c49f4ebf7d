package job

import "cmp"

// Traits are what follows from a job's settings taken together. No other code works
// that out. The combinations that are refused outright are in package settings.
type Traits struct {
	// HasSpans says that the counts depend on the span. No single word holds a line end, so those of words do not.
	HasSpans bool
	// TextSpan is the span in plain text, and RecordSpan is that in records.
	TextSpan, RecordSpan Span
	// Indivisible is the most of a plain text that one task must see whole. It is empty if that is one word.
	Indivisible Span
	// NeedsDocuments says that the counts depend on where documents begin and end, and Verbatim that they would change if a text got a line end.
	NeedsDocuments, Verbatim bool
	// These say that a first pass over the input would be of use, and would leave the result exact.
	// It can find the n-grams that are too rare for the result, or else the whole texts that occur only once.
	CanPruneRare, CanPruneSingles bool
	// CanStream says that a pipe may be counted as it arrives, with its lines going to whichever task is free.
	CanStream bool
}

// Grouped reports whether the job counts each group of documents separately. Its runs then hold the keys of package group.
func (s Spec) Grouped() bool { return s.Reading.By != "" || s.Counting.ByFile }

// Traits works out the job's traits.
func (s Spec) Traits() Traits {
	c := s.Counting

	t := Traits{TextSpan: Line, RecordSpan: Line}
	switch {
	case c.Overlap != "", c.Tokenizer.IsModel() && c.NGram > 1:
		t.HasSpans, t.TextSpan, t.RecordSpan = true, Document, Document
	case c.Tokenizer.IsModel():
		t.TextSpan, t.RecordSpan = Document, Document
	case c.Regex != "":
		t.HasSpans = true
	case c.NGram > 1, c.Tokenizer == NoTokenizer:
		t.HasSpans, t.RecordSpan = true, Document
	case c.Phrases != "":
		// A phrase must be found even if a line is wrapped in the middle of it.
		t.HasSpans, t.TextSpan, t.RecordSpan = true, Paragraph, Document
	case c.Mapper != "", c.DictionaryHasSpaces:
		t.Indivisible = Line
	}
	if t.HasSpans {
		t.TextSpan, t.RecordSpan = cmp.Or(c.Span, t.TextSpan), cmp.Or(c.Span, t.RecordSpan)
		t.Indivisible = t.TextSpan
	}
	if c.CountDocuments || c.Stats || c.TokensSpanWords {
		t.Indivisible = Document
	}
	t.Verbatim = c.Stats || c.Tokenizer.IsModel()
	t.NeedsDocuments = c.CountDocuments || s.Grouped() || t.RecordSpan != Line || t.Verbatim

	// Only n-grams and whole texts are so seldom repeated that a second pass pays. They also rule out a mapper,
	// which might print something else the second time, and earlier results. A sketch has one floor, so it cannot serve groups.
	if !s.Grouped() && c.Audit() == "" {
		t.CanPruneRare = c.NGram > 1 && (s.Writing.Top > 0 || s.Writing.MinCount > 1)
		countsAll := c.StopWords == "" && c.MinLength == 0 && c.Phrases == ""
		t.CanPruneSingles = c.Tokenizer == NoTokenizer && c.NGram <= 1 && s.Writing.MinCount > 1 && countsAll && s.Reading.InputFormat != CountsInput
	}

	// A job that prunes n-grams reads its input twice, and a mapper may be so slow that its tasks need much less than a
	// block each. A ranking is one part however many reducers make it, but other results need their number in advance.
	knowsParts := s.Reducers > 0 || s.Writing.Ranked
	t.CanStream = s.Embedded && knowsParts && !t.NeedsDocuments && !t.CanPruneRare && c.Mapper == "" && s.Reading.InputFormat != CountsInput
	return t
}

// CanPrune reports whether the job can prune in either way.
func (t Traits) CanPrune() bool { return t.CanPruneRare || t.CanPruneSingles }
