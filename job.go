package wordmill

import (
	"io"
	"time"
)

// Job says what to count and where the result goes. Only the input and the
// output are required. With all other fields left at zero, the result is that
// of Hadoop's WordCount.
//
// The struct tags declare the flags of submit.
type Job struct {
	// Inputs are files, folders, globs, or s3://bucket/prefix locations.
	Inputs []string `kong:"-"`
	// Reader, if set, is one more input, which is read to its end. It takes the place of
	// "-" in Inputs, and messages call it standard input. If the job fails or the context
	// ends during a Read, that Read is left to finish in the background.
	Reader io.Reader `kong:"-"`

	// Out is a new or empty folder, or an S3 prefix that holds nothing. It receives
	// the files part-r-00000 and so on, and then _SUCCESS.
	Out string `kong:"-"`
	// Writer receives the bytes of all parts, in order, if there is no Out. The call
	// waits for each Write, even after the context has ended.
	Writer io.Writer `kong:"-"`

	// Include keeps only the files below a folder that match one of these globs.
	Include []string `group:"Input" placeholder:"GLOB" sep:"none" help:"Inside a folder, read only the files that match this pattern. May be repeated."`
	// Exclude skips the files and folders below a folder that match one of these globs.
	Exclude []string `group:"Input" placeholder:"GLOB" sep:"none" help:"Inside a folder, skip the files and folders that match this pattern. May be repeated."`
	// Hidden also reads the names that are skipped below a folder, such as .git and _SUCCESS.
	Hidden bool `group:"Input" help:"Also read the names that are skipped inside a folder: those that start with a dot, and bookkeeping files such as _SUCCESS."`
	// InputFormat says what the files hold. By default, each file's name decides.
	InputFormat InputFormat `group:"Input" placeholder:"FORMAT" help:"The format of all the files: ${input_format}. With lines, each line is a document. In unquoted-tsv, quotes are plain text. Counts are earlier results (default: auto, which decides from each file's name and from --field)."`
	// Fields names what to count in each record of JSON, Parquet, CSV or WET. Use dots for a
	// nested field, as in "messages.content"; a path goes through lists. All are one document.
	Fields []string `name:"field" group:"Input" placeholder:"NAME" sep:"none" help:"Count only this field of each JSON, Parquet or WET record, or this column of a CSV or TSV file. Use dots for nested fields, also inside lists, as in messages.content. May be repeated."`
	// Records names a list inside each JSON object, as in "messages", whose items are the records.
	Records string `group:"Input" placeholder:"NAME" help:"Take each item of this list inside a JSON object as a record, as in {\"messages\":[...]}. Use dots for a nested list. --field and --by then name the fields of an item."`
	// AllowMissingField skips the records of a file that has none of the Fields. By default such a file fails the job.
	AllowMissingField bool `group:"Input" help:"Skip the records of a file that has none of the fields, instead of failing. Also skip text that stands where a field's path expects an object."`
	// SkipBadRecords skips malformed JSON and CSV records. By default they fail the job.
	SkipBadRecords bool `group:"Input" help:"Skip malformed JSON and CSV records instead of failing. Their words are not counted, and the summary says how many records were skipped."`
	// Where keeps only the records that meet all of these conditions, such as "lang=en" and "score>=3".
	Where []string `group:"Input" placeholder:"CONDITION" sep:"none" help:"Count only the records for which this holds, such as lang=en or 'score>=3'. The operators are = and !=, and for numbers <, <=, > and >=. May be repeated, and then all must hold."`
	// Encoding is that of the files with no byte order mark, such as "gbk". The default is UTF-8.
	Encoding string `group:"Input" placeholder:"LABEL" help:"The encoding of every file that has no byte order mark, such as gbk, shift_jis or windows-1252 (default: utf-8)."`
	// OnInvalid says what to do with bytes that are not text. By default they fail the job.
	OnInvalid OnInvalid `group:"Input" placeholder:"ACTION" help:"What to do with bytes that are invalid in a file's encoding: fail the job, or replace them with U+FFFD as Hadoop does, which can merge different words (default: fail)."`

	// Tokenizer says how a line is cut into words. The default is Whitespace.
	// Set only one of Tokenizer, Regex and Mapper.
	Tokenizer Tokenizer `group:"Counting" placeholder:"NAME" help:"How a text is cut into words: ${tokenizer}. With none, each line, or each --span, is counted whole. The last three count a language model's tokens, and tokenizer.json is the path of its file (default: whitespace)."`
	// Dictionary names files with more words for the Chinese tokenizer.
	Dictionary []string `group:"Counting" sep:"none" placeholder:"FILE" help:"Add the words in this file to the dictionary of --tokenizer chinese. The file has one word on each line, in jieba's format. You can repeat this flag."`
	// Regex counts the matches on each line, or those of its first group.
	Regex string `group:"Counting" placeholder:"RE" help:"Count the matches of this regular expression on each line, or in each --span. If it has a group, count what the first group matches."`
	// Mapper is a program that reads lines and prints "key TAB count", as in Hadoop
	// Streaming. It is a path, or a command with arguments that no shell reads. On a
	// cluster, it is a name in the workers' --mapper-dir.
	Mapper string `group:"Counting" placeholder:"COMMAND" help:"Run this program as the mapper, as Hadoop Streaming does: it reads lines and prints key TAB count. COMMAND is a path, or a program and its arguments, such as 'python3 mapper.py'. With --nats, it is the name of a program in the workers' --mapper-dir."`
	// MapperTimeout is how long the mapper may neither read nor write. The default is a minute.
	MapperTimeout time.Duration `group:"Counting" placeholder:"DURATION" help:"Fail the job if the mapper neither reads nor writes for this long (default: 1m)."`
	// Lowercase counts words in lower case.
	Lowercase bool `group:"Counting" help:"Count words in lower case."`
	// Stopwords names files with words to leave out.
	Stopwords []string `group:"Counting" sep:"none" placeholder:"FILE" help:"Leave out the words in this file, and every n-gram that contains one. Put each word on its own line, or separate them with commas. You can repeat this flag."`
	// MinLength leaves out the words with fewer characters than this, as if they were stop words.
	MinLength int `group:"Counting" placeholder:"N" help:"Leave out the words that have fewer than N characters, as if they were stop words."`
	// NGram counts every sequence of this many words, up to 32. The default is 1.
	NGram int `kong:"-" name:"ngram"`
	// ShortestNGram, if set, also counts the shorter sequences, down to this many words.
	ShortestNGram int `kong:"-" name:"ngram"`
	// Phrases names files with a phrase on each line. Only those phrases are counted.
	Phrases []string `group:"Counting" sep:"none" placeholder:"FILE" help:"Count only the phrases in this file, which has one on each line. They may be of any length, and one that never occurs gets a count of 0. You can repeat this flag."`
	// Span is what an n-gram, a phrase or a match may not cross, and what NoTokenizer takes as
	// one word. The default is DocumentSpan for records, and LineSpan for plain text and for Regex.
	Span Span `group:"Counting" placeholder:"SPAN" help:"What an n-gram, a phrase or a match may not cross: a ${span}. Inside a span, a line end reads as one space (default: document for records, and line for plain text and for --regex)."`

	// CountDocuments counts in how many documents each word occurs, and not how often.
	CountDocuments bool `kong:"-"`
	// By names a field of the records, and counts the words separately for each of its values.
	// To sum earlier results that have groups, set it to "group".
	By string `group:"Counting" placeholder:"FIELD" help:"Count separately for each value of this field of the records, and write group TAB word TAB count. --top and --sort count then rank each group by itself."`
	// ByFile counts the words separately for each file.
	ByFile bool `group:"Counting" help:"Count separately for each file, as --by does for each value of a field."`

	// Stats writes the statistics of each group's documents, in place of the words. See [Statistics].
	Stats bool `group:"Auditing" help:"In place of the words, write one row for each group, or one in all, with its documents, bytes and words, and the percentiles of the documents' lengths."`
	// Overlap names a benchmark, and writes how much of each of its items the input holds. See [Overlaps].
	// The defaults are then the Unicode tokenizer, lower case and an NGram of 13.
	Overlap string `group:"Auditing" placeholder:"FILE" help:"In place of the words, write one row for each item of this benchmark, which says how much of it the input holds. The defaults are then --tokenizer unicode, lower case and --ngram 13."`
	// OverlapFields names the text of each of the benchmark's records. Without it, each line is an item.
	OverlapFields []string `name:"overlap-field" group:"Auditing" placeholder:"NAME" sep:"none" help:"The field of the benchmark's records that holds an item. Each value of a list is an item of its own. If the flag is repeated, the fields of a record are joined. Without it, each line is an item."`
	// OverlapLines makes each line an item even if the benchmark looks like a table or like JSON.
	OverlapLines bool `group:"Auditing" help:"Take each line of the benchmark as an item, even if the file looks like a table or like JSON."`
	// KeepCase makes letter case matter in a search for overlap.
	KeepCase bool `group:"Auditing" help:"With --overlap, do not put the words in lower case."`
	// ID is the field that names a record in the result of Overlap. By default its file does.
	ID string `name:"id" group:"Auditing" placeholder:"FIELD" help:"With --overlap, name each document by this field (default: by its file)."`

	// Sort is the order of the result. The default is ByWord, or ByCount with Top.
	Sort Order `group:"Output" placeholder:"word|count" help:"Order of the lines. With count, the result is one file with the most frequent word first, and equal counts are in byte order (default: word)."`
	// Top, unless zero, keeps only this many of the most frequent words, or that many in each group.
	Top int64 `group:"Output" placeholder:"K" help:"Write only the K most frequent words, sorted by count. If OUT is - and standard output is a terminal, they are shown as a table."`
	// MinCount leaves out the words that occur fewer times than this.
	MinCount int64 `group:"Output" placeholder:"N" help:"Leave out the words that occur fewer than N times in the whole input."`
	// Format is that of the result's parts. The default is TSV.
	Format Format `group:"Output" placeholder:"FORMAT" help:"Format of the output files: ${format}. Each has the fields word and count (default: tsv, which is word TAB count)."`
	// Compress compresses the parts. By default, text is not compressed and Parquet uses Snappy.
	Compress Compression `group:"Output" placeholder:"CODEC" help:"How the output files, or the pages inside Parquet files, are compressed: ${compress}. Only Parquet takes snappy (default: none, but snappy for Parquet)."`
	// Report, if set, names a local file that receives a page of HTML with a word cloud, the most frequent
	// words and charts. It replaces an earlier report, but any other file only with Overwrite.
	Report string `group:"Output" placeholder:"FILE" help:"Also write one HTML page with a word cloud, a table of the most frequent words, and charts of the vocabulary."`
	// ExpectNone writes the result as usual, but gives [ErrUnexpectedWords] if it has any count above 0, or any overlap.
	ExpectNone bool `group:"Output" help:"Write the result as usual, but exit with status 3 if it has any count above 0, or any overlap. With --detach, it is jobctl wait that exits with status 3."`

	// Name helps people to find the job in jobctl and on the dashboard.
	Name string `group:"Job" placeholder:"NAME" help:"A name that helps people to find the job in jobctl and on the dashboard."`
	// Overwrite replaces an earlier result in Out. Other files there are never deleted.
	Overwrite bool `group:"Job" help:"Replace an earlier result in OUT. The old result stays until the new one is ready, and other files there are never deleted. Also lets --report replace a file that is not a report."`
	// Key makes a job on a cluster safe to submit again. A later job with the same
	// key, settings and input attaches to the first one, or takes its result.
	Key string `group:"Job" placeholder:"KEY" help:"Make the command safe to run again. If a job with this key has the same settings and input, wait for that job or take its result, and start no new one. Needs --nats."`
	// Timeout fails the job after this long, even if the calling process is gone by then.
	Timeout time.Duration `group:"Job" placeholder:"DURATION" help:"Fail the job after this long, such as 30m, even if submit has exited by then."`
	// Reducers is the number of reduce tasks, up to 1024, or AutoReducers. Each writes one
	// part, unless the result is sorted by count. The default is 1, or AutoReducers for such a result.
	Reducers int `group:"Job" type:"reducers" placeholder:"N|auto" help:"Number of reduce tasks, up to 1024. Each writes one output file, unless the result is sorted by count. With auto, the number follows from the size of the input (default: 1, or auto with --sort count or --top)."`
	// SplitSize is the bytes of input for each map task. By default it follows from the input's size.
	SplitSize int64 `group:"Job" type:"size" placeholder:"SIZE" help:"How much input each map task reads, such as 64MiB (default: chosen from the estimated work and the number of workers)."`

	// Cluster is where the job runs. With the zero value, it runs in this process.
	Cluster Cluster `kong:"-"`
	// Concurrency is how many tasks run at once in this process. The default is
	// one for each CPU, if Memory is enough for that many.
	Concurrency int `kong:"-"`
	// Memory is the bytes that a job may use in this process; with less, it uses the disk
	// more. The default is 80% of the container's limit, or 2 GiB if there is none. Jobs
	// do not share it, so set it when several run at once.
	Memory int64 `kong:"-"`
	// SpillDir is the folder for temporary files. The default is [os.TempDir].
	SpillDir string `kong:"-"`

	// Callbacks tell the caller how the job is going.
	Callbacks `kong:"-"`
}

// AutoReducers is the value of [Job.Reducers] that chooses the number from the size of the input.
const AutoReducers = -1
