package wordmill

// InputFormat says what a file holds, once it is decompressed.
type InputFormat string

// The formats of input.
const (
	AutoInput        InputFormat = "auto"
	TextInput        InputFormat = "text"
	LinesInput       InputFormat = "lines" // text in which each line is a document
	JSONLInput       InputFormat = "jsonl"
	JSONInput        InputFormat = "json" // objects that may span lines, and may be in an array
	CSVInput         InputFormat = "csv"
	TSVInput         InputFormat = "tsv"
	UnquotedTSVInput InputFormat = "unquoted-tsv" // TSV in which every quote is plain text
	WETInput         InputFormat = "wet"          // Common Crawl's text of web pages
	ParquetInput     InputFormat = "parquet"
	CountsInput      InputFormat = "counts" // earlier results, whose counts are added up
)

// OnInvalid says what to do with bytes that are not text.
type OnInvalid string

// The ways to treat invalid bytes.
const (
	FailOnInvalid  OnInvalid = "fail"
	ReplaceInvalid OnInvalid = "replace" // with U+FFFD, as Hadoop does
)

// Tokenizer is a way to cut a text into words. It may also be the path of a language model's tokenizer.json.
type Tokenizer string

// The tokenizers.
const (
	Whitespace  Tokenizer = "whitespace"  // as Java's StringTokenizer, which Hadoop's WordCount uses
	Space       Tokenizer = "space"       // at spaces only
	JavaSplit   Tokenizer = "java-split"  // as Java's split(" "), which also gives empty words
	Unicode     Tokenizer = "unicode"     // at Unicode's word boundaries, without punctuation
	Chinese     Tokenizer = "chinese"     // as Unicode, with a dictionary for Chinese
	NoTokenizer Tokenizer = "none"        // each Span is one word
	CL100K      Tokenizer = "cl100k_base" // the tokens of GPT-4, as tiktoken finds them
	O200K       Tokenizer = "o200k_base"  // the tokens of GPT-4o and later models
)

// Span is a stretch of text.
type Span string

// The spans. Inside one, a line end reads as a space.
const (
	LineSpan      Span = "line"
	ParagraphSpan Span = "paragraph" // up to a blank line
	DocumentSpan  Span = "document"  // a text file, or one value of a record
)

// Order is the order of a result's lines.
type Order string

// The orders.
const (
	ByWord  Order = "word"  // by the words' bytes, within each part
	ByCount Order = "count" // the most frequent first, in one part
)

// Format is how a word and its count are written.
type Format string

// The formats of a result.
const (
	TSV   Format = "tsv"   // word TAB count
	JSONL Format = "jsonl" // {"word":…,"count":…}
	// Parquet has a string column word and an unsigned column count. A Writer can take only one part of it.
	Parquet Format = "parquet"
)

// Compression is how the parts of a result are compressed.
type Compression string

// The kinds of compression.
const (
	Uncompressed Compression = "none"
	Gzip         Compression = "gzip"
	Zstd         Compression = "zstd"
	Snappy       Compression = "snappy" // only for Parquet
)
