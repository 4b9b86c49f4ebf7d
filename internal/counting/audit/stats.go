// Package audit describes documents by means of keys and counts, so that the engine can
// spill, shuffle and merge those descriptions as it does words.
//
// Map tasks write the keys. The job's one reducer gets them in byte order, and folds them into rows.
// Runs store these keys, so their layouts must not change.
package audit

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/counting/words"
)

// Stats describes the documents of a group.
type Stats struct {
	// Group is empty in a job that has no groups.
	Group     string `json:"group"`
	Documents uint64 `json:"documents"`
	// Bytes is the size of their text in UTF-8, and Words is whatever the job's tokenizer makes of it.
	Bytes int64  `json:"bytes"`
	Words uint64 `json:"words"`
	// These are lengths of documents in words. P50 is the least that half of them do not exceed, and so on.
	Min uint64 `json:"min"`
	P50 uint64 `json:"p50"`
	P90 uint64 `json:"p90"`
	P99 uint64 `json:"p99"`
	Max uint64 `json:"max"`
}

// A key of statistics is the prefix of a group, and then one of these.
// The number of documents comes before their lengths, so the percentiles take no memory.
const (
	bytesKey     = 'b'
	documentsKey = 'd'
	lengthKey    = 'l' // followed by the length, in 8 bytes, big-endian
)

var errUnknownKey = errors.New("a run holds a key that belongs to no audit")

// AddDocument writes the keys of a document, given the prefix of its group.
func AddDocument(keys *words.Collector, prefix []byte, size, length uint64) error {
	if size > 0 {
		if err := keys.AddCount(prefix, []byte{bytesKey}, size); err != nil {
			return err
		}
	}
	if err := keys.AddCount(prefix, []byte{documentsKey}, 1); err != nil {
		return err
	}
	key := [9]byte{lengthKey}
	binary.BigEndian.PutUint64(key[1:], length)
	return keys.AddCount(prefix, key[:], 1)
}

// StatsFolder makes a row of each group's keys.
type StatsFolder struct {
	Row func(Stats) error
	// Length hears how many of a group's documents have each length.
	Length func(length, documents uint64)

	prefix []byte
	stats  Stats
	// shorter is how many of the group's documents have been passed.
	shorter uint64
}

// Add takes the next key.
func (f *StatsFolder) Add(key []byte, count uint64) error {
	prefix, rest := group.Cut(key)
	if !bytes.Equal(prefix, f.prefix) {
		if err := f.Flush(); err != nil {
			return err
		}
		f.prefix, f.stats.Group = append(f.prefix, prefix...), group.Name(prefix)
	}
	switch {
	case string(rest) == string(bytesKey):
		f.stats.Bytes = int64(count)
	case string(rest) == string(documentsKey):
		f.stats.Documents = count
	case len(rest) == 9 && rest[0] == lengthKey:
		f.addLength(binary.BigEndian.Uint64(rest[1:]), count)
	default:
		return errUnknownKey
	}
	return nil
}

func (f *StatsFolder) addLength(length, documents uint64) {
	s := &f.stats
	for _, p := range [...]struct {
		percent uint64
		value   *uint64
	}{{0, &s.Min}, {50, &s.P50}, {90, &s.P90}, {99, &s.P99}, {100, &s.Max}} {
		if rank := max((p.percent*s.Documents+99)/100, 1); f.shorter < rank {
			*p.value = length
		}
	}
	s.Words, f.shorter = s.Words+length*documents, f.shorter+documents
	f.Length(length, documents)
}

// Flush ends the current row, if there is one.
func (f *StatsFolder) Flush() error {
	if len(f.prefix) == 0 {
		return nil
	}
	row := f.stats
	f.prefix, f.stats, f.shorter = f.prefix[:0], Stats{}, 0
	return f.Row(row)
}
