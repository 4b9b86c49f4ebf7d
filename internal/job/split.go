package job

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"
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

	// Compression is the suffix of the format that the planner found in the file's first bytes. It looks
	// only at pipes and at the largest files, so a reader must still look for itself.
	Compression string `json:"compression,omitempty"`
	// Format is set if those bytes show another format than the name does, such as a JSON array, which cannot be cut.
	Format InputFormat `json:"format,omitempty"`
	// Blocks is the number of blocks in an xz file that is cut between them.
	Blocks int64 `json:"blocks,omitempty"`
	// TextSize is the planner's estimate of a compressed file's size once decompressed. See TextRange.
	TextSize int64 `json:"text_size,omitempty"`
	// Archive is the format of a pipe that holds an archive. Any other archive is known by its name.
	Archive ArchiveFormat `json:"archive,omitempty"`
	// FoundAs is an archive's path below the folder in which it was found. The filters go on from there.
	FoundAs string `json:"found_as,omitempty"`

	// InTable says that the file belongs to a table that has one of the job's fields. If the file lacks it, it was added later, and is null there.
	InTable bool `json:"in_table,omitempty"`
	// Partition spells, as folders, the partition values that such a log gives and that the Location does not show.
	Partition string `json:"partition,omitempty"`
}

// TextRange turns a range of stored bytes into the same share of TextSize. The range that
// ends with the file has no end, so a wrong estimate makes pieces uneven but loses nothing.
func (f File) TextRange(start, end int64) (from, to int64) {
	share := func(offset int64) int64 {
		high, low := bits.Mul64(uint64(offset), uint64(f.TextSize))
		quotient, _ := bits.Div64(high, low, uint64(f.Size))
		return int64(quotient)
	}
	if end == f.Size || f.TextSize == 0 {
		return share(start), math.MaxInt64
	}
	return share(start), share(end)
}

// ArchiveFormat is a way to keep many files in one.
type ArchiveFormat string

// The formats of archives.
const (
	Tar ArchiveFormat = "tar"
	Zip ArchiveFormat = "zip"
)

// Piece is a range of a file's bytes. The range may start and end anywhere: the
// reader moves both ends to the next place where the text may be cut.
type Piece struct {
	File
	Start int64 `json:"start,omitempty"`
	End   int64 `json:"end"`
	// Piped says that the piece stands for the task's share of all the job's pipes, which are counted as they
	// arrive. File then describes the start of the first pipe. Only a job in one process has such a piece.
	Piped bool `json:"piped,omitempty"`
}

// Whole reports whether the piece is all of its file.
func (p Piece) Whole() bool { return p.Start == 0 && p.End == p.Size }

// Share returns the range of a file's data that belongs to the piece, if the file has a directory of some size that each piece must read
// to find any. The data is divided so coarsely that the directory's copies add up to about the file's size, and a piece may get none.
func (p Piece) Share(directory int64) (from, to int64) {
	shares := float64(max(p.Size/max(directory, 1), 2))
	boundary := func(offset int64) int64 {
		if offset == p.Size {
			return offset
		}
		return int64(min(math.Round(float64(offset)/float64(p.Size)*shares), shares-1) / shares * float64(p.Size-directory))
	}
	return boundary(p.Start), boundary(p.End)
}

// Split is the input of one map task.
type Split []Piece

// IsPiped reports whether the split is a share of the job's pipes.
func (s Split) IsPiped() bool { return len(s) == 1 && s[0].Piped }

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
