package shuffle

// Sink takes the words of a merge. WriteBatch and WriteHuge are called in the
// order of the words, and never concurrently.
type Sink interface {
	// NewEncoder is called by each goroutine of the merge.
	NewEncoder() Encoder
	// WriteBatch takes what an Encoder flushed.
	WriteBatch(encoded []byte) error
	// WriteHuge takes a word of over 128 KiB, which does not go through an Encoder. The
	// Merger's Memory has room for one copy of it.
	WriteHuge(word []byte, count uint64) error
}

// Encoder turns a batch of merged words into bytes. Each goroutine of a merge
// has its own, and the batches are written in order.
type Encoder interface {
	// Add takes the next word, which is valid during the call.
	Add(word []byte, count uint64)
	// Flush ends the batch and returns its bytes, valid until the next Add.
	Flush() []byte
}

// output is a Sink, and how many copies its WriteHuge makes of a word.
type output struct {
	Sink
	hugeCopies int64
}
