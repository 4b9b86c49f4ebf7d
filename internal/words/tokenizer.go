package words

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
)

// NewScanner returns a Scanner that hands its words to sink. It panics if t is
// not one of the constants.
func (t Tokenizer) NewScanner(sink Sink) Scanner {
	switch t {
	case Whitespace:
		return &splitter{separators: whitespace, sink: sink}
	case Space:
		return &splitter{separators: spaceAndLineEnds, sink: sink}
	case JavaSplit:
		return newJavaSplitter(sink)
	}
	panic("words: unknown tokenizer " + string(t))
}

// Separators returns the bytes just after which a text may be cut, so that the
// two sides, scanned as separate texts, give the same words as the whole.
func (t Tokenizer) Separators() string {
	switch t {
	case Whitespace:
		return whitespace.bytes
	case Space:
		return spaceAndLineEnds.bytes
	case JavaSplit:
		return "\n"
	}
	panic("words: unknown tokenizer " + string(t))
}
