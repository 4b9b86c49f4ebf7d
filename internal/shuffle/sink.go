package shuffle

import "context"

// Sink takes the words of a merge. Its two ways to write are called in the
// order of the words, and never at once.
type Sink interface {
	// NewEncoder is called by each goroutine of the merge.
	NewEncoder() Encoder
	// WriteBatch takes what an Encoder flushed.
	WriteBatch(encoded []byte) error
	// WriteHuge takes a word of over 128 KiB, which passes no Encoder. The
	// Merger's Memory has room for one copy of it.
	WriteHuge(word []byte, count uint64) error
}

// MergeInto gives a Sink each word of the sources once, in byte order, with the
// sum of its counts. An error of the Sink's ends the merge, and is returned.
func (m Merger) MergeInto(ctx context.Context, sources []Source, to Sink) (Totals, error) {
	return m.merge(ctx, sources, output{newEncoder: to.NewEncoder, write: to.WriteBatch, writeHuge: to.WriteHuge, hugeCopies: 1})
}
