package index

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/wordmill/wordmill/internal/counting/shuffle"
)

// A commit lists the sections of its run, in the form that index.go draws. That
// would make the ledger grow as map tasks times reducers. So in a job with a merge
// phase, a map task appends the list to its run as a table of contents, and its
// commit lists only the place and the CRC-32 of that table:
//
//	| section 0 | section 1 | ... | table of contents: 24 bytes for each section |
const sectionSize = 24

// EncodeSections returns the list of a run's sections for its commit.
func EncodeSections(sections ...shuffle.Section) []byte {
	data := make([]byte, 0, len(sections)*sectionSize)
	for _, section := range sections {
		data = binary.LittleEndian.AppendUint64(data, uint64(section.Offset))
		data = binary.LittleEndian.AppendUint64(data, uint64(section.Length))
		data = binary.LittleEndian.AppendUint32(data, section.Checksum)
		data = binary.LittleEndian.AppendUint32(data, section.Longest)
	}
	return data
}

func decodeSection(data []byte) shuffle.Section {
	return shuffle.Section{
		Offset:   int64(binary.LittleEndian.Uint64(data)),
		Length:   int64(binary.LittleEndian.Uint64(data[8:])),
		Checksum: binary.LittleEndian.Uint32(data[16:]),
		Longest:  binary.LittleEndian.Uint32(data[20:]),
	}
}

// WriteContents appends a table of contents to a run that holds these sections, and returns the table's place.
func WriteContents(run io.Writer, sections []shuffle.Section) (shuffle.Section, error) {
	contents, last := EncodeSections(sections...), sections[len(sections)-1]
	_, err := run.Write(contents)
	return shuffle.Section{Offset: last.Offset + last.Length, Length: int64(len(contents)), Checksum: crc32.ChecksumIEEE(contents)}, err
}

// DecodeContents checks and decodes the bytes at the place that WriteContents returned.
func DecodeContents(contents []byte, place shuffle.Section, partitions int) ([]shuffle.Section, error) {
	if len(contents) != partitions*sectionSize || crc32.ChecksumIEEE(contents) != place.Checksum {
		return nil, fmt.Errorf("%w: the checksum of its table of contents is wrong", shuffle.ErrCorrupt)
	}
	sections := make([]shuffle.Section, 0, partitions)
	for data := range slices.Chunk(contents, sectionSize) {
		sections = append(sections, decodeSection(data))
	}
	return sections, nil
}
