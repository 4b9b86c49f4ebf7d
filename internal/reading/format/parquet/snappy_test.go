package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"

	"github.com/wordmill/wordmill/internal/reading/buffer"
)

func readSnappy(block []byte, size int, memory int64) ([]byte, error) {
	s := snappyReader{budget: buffer.NewBudget(memory)}
	reopen := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(block)), nil }
	if err := s.reset(iotest.HalfReader(bytes.NewReader(block)), len(block), size, reopen); err != nil {
		return nil, err
	}
	return io.ReadAll(&s)
}

// repetitiveText has literals and copies of every length, and copies from every distance up to reach.
func repetitiveText(size, reach int) (text []byte) {
	noise := rand.NewChaCha8([32]byte{})
	for random := rand.New(noise); len(text) < size; {
		length := 1 + random.IntN(1<<random.IntN(10))
		if distance := 1 + random.IntN(1+reach>>random.IntN(20)); distance <= len(text) && random.IntN(3) > 0 {
			for range length {
				text = append(text, text[len(text)-distance])
			}
		} else {
			text = append(text, make([]byte, length)...)
			_, _ = noise.Read(text[len(text)-length:])
		}
	}
	return text[:size]
}

// encodeAsGoogle compresses each 64 KiB by itself.
func encodeAsGoogle(text []byte) []byte {
	block := binary.AppendUvarint(nil, uint64(len(text)))
	for stretch := range slices.Chunk(text, usualReach) {
		encoded := s2.EncodeSnappy(nil, stretch)
		_, header := binary.Uvarint(encoded)
		block = append(block, encoded[header:]...)
	}
	return block
}

func TestUsualSnappyNeedsNoBudget(t *testing.T) {
	for _, size := range []int{0, 1, 100, snappyStep, usualWindow - 1, usualWindow, usualWindow + 1, 3 * usualWindow} {
		text := repetitiveText(size, usualReach)
		if got, err := readSnappy(encodeAsGoogle(text), size, 0); err != nil || !bytes.Equal(got, text) {
			t.Errorf("got %d of %d bytes, and %v", len(got), size, err)
		}
	}
}

func TestSnappyThatCopiesFromFarBackNeedsTheWholePage(t *testing.T) {
	noise := make([]byte, 3*usualWindow/2) // one literal, which is longer than the window
	_, _ = rand.NewChaCha8([32]byte{1}).Read(noise)
	for _, text := range [][]byte{bytes.Repeat(noise, 2), repetitiveText(3*usualWindow, usualWindow)} {
		block := s2.EncodeSnappyBetter(nil, text)
		if got, err := readSnappy(block, len(text), 4*usualWindow); err != nil || !bytes.Equal(got, text) {
			t.Errorf("got %d of %d bytes, and %v", len(got), len(text), err)
		}
		if _, err := readSnappy(block, len(text), usualWindow); !errors.As(err, new(buffer.ShortError)) {
			t.Errorf("with too little memory, got %v", err)
		}
	}
}

func TestDamagedSnappyIsReadAsByTheLibrary(t *testing.T) {
	text, random := repetitiveText(2000, 500), rand.New(rand.NewPCG(1, 0))
	for range 5000 {
		block := encodeAsGoogle(text)
		switch at := 2 + random.IntN(len(block)-2); random.IntN(4) {
		case 0:
			block = block[:at]
		case 1:
			block = append(block, block[at:]...)
		default:
			block[at] = byte(random.Uint32())
		}
		want, wantErr := snappy.DecodeStrict(nil, block)
		if got, err := readSnappy(block, len(text), 0); (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
			t.Fatalf("%x gave %v, want %v", block, err, wantErr)
		}
	}
}
