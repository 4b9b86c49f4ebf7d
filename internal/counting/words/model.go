package words

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/words/bpe"
	"github.com/wordmill/wordmill/internal/job"
)

// modelTokenizer is the row of a language model. A tokenizer.json has no built-in vocabulary.
func modelTokenizer(name job.Tokenizer, meaning string, builtIn []byte) Tokenizer {
	return Tokenizer{Name: name, Meaning: meaning, Cost: 1, cutsPieces: true, builtIn: builtIn}
}

// vocabulary returns the stored bpe.Vocabulary of a job whose tokenizer is a model's.
func (s Settings) vocabulary() []byte {
	if s.Tokenizer == job.ModelFile {
		return s.Lists[s.Vocabulary]
	}
	return TokenizerOf(s.Counting).builtIn
}

func loadModel(s Settings) (*bpe.Model, error) {
	vocabulary, err := bpe.Decode(s.vocabulary())
	if err != nil {
		return nil, err
	}
	model, err := bpe.NewModel(vocabulary)
	if err == nil {
		model.Names = slices.Grow(model.Names, Padding)
	}
	return model, err
}

// readVocabulary reads a tokenizer.json, or the folder of a model that has one.
func readVocabulary(path string, memory int64) (*bpe.Vocabulary, error) {
	// Parsing takes about this many times the size of the file.
	const growth = 5
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return readVocabulary(filepath.Join(path, string(job.ModelFile)), memory)
	} else if err == nil && growth*info.Size() > memory {
		return nil, fmt.Errorf("%s takes more memory than the job has: raise --memory to %dMiB", path, (growth*info.Size()+processOverhead)>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	vocabulary, err := bpe.ParseTokenizerFile(content)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be used, because %w", path, err)
	}
	return vocabulary, nil
}

// tokenScanner takes each text as one piece from the middle of a document, and hands on the names of its tokens.
type tokenScanner struct{ *bpe.Encoder }

func newTokenScanner(model *bpe.Model, sink Sink) tokenScanner {
	var positions []Position
	return tokenScanner{model.NewEncoder(func(ids []uint32) error {
		for len(ids) > 0 {
			some := ids[:min(len(ids), batchSize)]
			ids, positions = ids[len(some):], positions[:0]
			for _, id := range some {
				positions = append(positions, Position{model.NameOffsets[id], model.NameOffsets[id+1]})
			}
			if err := sink(Batch{Text: model.Names, Positions: positions}); err != nil {
				return err
			}
		}
		return nil
	})}
}

func (s tokenScanner) Scan(block []byte, atEnd bool) (int, error) {
	if !atEnd {
		return 0, nil
	}
	return len(block), s.Encode(block, false)
}

// modelScanner divides a text at a model's cuts. It hands the short pieces to a sink, and encodes the others itself, in the order of the text.
type modelScanner struct {
	tokens tokenScanner
	short  Sink
	// midText is false until the first piece of a text has been handed on.
	midText bool
	cuts    [bpe.Step]uint16
	pieces  [bpe.Step + 1]Position
}

func (s *modelScanner) Scan(block []byte, atEnd bool) (consumed int, err error) {
	start := uint32(0)
	for from := 0; from == 0 || from+2 < len(block); from += bpe.Step {
		cuts := s.tokens.Cuts.Find(&s.cuts, block[from:])
		pieces := s.pieces[:len(cuts)]
		for i, cut := range cuts {
			end := uint32(from) + uint32(cut)
			pieces[i], start = Position{start, end}, end
		}
		if atEnd && from+bpe.Step+2 >= len(block) && len(block) > 0 {
			pieces, start = append(pieces, Position{start, uint32(len(block))}), uint32(len(block))
		}
		if err := s.handOn(Batch{Text: block, Positions: pieces}); err != nil {
			return 0, err
		}
	}
	s.midText = s.midText && !atEnd
	return int(start), nil
}

func (s *modelScanner) handOn(pieces Batch) error {
	if len(pieces.Positions) > 0 && !s.midText && s.tokens.MarksStart() {
		first := pieces.Positions[0]
		if err := s.tokens.Encode(pieces.Text[first.Start:first.End], true); err != nil {
			return err
		}
		s.midText, pieces.Positions = true, pieces.Positions[1:]
	}
	return dividePieces(pieces, s.short, s.tokens)
}

// Resume tells a Scanner of single words that its next text starts in the middle of a document.
func Resume(scanner Scanner) {
	if s, matters := scanner.(*modelScanner); matters {
		s.midText = true
	}
}
