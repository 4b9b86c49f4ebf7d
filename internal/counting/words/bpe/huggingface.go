package bpe

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"
)

// tokenizerFile is the part of a tokenizer.json that decides the tokens. Its truncation and padding belong to training, and not to the text.
type tokenizerFile struct {
	Added []struct {
		AddedToken
		SingleWord bool `json:"single_word"`
	} `json:"added_tokens"`
	Normalizer   *step `json:"normalizer"`
	PreTokenizer *step `json:"pre_tokenizer"`
	Model        struct {
		Type         string          `json:"type"`
		Vocab        json.RawMessage `json:"vocab"`
		Merges       json.RawMessage `json:"merges"`
		Dropout      float64         `json:"dropout"`
		Unknown      string          `json:"unk_token"`
		WordPrefix   string          `json:"continuing_subword_prefix"`
		WordSuffix   string          `json:"end_of_word_suffix"`
		ByteFallback bool            `json:"byte_fallback"`
		IgnoreMerges bool            `json:"ignore_merges"`
	} `json:"model"`
}

// step is a normalizer or a pre-tokenizer of any type.
type step struct {
	Type          string `json:"type"`
	Normalizers   []step `json:"normalizers"`
	PreTokenizers []step `json:"pretokenizers"`

	Pattern     struct{ String, Regex string } `json:"pattern"`
	Content     string                         `json:"content"`
	Prepend     string                         `json:"prepend"`
	Replacement string                         `json:"replacement"`
	Behavior    string                         `json:"behavior"`
	Invert      bool                           `json:"invert"`

	IndividualDigits bool   `json:"individual_digits"`
	PrependScheme    Prefix `json:"prepend_scheme"`
	// These are true if they are left out.
	AddPrefixSpace *bool `json:"add_prefix_space"`
	UseRegex       *bool `json:"use_regex"`
	Split          *bool `json:"split"`
}

func isOn(setting *bool) bool { return setting == nil || *setting }

// flatten lists the steps of a sequence, which may be nil.
func (s *step) flatten() (steps []step) {
	switch {
	case s == nil:
	case s.Type != "Sequence":
		return []step{*s}
	default:
		for _, inner := range slices.Concat(s.Normalizers, s.PreTokenizers) {
			steps = append(steps, inner.flatten()...)
		}
	}
	return steps
}

func unsupported(what string, args ...any) error {
	return fmt.Errorf("it has "+what+", which Wordmill cannot follow exactly", args...)
}

// ParseTokenizerFile reads a tokenizer.json of Hugging Face. It refuses whatever it could only approximate.
func ParseTokenizerFile(content []byte) (*Vocabulary, error) {
	var f tokenizerFile
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), &f); err != nil {
		return nil, fmt.Errorf("it is not a whole tokenizer.json: %w", err)
	}
	v := new(Vocabulary)
	if err := cmp.Or(f.checkModel(), v.setNormalizer(f.Normalizer.flatten()), v.setPreTokenizer(f.PreTokenizer.flatten())); err != nil {
		return nil, err
	}
	for _, token := range f.Added {
		if token.SingleWord {
			return nil, unsupported("the added token %.60q with single_word", token.Content)
		} else if token.Content != "" {
			v.Added = append(v.Added, token.AddedToken)
		}
	}
	if v.IgnoreMerges = f.Model.IgnoreMerges; (v.IgnoreMerges || v.NFC) && !v.ByteLevel {
		return nil, unsupported("ignore_merges or the normalizer NFC in a model that is not ByteLevel")
	}
	ids, err := v.setTokens(f.Model.Vocab)
	if err != nil {
		return nil, err
	}
	return v, cmp.Or(f.checkUnknown(v, ids), v.setMerges(f.Model.Merges, ids))
}

