package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
)

func readInPieces(block []byte, size int) ([]byte, error) {
	var pieces snappyPieces
	if err := pieces.reset(bytes.NewReader(block), size, errTooFar); err != nil {
		return nil, err
	}
	return io.ReadAll(&pieces)
}

var errTooFar = errors.New("too far")

func TestSnappyInPieces(t *testing.T) {
	// Noise makes long literals, and its repeats make copies from as far back as they may be.
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	var text []byte
	for length := 1; length < reach; length += 1 + length/8 {
		text = append(text, bytes.Repeat(noise[length:][:length], 3)...)
	}
	var encoded bytes.Buffer
	for stretch := range slices.Chunk(text, reach) {
		block := s2.EncodeSnappy(nil, stretch)
		_, header := binary.Uvarint(block)
		encoded.Write(block[header:])
	}
	block := append(binary.AppendUvarint(nil, uint64(len(text))), encoded.Bytes()...)

	if got, err := readInPieces(block, len(text)); err != nil || !bytes.Equal(got, text) {
		t.Errorf("got %d of %d bytes, and %v", len(got), len(text), err)
	}
	if _, err := readInPieces(block[:len(block)-1], len(text)); err == nil {
		t.Error("a cut block was read")
	}
	far := bytes.Repeat(noise[:2*reach], 2)
	if _, err := readInPieces(s2.EncodeSnappy(nil, far), len(far)); !errors.Is(err, errTooFar) {
		t.Errorf("a copy from beyond reach gave %v", err)
	}
}
