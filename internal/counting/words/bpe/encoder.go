package bpe

import (
	"bytes"
	"errors"

	"github.com/wordmill/wordmill/internal/counting/words/chars"
)

const (
	// maxRun is the size in bytes of the longest pre-token, and of the longest piece that may have to be copied.
	maxRun = 1 << 20
	// encoderMemory is for the merger, the tokens and the copies of such a run.
	encoderMemory = 24 * maxRun
	// batchSize is how many tokens are handed on together.
	batchSize = 1024
)

// ErrLongRun is for text that would take too much memory to encode.
var ErrLongRun = errors.New("the model finds no place to cut over 1 MiB of text")

// place is where a stretch of text starts.
type place int

const (
	atStart place = iota
	afterToken
	// afterCut is within a stretch, whose start is in an earlier piece.
	afterCut
)

// Encoder turns pieces into tokens. It is not safe for concurrent use.
type Encoder struct {
	*Model
	emit   func(ids []uint32) error
	ids    []uint32
	merger merger
	// These hold a stretch after the normalizer, and that with its prefix.
	changed, prefixed []byte
}

// NewEncoder returns an Encoder that hands the IDs of tokens to emit, a batch at a time. They are indexes of NameOffsets.
func (m *Model) NewEncoder(emit func(ids []uint32) error) *Encoder {
	return &Encoder{Model: m, emit: emit}
}

// Encode takes valid UTF-8 that starts and ends at the Model's Cuts, or at the ends of its text. isFirst says that it starts the text.
func (e *Encoder) Encode(piece []byte, isFirst bool) error {
	at := afterCut
	if isFirst {
		at = atStart
	}
	if len(piece) > maxRun && (!e.ByteLevel || e.Prefix != noPrefix || e.NFC && !chars.IsNFC(piece)) {
		return ErrLongRun
	}
	e.ids = e.ids[:0]
	if err := e.raw.split(e, piece, at, (*Encoder).encodeStretch); err != nil || len(e.ids) == 0 {
		return err
	}
	return e.emit(e.ids)
}

func (e *Encoder) flushIfFull() error {
	if len(e.ids) < batchSize {
		return nil
	}
	ids := e.ids
	e.ids = ids[:0]
	return e.emit(ids)
}

func (e *Encoder) encodeStretch(text []byte, at place) error {
	return e.normalized.split(e, e.normalize(&e.changed, text, at), at, (*Encoder).encodeNormalized)
}

// normalize returns the text itself, or else a copy in the memory of reused.
func (p *Pipeline) normalize(reused *[]byte, text []byte, at place) []byte {
	if p.ReplacesSpaces {
		text = withSpaces(text)
	}
	prepends, composes := p.Prepend && at != afterCut, p.NFC && !chars.IsNFC(text)
	if !prepends && !composes {
		return text
	}
	if *reused = (*reused)[:0]; prepends {
		*reused = append(*reused, ' ')
	}
	if composes {
		*reused = chars.AppendNFC9(*reused, text)
	} else {
		*reused = append(*reused, text...)
	}
	return *reused
}

// withSpaces puts a space for each ▁. The models do the reverse, but this way nearly all text stays as it is.
func withSpaces(text []byte) []byte {
	if !bytes.Contains(text, []byte(metaspace)) {
		return text
	}
	return bytes.ReplaceAll(text, []byte(metaspace), []byte(" "))
}

func (e *Encoder) encodeNormalized(text []byte, at place) error {
	if !e.ByteLevel && !e.ReplacesSpaces {
		text = withSpaces(text)
	}
	if text[0] != ' ' && (e.Prefix == prefixAlways && at != afterCut || e.Prefix == prefixFirst && at == atStart) {
		e.prefixed = append(append(e.prefixed[:0], ' '), text...)
		text = e.prefixed
	}
	return e.splitBy(e.patterns, text)
}

func (e *Encoder) splitBy(patterns []pattern, text []byte) error {
	if len(patterns) == 0 {
		return e.encodePreToken(text)
	}
	for len(text) > 0 {
		size := patterns[0].next(e.classes, text)
		if err := e.splitBy(patterns[1:], text[:size]); err != nil {
			return err
		}
		text = text[size:]
	}
	return nil
}

func (e *Encoder) encodePreToken(text []byte) error {
	if len(text) > maxRun {
		return ErrLongRun
	}
	if e.IgnoreMerges && e.mayBeUnmerged.Has(endingOf(text)) {
		if id, found := e.unmerged[string(text)]; found {
			e.ids = append(e.ids, id)
			return e.flushIfFull()
		}
	}
	start := len(e.ids)
	e.ids = e.alphabet.appendTokens(e.ids, text)
	e.ids = e.ids[:start+len(e.merger.merge(&e.merges, e.ids[start:]))]
	return e.flushIfFull()
}
