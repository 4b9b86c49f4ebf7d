package report

import (
	"fmt"
	"strings"

	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/presenting/printable"
	"github.com/wordmill/wordmill/internal/presenting/summary"
	"github.com/wordmill/wordmill/internal/reading/where"
)

// setting is one of the choices that decided a job's counts. Code is a value as the user typed it.
type setting struct{ Name, Code, Text string }

// settings lists what a reader needs to know to repeat a count.
func settings(status job.Status) (list []setting) {
	spec := status.Spec
	add := func(applies bool, name, code, text string) {
		if applies {
			list = append(list, setting{name, code, text})
		}
	}
	addList := func(name, digest string) {
		const shownDigits = 12
		add(digest != "", name, "", fmt.Sprintf("a list whose SHA-256, as the job stored it, begins with %.*s", shownDigits, digest))
	}
	r, c, w := spec.Reading, spec.Counting, spec.Writing
	summed := r.InputFormat == job.CountsInput
	add(r.InputFormat != job.FormatByName, "Input format", string(r.InputFormat), "")
	add(r.Field != "", "Fields", strings.Join(r.FieldList(), ", "), "")
	for _, condition := range r.Where {
		add(true, "Only where", where.Spell(condition), "")
	}
	add(r.Encoding != "", "Encoding", r.Encoding, "")
	add(r.OnInvalid == job.ReplaceInvalid, "Invalid bytes", "", "replaced with U+FFFD")
	add(r.SkipBadRecords, "Malformed records", "", "skipped")

	add(c.Tokenizer != "" && !summed, "Tokenizer", string(c.Tokenizer), words.TokenizerOf(c).Meaning)
	add(c.Regex != "", "Pattern", c.Regex, "")
	add(c.Mapper != "", "Mapper", c.Mapper, "")
	addList("Dictionary", c.Dictionary)
	addList("Vocabulary", c.Vocabulary)
	add(spec.Benchmark != "", "Benchmark", spec.Benchmark, "")
	addList("Its items", c.Overlap)
	add(r.ID != "", "Document IDs", r.ID, "")
	add(c.Lowercase, "Case", "", "changed to lower case")
	add(!c.Lowercase, "Case", "", "kept as written")
	addList("Stop words", c.StopWords)
	add(c.MinLength > 1, "Shortest word", "", printable.Count(c.MinLength, "character"))
	add(c.ShortestNGram > 0, "N-grams", "", fmt.Sprintf("%d to %d words in a row", c.ShortestNGram, c.NGram))
	add(c.ShortestNGram == 0 && c.NGram > 1, "N-grams", "", fmt.Sprintf("%d words in a row", c.NGram))
	addList("Phrases", c.Phrases)
	// Another edition of the rules may have had another default.
	hasDefault := c.NGram > 1 && spec.Edition > 1 || c.Phrases != "" && spec.Edition == job.CurrentEdition
	add(hasDefault || c.Span != "" && (c.NGram > 1 || c.Phrases != "" || c.Regex != ""), "Span", "", "within "+summary.Span(status))
	add(c.CountDocuments, "Counted", "", "once for each document")
	add(r.By != "", "Groups", r.By, "")
	add(c.ByFile, "Groups", "", "one for each file")

	add(w.MinCount > 1, "Least count", "", printable.Commas(w.MinCount))
	add(w.Top > 0 && !spec.Grouped(), "Kept", "", "the top "+printable.Commas(w.Top))
	add(w.Top > 0 && spec.Grouped(), "Kept", "", "the top "+printable.Commas(w.Top)+" of each group")
	return list
}
