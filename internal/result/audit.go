package result

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strconv"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/counting/audit"
	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/counting/shuffle"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result/profile"
	"github.com/wordmill/wordmill/internal/support/bitmap"
)

// AuditMemory is what an Audit holds: a compressor, and the words of the longest item.
const AuditMemory = codecMemory + 8<<20

// Audit writes the one part of a job that describes documents. It is a shuffle.Sink for the keys of package audit.
type Audit struct {
	// Counters and Tally are complete once it is closed.
	Counters job.Counters
	Tally    profile.Tally

	folder interface {
		Add(key []byte, count uint64) error
		Flush() error
	}
	// hasTotalRow says that there is a row even if the job has met no documents.
	hasTotalRow bool
	compressor  io.Closer
	out         *bufio.Writer
	// json is nil for TSV.
	json *json.Encoder
}

// NewAudit starts a part.
func NewAudit(w io.Writer, spec job.Spec) (*Audit, error) {
	compressor, err := codecOf(spec.Writing.Compress).newWriter(w)
	if err != nil {
		return nil, err
	}
	a := &Audit{compressor: compressor, out: bufio.NewWriter(compressor)}
	header := "item\tngrams\tfound\tcoverage\tdocument\tdocument_coverage\n"
	if spec.Counting.Stats {
		header, a.Tally.Card = "group\tdocuments\tbytes\twords\tmin\tp50\tp90\tp99\tmax\n", new(profile.Card)
		a.folder = &audit.StatsFolder{Row: a.writeStats, Length: a.Tally.Card.AddLength}
		a.hasTotalRow = !spec.Grouped()
	} else {
		a.Tally.Leaks, a.folder = new(profile.Leaks), &audit.OverlapFolder{NGram: max(spec.Counting.NGram, 1), Row: a.writeOverlap}
	}
	if spec.Writing.Format == job.JSONLines {
		a.json = json.NewEncoder(a.out)
		a.json.SetEscapeHTML(false)
	} else {
		_, err = a.out.WriteString(header)
	}
	return a, err
}

// NewEncoder implements shuffle.Sink. A row can reach across batches, so the keys are folded only when their batch's turn comes.
func (*Audit) NewEncoder() shuffle.Encoder { return &recordEncoder{least: new(atomic.Uint64)} }

// WriteBatch implements shuffle.Sink.
func (a *Audit) WriteBatch(entries []byte) error {
	for _, key := range entriesOf([][]byte{entries}) {
		if err := a.folder.Add(key.word(), key.count()); err != nil {
			return err
		}
	}
	return nil
}

// WriteHuge implements shuffle.Sink.
func (a *Audit) WriteHuge(key []byte, count uint64) error { return a.folder.Add(key, count) }

func (a *Audit) writeStats(s audit.Stats) error {
	a.Counters.Written++
	shown := s
	shown.Group = shortName(s.Group)
	if a.Tally.Card.AddGroup(shown); a.json != nil {
		return a.json.Encode(s)
	}
	_, err := fmt.Fprintf(a.out, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n", group.ToTSV(s.Group), s.Documents, s.Bytes, s.Words, s.Min, s.P50, s.P90, s.P99, s.Max)
	return err
}

func (a *Audit) writeOverlap(o audit.Overlap, words iter.Seq[[]byte], covered bitmap.Bitmap) error {
	a.Counters.Written++
	var document string
	if o.Found > 0 {
		a.Counters.Hits, a.Counters.Words, document = a.Counters.Hits+1, a.Counters.Words+uint64(o.Found), *o.Document
		shown := o
		shown.Document = new(shortName(document))
		a.Tally.Leaks.Add(shown, words, covered)
	}
	if a.json != nil {
		return a.json.Encode(o)
	}
	share := func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
	_, err := fmt.Fprintf(a.out, "%d\t%d\t%d\t%s\t%s\t%s\n", o.Item, o.NGrams, o.Found, share(o.Coverage), group.ToTSV(document), share(o.DocumentCoverage))
	return err
}

// Close writes the last row, and the end of a compressed part.
func (a *Audit) Close() error {
	err := a.folder.Flush()
	if err == nil && a.Counters.Written == 0 && a.hasTotalRow {
		err = a.writeStats(audit.Stats{})
	}
	return cmp.Or(err, a.out.Flush(), a.compressor.Close())
}

// checkCounts refuses a result whose rows are not words with their counts.
func (m *Manifest) checkCounts(at job.Location) error {
	if m == nil || m.Audit == "" {
		return nil
	}
	return fmt.Errorf("%s is the result of --%s, and holds no counts of words: read its rows as TSV or JSON Lines", at, m.Audit)
}
