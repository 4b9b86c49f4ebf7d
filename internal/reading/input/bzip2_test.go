package input

import (
	"bytes"
	standard "compress/bzip2"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/reading/compressed/bzip2"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/testenv"
)

// Go has no writer for bzip2. This one compresses nothing, but its blocks can be tiny. It works on strings of '0' and '1'.

func bitsOf(value, width int) string { return fmt.Sprintf("%0*b", width, value) }

func bzip2Checksum(text string) uint32 {
	reversed := []byte(text)
	for i := range reversed {
		reversed[i] = bits.Reverse8(reversed[i])
	}
	return bits.Reverse32(crc32.ChecksumIEEE(reversed))
}

// sortRotations returns the last byte of each rotation of a text's runs, and the place of the first rotation.
func sortRotations(text string) (last []byte, origin int) {
	var runs []byte
	for text != "" {
		equal := min(len(text)-len(strings.TrimLeftFunc(text, func(r rune) bool { return r == rune(text[0]) })), 255)
		if runs = append(runs, text[:min(max(equal, 1), 4)]...); equal >= 4 {
			runs = append(runs, byte(equal-4))
		}
		text = text[max(equal, 1):]
	}
	twice, starts := slices.Concat(runs, runs), make([]int, len(runs))
	for i := range starts {
		starts[i] = i
	}
	slices.SortFunc(starts, func(a, b int) int { return bytes.Compare(twice[a:][:len(runs)], twice[b:][:len(runs)]) })
	for _, start := range starts {
		last = append(last, twice[start+len(runs)-1])
	}
	return last, slices.Index(starts, 0)
}

func bzip2Block(text string) string {
	last, origin := sortRotations(text)
	recent := slices.Compact(slices.Sorted(slices.Values(last)))
	var rows [16]int
	for _, b := range recent {
		rows[b/16] |= 0x8000 >> (b % 16)
	}
	var rowsUsed, alphabet string
	for _, row := range rows {
		if rowsUsed += bitsOf(min(row, 1), 1); row > 0 {
			alphabet += bitsOf(row, 16)
		}
	}
	var symbols []int
	run := 0
	endRun := func() {
		for ; run > 0; run = (run - 1) / 2 {
			symbols = append(symbols, (run-1)%2)
		}
	}
	for _, b := range last {
		if rank := bytes.IndexByte(recent, b); rank == 0 {
			run++
		} else {
			endRun()
			symbols, recent = append(symbols, rank+1), slices.Insert(slices.Delete(recent, rank, rank+1), 0, b)
		}
	}
	endRun()
	symbols = append(symbols, len(recent)+1)

	// The first few symbols have codes of one bit less than the others, which makes the code complete.
	width := bits.Len(uint(len(recent) + 1))
	short := 1<<width - len(recent) - 2
	table := bitsOf(width-1, 5) + strings.Repeat("0", short) + "10" + strings.Repeat("0", len(recent)+2-short)
	if short == 0 {
		table = bitsOf(width, 5) + strings.Repeat("0", len(recent)+2)
	}
	groups := (len(symbols) + 49) / 50
	block := []string{bitsOf(0x314159265359, 48), bitsOf(int(bzip2Checksum(text)), 32), bitsOf(origin, 25), rowsUsed, alphabet,
		bitsOf(2, 3), bitsOf(groups, 15), strings.Repeat("0", groups), table, table}
	for _, symbol := range symbols {
		if symbol < short {
			block = append(block, bitsOf(symbol, width-1))
		} else {
			block = append(block, bitsOf(symbol+short, width))
		}
	}
	return strings.Join(block, "")
}

// bzip2Without makes a stream with a block for each text, and then removes one of the blocks.
func bzip2Without(missing int, texts ...string) string {
	stream, sum := "", uint32(0)
	for i, text := range texts {
		if sum = bits.RotateLeft32(sum, 1) ^ bzip2Checksum(text); i != missing {
			stream += bzip2Block(text)
		}
	}
	stream += bitsOf(0x177245385090, 48) + bitsOf(int(sum), 32)
	data := make([]byte, (len(stream)+7)/8)
	for i, bit := range []byte(stream) {
		data[i/8] |= (bit - '0') << (7 - i%8)
	}
	return "BZh9" + string(data)
}