func (f *tokenizerFile) checkModel() error {
	switch m := f.Model; {
	case m.Vocab == nil:
		return errors.New("it holds no model: give the file that is named tokenizer.json")
	case m.Type != "BPE" && (m.Type != "" || m.Merges == nil): // Old files do not name their type.
		return unsupported("the model %s", cmp.Or(m.Type, "WordPiece or Unigram"))
	case m.Dropout != 0:
		return unsupported("a dropout")
	case m.WordPrefix != "":
		return unsupported("a continuing_subword_prefix")
	case m.WordSuffix != "":
		return unsupported("an end_of_word_suffix")
	}
	return nil
}

func (p *Pipeline) setNormalizer(steps []step) error {
	for _, s := range steps {
		switch {
		case s.Type == "NFC":
			p.NFC = true
		case s.Type == "Prepend" && s.Prepend == metaspace && !p.Prepend:
			p.Prepend = true
		case s.Type == "Replace" && s.Pattern.String == " " && s.Content == metaspace:
			p.ReplacesSpaces = true
		default:
			return unsupported("the normalizer %s", strings.TrimSpace(s.Type+" "+s.Pattern.Regex))
		}
	}
	if p.Prepend && !p.ReplacesSpaces {
		return unsupported("the normalizer Prepend without Replace")
	}
	return nil
}

func (p *Pipeline) setPreTokenizer(steps []step) error {
	hasMetaspace := false
	for _, s := range steps {
		switch alone := len(steps) == 1; {
		case p.ByteLevel:
			return unsupported("the pre-tokenizer %s after ByteLevel", s.Type)
		case s.Type == "ByteLevel" && (alone || !isOn(s.AddPrefixSpace)):
			if p.ByteLevel = true; isOn(s.AddPrefixSpace) {
				p.Prefix = prefixAlways
			}
			if isOn(s.UseRegex) {
				p.Patterns = append(p.Patterns, "gpt2")
			}
		case s.Type == "Metaspace" && s.Replacement == metaspace && alone:
			if hasMetaspace = true; isOn(s.AddPrefixSpace) && s.PrependScheme != "never" {
				p.Prefix = cmp.Or(s.PrependScheme, prefixAlways)
			}
			if isOn(s.Split) {
				p.Patterns = append(p.Patterns, "metaspace")
			}
		case s.Type == "Digits" && s.IndividualDigits:
			p.Patterns = append(p.Patterns, "numeral")
		case s.Type == "Split" && s.Pattern.String == " " && p.ReplacesSpaces && !s.Invert:
			// No space is left to split at.
		case s.Type == "Split":
			name, err := patternOf(s)
			if err != nil {
				return err
			}
			p.Patterns = append(p.Patterns, name)
		default:
			return unsupported("the pre-tokenizer %s with these settings", s.Type)
		}
	}

	// The cuts are known to be safe only for a whole pattern that comes last.
	isWhole := func(name string) bool { return patterns[name].isWhole }
	switch first := slices.IndexFunc(p.Patterns, isWhole); {
	case p.ByteLevel == (p.ReplacesSpaces || hasMetaspace):
		return unsupported("no one way to spell a space, either ByteLevel or %s", metaspace)
	case p.ByteLevel && (first < 0 || first < len(p.Patterns)-1), !p.ByteLevel && first >= 0,
		slices.Contains(p.Patterns, "deepseek") && p.Patterns[0] != "digits": // By itself it would join digits with what follows.
		return unsupported("this sequence of pre-tokenizers")
	case p.Prefix != noPrefix && p.Prefix != prefixAlways && p.Prefix != prefixFirst:
		return unsupported("the prepend_scheme %.40q", p.Prefix)
	}
	return nil
}

func patternOf(split step) (string, error) {
	for name, known := range patterns {
		if known.source == "" || known.source != strings.NewReplacer("\r", `\r`, "\n", `\n`).Replace(split.Pattern.Regex) {
			continue
		}
		// A whole pattern leaves nothing between its matches that could be removed.
		if split.Behavior == "Isolated" || split.Behavior == "Removed" && split.Invert && known.isWhole && name != "deepseek" {
			return name, nil
		}
		return "", unsupported("a Split with the behavior %s", split.Behavior)
	}
	return "", unsupported("the pattern %.300q", cmp.Or(split.Pattern.Regex, split.Pattern.String))
}

