package shuffle

import (
	"bytes"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
)

var sample = counts{"": 2, "mill": 1, "miller": 300, "word": 1 << 40, strings.Repeat("zig", 20): 7}

// Runs of format 1, which every later release must read.
var storedSamples = map[string]struct {
	hex      string
	checksum uint32
}{
	"plain": {"3b0bee370100000000005b0000005b0000000000020004016d696c6c0402ac0265720004808080808020776f7264003c077a69677a69677a69677a69677a69677a69677a69677a69677a69677a69677a69677a69677a69677a69677a69677a69677a69677a69677a69677a6967", 0xbce06c21},
	"s2":    {"0d91f386010100000000260000005b0000005b480000020004016d696c6c0402ac02657200048001012820776f7264003c077a6967e20300", 0x15600ab8},
}

func TestFormat1(t *testing.T) {
	for codec, stored := range storedSamples {
		run, err := hex.DecodeString(stored.hex)
		if err != nil {
			t.Fatal(err)
		}
		section := Section{Length: int64(len(run)), Checksum: stored.checksum, Longest: 60}
		if got, _, err := mergeToLines(roomy, sourceOf(run, section)); err != nil || got != sample.lines() {
			t.Errorf("%s: read %q, %v", codec, got, err)
		}
		// What S2 makes of a block may differ between CPUs and releases.
		if written, got := sample.write(t, false); codec == "plain" && (!bytes.Equal(written, run) || got != section) {
			t.Errorf("wrote %x as %+v", written, got)
		}
	}
}

func checkRefused(t *testing.T, run []byte, section Section) {
	t.Helper()
	got, _, err := mergeToLines(roomy, sourceOf(run, section))
	if !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), "the-run") || got != "" {
		t.Fatalf("%.200x gave %.200q, %v", run, got, err)
	}
}

func TestEveryDamageIsCorruption(t *testing.T) {
	for _, compress := range []bool{false, true} {
		run, section := sample.write(t, compress)
		for i := range run {
			for bit := range 8 {
				damaged := slices.Clone(run)
				damaged[i] ^= 1 << bit
				checkRefused(t, damaged, section)
			}
			checkRefused(t, run[:i], section)
		}
	}
}

func TestWholeBlocksOutOfPlaceAreCorruption(t *testing.T) {
	_, section := counts{"mine": 1}.write(t, false)
	other, _ := counts{"your": 1}.write(t, false)
	checkRefused(t, other, section)

	run, section := numbered(5000, 1).write(t, false)
	cut := block(run).size()
	checkRefused(t, run[:cut], section)
	checkRefused(t, slices.Concat(run[cut:], run[:cut]), section)
	section.Length = int64(cut)
	checkRefused(t, run, section)
}

func TestNoWordOfADamagedBlockIsWritten(t *testing.T) {
	words := numbered(100_000, 1)
	run, section := words.write(t, false)
	run[len(run)*3/4]++
	got, _, err := mergeToLines(roomy, sourceOf(run, section))
	if !errors.Is(err, ErrCorrupt) || !strings.HasPrefix(words.lines(), got) {
		t.Fatalf("got %v, after %d bytes that must all be right", err, len(got))
	}
}

// FuzzReader gives any bytes the right checksums, to reach the checks behind them.
func FuzzReader(f *testing.F) {
	for _, compress := range []bool{false, true} {
		run, _ := sample.write(f, compress)
		b := block(run)
		f.Add(b.codec(), b.first(), b.body(), b.plainSize(), []byte{})
		f.Add(b.codec(), b.first(), b.body()[:20], 20, run)
	}
	f.Fuzz(func(t *testing.T, codec byte, first, body []byte, plainSize int, tail []byte) {
		run := slices.Concat(appendHeader(nil, codec, first, body, plainSize), first, body, tail)
		source := sourceOf(run, Section{Length: int64(len(run)), Checksum: crc32.ChecksumIEEE(run), Longest: 100})
		var out bytes.Buffer
		section, err := NewWriter(&out, false).MergeSection(t.Context(), roomy, []Source{source})
		if err != nil {
			if !errors.Is(err, ErrCorrupt) && !strings.Contains(err.Error(), "64 bits") {
				t.Fatal(err)
			}
			return
		}
		section.Longest = hugeWord // the source's own may be false
		want, _, _ := mergeToLines(roomy, source)
		if got, _, err := mergeToLines(roomy, sourceOf(out.Bytes(), section)); err != nil || got != want {
			t.Fatalf("a section that was accepted is %q once copied (%v), and was %q", got, err, want)
		}
	})
}
