package job

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
)

// File is one input, pinned to the version that was listed.
type File struct {
	Location Location `json:"at"`
	Size     int64    `json:"size"`
	Version  string   `json:"version,omitempty"`
	// Uploaded says that the bytes are in the job's uploads, at UploadOffset.
	// Location is then only a name.
	Uploaded     bool  `json:"uploaded,omitempty"`
	UploadOffset int64 `json:"upload_offset,omitempty"`
}

// Piece is a range of a file's bytes. The range may start and end anywhere: the
// reader moves both ends to the next place where the text may be cut.
type Piece struct {
	File
	Start int64 `json:"start,omitempty"`
	End   int64 `json:"end"`
}

// Whole reports whether the piece is all of its file.
func (p Piece) Whole() bool { return p.Start == 0 && p.End == p.Size }

// Split is the input of one map task.
type Split []Piece

// Bytes is the split's size in the store.
func (s Split) Bytes() (total int64) {
	for _, piece := range s {
		total += piece.End - piece.Start
	}
	return total
}

// Encode renders the split for the plan: a checksum in hex, then the record. A
// flipped digit in an offset would otherwise count the wrong bytes.
func (s Split) Encode() []byte {
	record := append(Encode(s), '\n')
	return append([]byte(checksum(record)), record...)
}

// DecodeSplit reads what Split.Encode wrote.
func DecodeSplit(data []byte) (Split, error) {
	sum, record, _ := bytes.Cut(data, []byte(" "))
	if string(sum)+" " != checksum(record) {
		return nil, errors.New("a split does not match its checksum")
	}
	return Decode[Split](record)
}

func checksum(record []byte) string { return fmt.Sprintf("%08x ", crc32.ChecksumIEEE(record)) }
