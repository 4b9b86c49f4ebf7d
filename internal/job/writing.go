package job

// PartFormat is how the words of a part and their counts are written. Package result has the table of them.
type PartFormat string

// The formats of a part.
const (
	TSVLines    PartFormat = ""
	JSONLines   PartFormat = "jsonl"
	ParquetRows PartFormat = "parquet"
)

// PartCodec is how a part is compressed.
type PartCodec string

// The ways to compress a part.
const (
	PlainParts  PartCodec = ""
	GzipParts   PartCodec = "gzip"
	ZstdParts   PartCodec = "zstd"
	SnappyParts PartCodec = "snappy"
)

// Writing says how the totals become output files. The zero value is Hadoop's way.
type Writing struct {
	// MinCount leaves out the words whose totals are lower.
	MinCount uint64 `json:"min_count,omitempty"`
	// Ranked asks for one part, by falling count and then in byte order.
	Ranked bool `json:"ranked,omitempty" flag:"sort"`
	// Top, unless zero, ends a ranking after so many words.
	Top      uint64     `json:"top,omitempty"`
	Format   PartFormat `json:"format,omitempty"`
	Compress PartCodec  `json:"compress,omitempty"`
	// ExpectNone changes no file. It makes a word in the result an error for all who wait for the job.
	ExpectNone bool `json:"expect_none,omitempty"`
}

// Parts says how many parts the output has.
func (s Spec) Parts() int {
	if s.Writing.Ranked {
		return 1
	}
	return s.Reducers
}
