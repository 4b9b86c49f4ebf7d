package bzip2

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
)

// BlockSum is what one piece of a bzip2 file adds to the checksum of a stream. A stream ends with
// a checksum of its blocks' checksums, and only that shows that a whole block is missing. When map
// tasks share the blocks, none of them can verify it. So each reports a BlockSum, and those are joined.
type BlockSum struct {
	File             job.Location
	Start, End, Size int64
	// Blocks and Sum are the number and the checksum of the piece's blocks, since the last start of a stream.
	Blocks int
	Sum    uint32
	// Anchored says that a stream starts in the piece, so Sum does not depend on earlier pieces.
	// Their checksum must then be Want.
	Anchored bool
	Want     uint32
	// Damaged says that the checksum of some stream was wrong.
	Damaged bool
}

// addBlock adds the checksum of the next block.
func (s *BlockSum) addBlock(crc uint32) { s.append(BlockSum{Blocks: 1, Sum: crc}) }

// endStream adds the end of a stream, with the checksum that is stored there.
func (s *BlockSum) endStream(stored uint32) { s.append(BlockSum{Anchored: true, Want: stored}) }

func (s *BlockSum) append(next BlockSum) {
	s.Damaged = s.Damaged || next.Damaged
	if !next.Anchored {
		s.Blocks, s.Sum = s.Blocks+next.Blocks, bits.RotateLeft32(s.Sum, next.Blocks)^next.Sum
		return
	}
	if s.Anchored {
		s.Damaged = s.Damaged || s.Sum != next.Want
	} else {
		s.Want = bits.RotateLeft32(s.Sum^next.Want, -s.Blocks)
	}
	s.Anchored, s.Blocks, s.Sum = true, next.Blocks, next.Sum
}

// blockSumFormat is one line of a job.BlockSums.
const blockSumFormat = "%q %d %d %d %d %x %t %x %t\n"

// Encode returns a list that holds only s.
func (s *BlockSum) Encode() job.BlockSums {
	return job.BlockSums(fmt.Sprintf(blockSumFormat, s.File, s.Start, s.End, s.Size, s.Blocks, s.Sum, s.Anchored, s.Want, s.Damaged))
}

// JoinSums makes one list of two. Neighbouring pieces become one, and a file that is whole and sound leaves the list.
func JoinSums(sums, more job.BlockSums) job.BlockSums {
	if more == "" {
		return sums
	}
	list := parseSums(sums)
	for _, piece := range parseSums(more) {
		list = slices.DeleteFunc(list, func(other BlockSum) bool {
			if other.File != piece.File || other.End != piece.Start && other.Start != piece.End {
				return false
			}
			if other.End == piece.Start {
				piece, other = other, piece
			}
			piece.append(other)
			piece.End = other.End
			return true
		})
		if piece.Damaged || piece.Start > 0 || piece.End < piece.Size {
			list = append(list, piece)
		}
	}
	var joined strings.Builder
	for _, piece := range list {
		joined.WriteString(string(piece.Encode()))
	}
	return job.BlockSums(joined.String())
}

// CheckSums fails the joined list of a whole job unless every file in it was whole and sound.
func CheckSums(sums job.BlockSums) error {
	if list := parseSums(sums); len(list) > 0 {
		return fmt.Errorf("%s is damaged (its bzip2 blocks do not match the checksum of their stream, so one may be missing): download it again", list[0].File)
	}
	return nil
}

func parseSums(sums job.BlockSums) (list []BlockSum) {
	for line := range strings.Lines(string(sums)) {
		var s BlockSum
		if _, err := fmt.Sscanf(line, blockSumFormat, &s.File, &s.Start, &s.End, &s.Size, &s.Blocks, &s.Sum, &s.Anchored, &s.Want, &s.Damaged); err != nil {
			s.Damaged = true
		}
		list = append(list, s)
	}
	return list
}
