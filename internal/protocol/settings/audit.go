package settings

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/wordmill/wordmill/internal/job"
)

// use says whether a job has some flag.
type use struct {
	flag string
	used bool
}

// refuse names the first of some flags that a job has, although it cannot have them with another.
func refuse(with, because string, uses ...use) error {
	for _, u := range uses {
		if u.used {
			return fmt.Errorf("%s cannot be used with %s, because %s", u.flag, with, because)
		}
	}
	return nil
}

func leavingOutWords(c job.Counting) []use {
	return []use{{"--stopwords", c.StopWords != ""}, {"--min-length", c.MinLength > 0}, {"--phrases", c.Phrases != ""}}
}

func checkModel(c job.Counting) error {
	if (c.Tokenizer == job.ModelFile) != (c.Vocabulary != "") {
		return errors.New("--tokenizer lacks its file")
	}
	if !c.Tokenizer.IsModel() {
		return nil
	}
	return refuse("a model's --tokenizer", "that counts each whole text just as the model would get it",
		append(leavingOutWords(c), use{"--lowercase", c.Lowercase}, use{"--span", c.Span != ""})...)
}

// checkAudit checks the jobs whose rows are not words with their counts.
func checkAudit(s job.Spec) error {
	r, c, w := s.Reading, s.Counting, s.Writing
	if r.ID != "" && c.Overlap == "" {
		return errors.New("--id needs --overlap")
	}
	own := append(leavingOutWords(c), use{"--mapper", c.Mapper != ""}, use{"--count documents", c.CountDocuments}, use{"--tokenizer java-split", c.Tokenizer == job.JavaSplit})
	with := "--" + string(c.Audit())
	var because string
	switch c.Audit() {
	case job.StatsAudit:
		because = "that measures each document in all of its words"
		own = append(own, use{"--ngram", c.NGram > 1}, use{"--overlap", c.Overlap != ""}, use{"--expect-none", w.ExpectNone})
	case job.OverlapAudit:
		because = "that compares each item with each whole document, in n-grams of one length"
		own = append(own, use{"--by", r.By != ""}, use{"--by-file", c.ByFile}, use{"--span", c.Span != ""}, use{"a range for --ngram", c.ShortestNGram != 0})
	default:
		return nil
	}
	return cmp.Or(
		refuse(with, "an earlier result holds no documents", use{"--input-format counts", r.InputFormat == job.CountsInput}),
		refuse(with, because, own...),
		refuse(with, "its result is one short file of TSV or JSON Lines, with its rows in a fixed order",
			use{"--top", w.Top > 0}, use{"--sort count", w.Ranked}, use{"--min-count", w.MinCount > 0},
			use{"--format parquet", w.Format == job.ParquetRows}, use{"--reducers", s.Reducers != 1}),
	)
}
