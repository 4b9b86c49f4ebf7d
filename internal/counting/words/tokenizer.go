package words

import "fmt"

// Tokenizer names a rule for what a word is.
type Tokenizer string

const (
	// Whitespace is Java's StringTokenizer: words lie between spaces, tabs,
	// form feeds and line ends.
	Whitespace Tokenizer = "whitespace"
	// Space is commons-lang's StringUtils.split(line, " "): words lie between
	// spaces and line ends.
	Space Tokenizer = "space"
	// JavaSplit is Java's line.split(" "), which also yields empty words.
	JavaSplit Tokenizer = "java-split"
	// Unicode takes the words of UAX #29 that hold a letter or a digit, and gives each one spelling.
	Unicode Tokenizer = "unicode"
	// Chinese is Unicode, but joins characters into the words of a dictionary.
	Chinese Tokenizer = "chinese"
	// None takes each line, paragraph or document as one word, unless it is blank.
	None Tokenizer = "none"
)

// Known reports whether t is one of the constants.
func (t Tokenizer) Known() bool {
	return t == Whitespace || t == Space || t == JavaSplit || t == None || t.normalizes()
}

func (t Tokenizer) normalizes() bool { return t == Unicode || t == Chinese }

// splitsAt holds the separators of the tokenizers that do nothing but split the text.
var splitsAt = map[Tokenizer]*separators{Whitespace: whitespace, Space: spaceAndLineEnds}

// NewScanner returns a Scanner that hands its words to sink. It serves Hadoop's
// three tokenizers. The others need Rules, and here their Scan fails.
func (t Tokenizer) NewScanner(sink Sink) Scanner {
	switch t {
	case Whitespace, Space:
		return &splitter{separators: splitsAt[t], sink: sink}
	case JavaSplit:
		return newJavaSplitter(sink)
	default:
		return noScanner(t)
	}
}

type noScanner Tokenizer

func (t noScanner) Scan([]byte, bool) (int, error) {
	return 0, fmt.Errorf("the tokenizer %q cannot scan text", string(t))
}

// Separators returns the bytes just after which a text may be cut, so that the
// two sides, scanned as separate texts, give the same words as the whole.
func (t Tokenizer) Separators() string {
	switch t {
	case Whitespace, Unicode, Chinese:
		return whitespace.bytes
	case Space:
		return spaceAndLineEnds.bytes
	default:
		return "\n"
	}
}