// setTokens numbers the tokens in the order of their IDs, without any gaps, and returns their numbers.
func (v *Vocabulary) setTokens(vocab json.RawMessage) (ids map[string]uint32, _ error) {
	ids = make(map[string]uint32, min(bytes.Count(vocab, []byte(`":`)), maxTokens))
	if err := json.Unmarshal(vocab, &ids); err != nil {
		return nil, fmt.Errorf("its vocab cannot be read: %w", err)
	}
	if len(ids)+len(v.Added) > maxTokens {
		return nil, unsupported("more than %d tokens", maxTokens)
	}
	type entry struct {
		token string
		id    uint32
	}
	entries := make([]entry, 0, len(ids))
	for token, id := range ids {
		entries = append(entries, entry{token, id})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	v.Tokens = make([][]byte, 0, len(entries))
	for number, e := range entries {
		if number > 0 && entries[number-1].id == e.id {
			return nil, unsupported("two tokens with the ID %d", e.id)
		}
		if v.Tokens = append(v.Tokens, []byte(e.token)); e.id != uint32(number) {
			ids[e.token] = uint32(number)
		}
	}
	return ids, nil
}

// checkUnknown refuses a vocabulary that would give its unk_token for some text. One that has none drops the bytes that it lacks.
func (f *tokenizerFile) checkUnknown(v *Vocabulary, ids map[string]uint32) error {
	has := func(token string) bool { _, found := ids[token]; return found }
	if !v.ByteLevel && (!f.Model.ByteFallback || !has(metaspace)) {
		return unsupported("no byte_fallback")
	}
	for b := range byte(0xF5) {
		switch {
		case b == 0xC0 || b == 0xC1: // UTF-8 has no such bytes.
		case v.ByteLevel && (has(string(byteLevelRunes[b])) || f.Model.Unknown == "" && !f.Model.ByteFallback):
		case !v.ByteLevel && (has(fallbackToken(b)) || b < 0x80 && has(string(rune(b)))):
		default:
			return unsupported("no token for the byte 0x%02X", b)
		}
	}
	return nil
}

// setMerges takes pairs, or the older strings with a space between the two tokens.
func (v *Vocabulary) setMerges(merges json.RawMessage, ids map[string]uint32) error {
	var pairs [][2]string
	var joined []string
	into := any(&joined)
	if bytes.HasPrefix(bytes.TrimLeft(bytes.TrimPrefix(merges, []byte("[")), " \t\r\n"), []byte("[")) {
		into = &pairs
	}
	if err := json.Unmarshal(merges, into); err != nil {
		return fmt.Errorf("its merges cannot be read: %w", err)
	}
	pairs = slices.Grow(pairs, len(joined))
	for _, line := range joined {
		if left, right, _ := strings.Cut(line, " "); left != "#version:" {
			pairs = append(pairs, [2]string{left, right})
		}
	}
	if len(pairs) > maxMerges {
		return unsupported("more than %d merges", maxMerges)
	}
	v.Merges = make([]Merge, 0, len(pairs))
	for _, pair := range pairs {
		left, hasLeft := ids[pair[0]]
		right, hasRight := ids[pair[1]]
		merged, hasMerged := ids[pair[0]+pair[1]]
		switch {
		case !hasLeft || !hasRight || !hasMerged || pair[0] == "" || pair[1] == "":
			return fmt.Errorf("it merges %.60q and %.60q, but its vocab lacks one of these or their result", pair[0], pair[1])
		case !v.ByteLevel && (isFallbackToken(pair[0]) || isFallbackToken(pair[1])):
			return unsupported("a merge of the bytes that stand for an unknown character")
		}
		v.Merges = append(v.Merges, Merge{left, right, merged})
	}
	return nil
}
