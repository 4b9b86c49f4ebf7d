// Package bpe finds the tokens of language models that use byte-pair encoding, exactly as tiktoken and Hugging Face's tokenizers do.
//
// A Vocabulary is a tokenizer in the form in which it travels with a job, and a Model is one that is ready for use.
// The Model's Cuts divide a text into pieces whose tokens do not depend on their neighbours, and an Encoder turns a piece into tokens.
package bpe

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
)

// Vocabulary is all that decides the tokens of a text.
type Vocabulary struct {
	Pipeline
	// Tokens are spelled as in a tokenizer.json. A token's index is its ID within this package.
	Tokens [][]byte
	// Merges is in order of rank.
	Merges []Merge
}

// Merge joins two neighbouring tokens.
type Merge struct{ Left, Right, Merged uint32 }

// Pipeline says what happens to a text before its tokens are merged.
type Pipeline struct {
	// Added tokens are found first. The other steps apply to each stretch of text between them.
	Added []AddedToken `json:"added,omitempty"`
	// These are the normalizer: Prepend puts a space before each stretch, and ReplacesSpaces makes a space the same as ▁.
	NFC            bool `json:"nfc,omitempty"`
	Prepend        bool `json:"prepend,omitempty"`
	ReplacesSpaces bool `json:"replaces_spaces,omitempty"`
	// Prefix says which stretches then get a space, unless they start with one.
	Prefix Prefix `json:"prefix,omitempty"`
	// Patterns name those that split a stretch into pre-tokens, one after another.
	Patterns []string `json:"patterns,omitempty"`
	// ByteLevel says that merging starts from bytes. Otherwise it starts from characters, with ▁ for a space.
	ByteLevel bool `json:"byte_level,omitempty"`
	// IgnoreMerges says that a pre-token which is in the vocabulary is one token, whatever the merges would make of it.
	IgnoreMerges bool `json:"ignore_merges,omitempty"`
}

// Prefix is a value of Hugging Face's prepend_scheme.
type Prefix string

const (
	noPrefix     Prefix = ""
	prefixAlways Prefix = "always"
	prefixFirst  Prefix = "first"
)

// AddedToken is a text that is always one token.
type AddedToken struct {
	Content string `json:"content"`
	// Normalized says that it is looked for after the normalizer. It swallows the white space before it if LStrip is set, and that after it if RStrip is.
	Normalized bool `json:"normalized,omitempty"`
	LStrip     bool `json:"lstrip,omitempty"`
	RStrip     bool `json:"rstrip,omitempty"`
}

// A stored Vocabulary is a line of JSON with its header, then each token after its length, and then
// the three IDs of each merge. All numbers are uvarints. Its digest identifies a job's tokenizer, so these bytes must not change.
const formatVersion = 1

type header struct {
	Version int `json:"version"`
	Tokens  int `json:"tokens"`
	Merges  int `json:"merges"`
	Pipeline
}

var errDamaged = errors.New("the stored vocabulary is damaged")

// Encode returns the bytes to store.
func (v *Vocabulary) Encode() []byte {
	stored, _ := json.Marshal(header{formatVersion, len(v.Tokens), len(v.Merges), v.Pipeline}) // Strings and numbers always encode.
	stored = append(stored, '\n')
	for _, token := range v.Tokens {
		stored = append(binary.AppendUvarint(stored, uint64(len(token))), token...)
	}
	for _, merge := range v.Merges {
		for _, id := range [...]uint32{merge.Left, merge.Right, merge.Merged} {
			stored = binary.AppendUvarint(stored, uint64(id))
		}
	}
	return stored
}

func readHeader(stored []byte) (h header, rest []byte, _ error) {
	line, rest, _ := bytes.Cut(stored, []byte("\n"))
	switch err := json.Unmarshal(line, &h); {
	case h.Version > formatVersion:
		return h, nil, fmt.Errorf("the vocabulary has format %d, and this release reads format %d", h.Version, formatVersion)
	case err != nil || h.Tokens < 0 || h.Merges < 0 || h.Tokens+h.Merges > len(rest):
		return h, nil, errDamaged
	}
	return h, rest, nil
}

// Decode reads what Encode wrote. The tokens point into stored.
func Decode(stored []byte) (*Vocabulary, error) {
	h, rest, err := readHeader(stored)
	if err != nil {
		return nil, err
	}
	numberBelow := func(limit int) uint32 {
		number, size := binary.Uvarint(rest)
		if size <= 0 || number >= uint64(min(limit, math.MaxInt32)) {
			err = errDamaged
			return 0
		}
		rest = rest[size:]
		return uint32(number)
	}
	v := &Vocabulary{Pipeline: h.Pipeline, Tokens: make([][]byte, h.Tokens), Merges: make([]Merge, h.Merges)}
	for i := range v.Tokens {
		length := int(numberBelow(len(rest)))
		if length > len(rest) {
			return nil, errDamaged
		}
		v.Tokens[i], rest = rest[:length], rest[length:]
	}
	for i := range v.Merges {
		v.Merges[i] = Merge{numberBelow(h.Tokens), numberBelow(h.Tokens), numberBelow(h.Tokens)}
	}
	return v, err
}

// Memory returns how many bytes the Model of a stored Vocabulary and one Encoder may hold.
func Memory(stored []byte) int64 {
	const perToken, perMerge = 96, 48
	h, _, _ := readHeader(stored)
	return int64(len(stored)+perToken*h.Tokens+perMerge*h.Merges) + encoderMemory
}