func bzipped(texts ...string) string { return bzip2Without(-1, texts...) }

// lookAlike has an alphabet whose bitmap, in the header of its block, is the magic number that starts a block.
const lookAlike = "\"#')/1347:=>ACFGIKLO"

// The first block is longer than a file's head, so that no piece sees the others when it reads that.
var bzip2Texts = []string{strings.Repeat(" ", format.HeadSize) + "red f", "ox\nred", " ", "hen and a-word-", "in-", "three-blocks  ", lookAlike, "\nzzzzzzzzz ", "abababab", " end"}

func TestBzip2IsExactAtAnySplitSize(t *testing.T) {
	t.Parallel()
	if block := bzip2Block(lookAlike); strings.Count(block, block[:48]) != 2 {
		t.Fatal("the block holds no look-alike")
	}
	text := strings.Join(bzip2Texts, "")
	if got, err := io.ReadAll(standard.NewReader(strings.NewReader(bzipped(bzip2Texts...)))); err != nil || string(got) != text {
		t.Fatalf("the standard library reads the test's own file as %q, %v", got, err)
	}
	joined := bzipped() + bzipped(bzip2Texts[:3]...) + bzipped() + bzipped(bzip2Texts[3:4]...) + bzipped(bzip2Texts[4:]...) + "\x00\x00\x00"
	for _, content := range []string{bzipped(bzip2Texts...), joined} {
		for _, size := range []int64{0, 3, 17, 40, 41, 64, 150} {
			trial{files: testenv.Files{"a.bz2": content}, splitSize: size}.run(t).wantWords(t, text)
		}
	}
	// A piece must really read only its own blocks.
	tr := trial{files: testenv.Files{"a.bz2": bzipped("one ", "two ", "three ", "four")}, splitSize: 40}
	if first, all := tr.runSplits(t, tr.splits(t)[:1]), tr.run(t); len(first.tally) == len(all.tally) {
		t.Errorf("the first piece counted everything: %v", first.tally)
	}
}

func TestADamagedBzip2BlockFailsAtAnySplitSize(t *testing.T) {
	t.Parallel()
	sound := bzipped(bzip2Texts...)
	var damaged []string
	for block := range bzip2Texts {
		damaged = append(damaged, bzip2Without(block, bzip2Texts...), sound+bzip2Without(block, bzip2Texts...)+sound)
	}
	for at := 5; at < len(sound); at += 23 {
		damaged = append(damaged, sound[:at], sound[:at]+sound[at+1:], sound[:at]+string([]byte{^sound[at]})+sound[at+1:])
	}
	for _, content := range damaged {
		for _, size := range []int64{0, 43, 130} {
			// The second Huffman table is never used, so some damage changes nothing.
			o := trial{files: testenv.Files{"a.bz2": content}, splitSize: size}.run(t)
			if o.err == nil && len(content) == len(sound) {
				o.wantWords(t, strings.Join(bzip2Texts, ""))
			} else {
				wantError(t, o.err, "a.bz2", "damaged")
			}
		}
	}
}

func TestAMissingBlockShowsOnlyWhenThePiecesAreJoined(t *testing.T) {
	t.Parallel()
	for missing, wantDamage := range map[int]bool{-1: false, 4: true} {
		tr := trial{files: testenv.Files{"a \"b\"\n.bz2": bzip2Without(missing, bzip2Texts...)}, splitSize: 50}
		splits := tr.splits(t)
		// Commits arrive in any order.
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(splits), reflect.Swapper(splits))
		o := tr.runSplits(t, splits)
		if must(t, o.err); (bzip2.CheckSums(o.counters.BlockSums) != nil) != wantDamage {
			t.Errorf("without block %d, the sums are %q", missing, o.counters.BlockSums)
		}
	}
}

func FuzzBzip2Pieces(f *testing.F) {
	f.Add([]byte(bzipped(bzip2Texts...)), uint8(30))
	f.Add([]byte(bzipped(testenv.Prose(1, 6000))+bzipped(strings.Repeat("ab", 3000))), uint8(255))
	f.Fuzz(func(t *testing.T, data []byte, splitSize uint8) {
		wantSameAtSplitSize(t, trial{files: testenv.Files{"a.bz2": string(data)}}, int64(len(data)/16)+int64(splitSize)+1)
	})
}
