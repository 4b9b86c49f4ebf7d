package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/wordmill/wordmill"
	"github.com/wordmill/wordmill/internal/counting/words"
)

// countingFlags say what counts as a word.
type countingFlags struct {
	Tokenizer     *wordmill.Tokenizer `enum:"whitespace,space,java-split,unicode,chinese,none" placeholder:"NAME" help:"How a line is cut into words: whitespace, space, java-split, unicode or chinese. With none, each line, or each --span, is counted whole (default: whitespace)."`
	Dictionary    []string            `sep:"none" placeholder:"FILE" help:"Add the words in this file to the dictionary of --tokenizer chinese. The file has one word on each line, in jieba's format. You can repeat this flag."`
	Regex         string              `placeholder:"RE" help:"Count the matches of this regular expression on each line, or in each --span. If it has a group, count what the first group matches."`
	Lowercase     bool                `help:"Count words in lower case."`
	Stopwords     []string            `sep:"none" placeholder:"FILE" help:"Leave out the words in this file, and every n-gram that contains one. Put each word on its own line, or separate them with commas. You can repeat this flag."`
	MinLength     int                 `placeholder:"N" help:"Leave out the words that have fewer than N characters, as if they were stop words."`
	NGram         nGramLengths        `name:"ngram" placeholder:"N|A-B" help:"Count sequences of N words, or of every length from A to B. A length is from 1 to 32 (default: 1)."`
	Phrases       []string            `sep:"none" placeholder:"FILE" help:"Count only the phrases in this file, which has one on each line. They may be of any length, and one that never occurs gets a count of 0. You can repeat this flag."`
	Span          *wordmill.Span      `enum:"line,paragraph,document" placeholder:"line|paragraph|document" help:"What an n-gram, a phrase or a match may not cross. Inside a span, a line end reads as one space (default: document for records, and line for plain text and for --regex)."`
	Count         string              `enum:"occurrences,documents" default:"occurrences" placeholder:"occurrences|documents" help:"Count how often each word occurs, or in how many documents. A document is a record, or else a file (default: occurrences)."`
	By            string              `placeholder:"FIELD" help:"Count separately for each value of this field of the records, and write group TAB word TAB count. --top and --sort count then rank each group by itself."`
	ByFile        bool                `help:"Count separately for each file, as --by does for each value of a field."`
	Mapper        string              `placeholder:"COMMAND" help:"Run this program as the mapper, as Hadoop Streaming does: it reads lines and prints key TAB count. COMMAND is a path, or a program and its arguments, such as 'python3 mapper.py'. With --nats, it is the name of a program in the workers' --mapper-dir."`
	MapperTimeout time.Duration       `placeholder:"DURATION" help:"Fail the job if the mapper neither reads nor writes for this long (default: 1m)."`
}

func (f countingFlags) apply(j *wordmill.Job) {
	j.Tokenizer, j.Dictionary, j.Regex, j.Mapper, j.MapperTimeout = orZero(f.Tokenizer), f.Dictionary, f.Regex, f.Mapper, f.MapperTimeout
	j.Lowercase, j.Stopwords, j.MinLength, j.Phrases = f.Lowercase, f.Stopwords, f.MinLength, f.Phrases
	j.ShortestNGram, j.NGram, j.Span = f.NGram.shortest, f.NGram.longest, orZero(f.Span)
	j.CountDocuments, j.By, j.ByFile = f.Count == "documents", f.By, f.ByFile
}

// nGramLengths is the value of --ngram: one number, or a range.
type nGramLengths struct{ shortest, longest int }

func (l *nGramLengths) UnmarshalText(text []byte) error {
	from, to, isRange := strings.Cut(string(text), "-")
	if !isRange {
		to = from
	}
	// What is not a number gives a value that is out of range.
	l.shortest, _ = strconv.Atoi(from)
	l.longest, _ = strconv.Atoi(to)
	if l.shortest < 1 || l.shortest > l.longest || l.longest > words.MaxNGram {
		return fmt.Errorf("%q is not a number from 1 to %d, or a range of them such as 1-3", text, words.MaxNGram)
	}
	return nil
}
