package main

import (
	"github.com/wordmill/wordmill/internal/cli"
	"github.com/wordmill/wordmill/internal/client"
	"github.com/wordmill/wordmill/internal/job"
)

const uncompressed = "none"

// outputFlags say which totals are written, and how.
type outputFlags struct {
	Sort     *string `enum:"word,count" placeholder:"word|count" help:"Order of the lines. count gives one file by falling count, with ties in byte order (default: word)."`
	Top      *int64  `placeholder:"K" help:"Write only the first K lines of --sort count. With an OUT of - on a terminal, they are shown as a table."`
	MinCount int64   `placeholder:"N" help:"Leave out the words that occur fewer than N times in all."`
	Format   string  `enum:"tsv,jsonl" default:"tsv" placeholder:"tsv|jsonl" help:"Lines of word TAB count, or of {\"word\":…,\"count\":…} (default: tsv)."`
	Compress string  `enum:"none,gzip,zstd" default:"none" placeholder:"gzip|zstd" help:"Compress the parts (default: none)."`
}

func (f outputFlags) apply(r *client.Request) error {
	byCount := f.Sort != nil && *f.Sort == "count"
	w := job.Writing{MinCount: uint64(f.MinCount), Ranked: byCount}
	switch {
	case f.MinCount < 0:
		return cli.Usagef("--min-count cannot be negative")
	case f.Top == nil:
	case *f.Top < 1:
		return cli.Usagef("--top must be at least 1; --sort count ranks every word")
	case f.Sort != nil && !byCount:
		return cli.Usagef("--top goes by count, so it cannot have --sort word")
	default:
		w.Ranked, w.Top = true, uint64(*f.Top)
	}
	if f.Format != "tsv" {
		w.Format = job.LineFormat(f.Format)
	}
	if f.Compress != uncompressed {
		w.Compress = job.PartCodec(f.Compress)
	}
	r.Writing = w
	return nil
}
