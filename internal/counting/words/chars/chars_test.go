package chars

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	uax29 "github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/unicode/norm"
)

// digest covers all that a table and the libraries say about every character.
func digest(t *Table) string {
	hash := sha256.New()
	var out, text []byte
	for r := range rune(0x40000) {
		out = utf8.AppendRune(append(out[:0], byte(t.properties[r])), t.ToLower(r))
		if t.IsReplaced(r) {
			out = append(out, Replacement(r)...)
		}
		// These neighbours show how a character composes, is reordered, and joins a word.
		text = append(utf8.AppendRune(append(text[:0], 'a'), r), "\u0301\u0323"...)
		out = t.AppendNFC(out, text)
		text = append(utf8.AppendRune(append(utf8.AppendRune(append(text[:0], 'a'), r), "a 1"...), r), '1')
		for segments := uax29.FromBytes(text); segments.Next(); {
			out = append(out, byte(segments.End()))
		}
		hash.Write(out)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// If this test fails after an upgrade of Go or of a library, the upgrade changes counts.
func TestTheUnicodeDataIsPinned(t *testing.T) {
	t.Parallel()
	if got, want := digest(Load()), "3a1be8e767c12d46"; got != want {
		t.Errorf("the tables have the digest %s, want %s", got, want)
	}
}

func TestAReplacementIsFinal(t *testing.T) {
	table := Load()
	for _, each := range replacements {
		for _, r := range each.with {
			if table.IsReplaced(r) {
				t.Errorf("%U becomes %+q, which would be replaced again", each.char, each.with)
			}
		}
	}
}

func TestWhatIsCalledNFCIs(t *testing.T) {
	// Each character is tried beside a letter, and beside marks of a low, a middle and a high combining class.
	for r := range rune(0x1200) {
		for _, other := range "aαकا\u093c\u0323\u0301" {
			for _, text := range []string{string([]rune{r, other}), string([]rune{other, r}), string([]rune{other, '\u094d', r})} {
				if IsNFC([]byte(text)) && !norm.NFC.IsNormalString(text) {
					t.Errorf("%+q is not in NFC", text)
				}
			}
		}
	}
	if !IsNFC([]byte("λόγος हिन्दी déjà")) {
		t.Error("ordinary words are not known to be in NFC")
	}
}

func TestTheNormalFormOfModels(t *testing.T) {
	parts, random := strings.Split("aeA =\u0301\u0323\u0338\u0302éệ\u212a\u1112\u1161\u11ab한क\u093c\u0958\u0f71\u0f73か\u3099", ""), rand.New(rand.NewPCG(1, 0))
	for range 5000 {
		var text []byte
		for range random.IntN(9) {
			text = append(text, parts[random.IntN(len(parts))]...)
		}
		if got, want := string(AppendNFC9(nil, text)), norm.NFC.String(string(text)); got != want {
			t.Fatalf("%+q gives %+q, want %+q", text, got, want)
		}
	}
	// The library would put U+034F among so many marks. U+1DF9 came with Unicode 10.0, so here it is no mark.
	for text, want := range map[string]string{"e" + strings.Repeat("\u0301", 40): "é" + strings.Repeat("\u0301", 39), "e\u1df9\u0301": "e\u1df9\u0301"} {
		if got := string(AppendNFC9(nil, []byte(text))); got != want {
			t.Errorf("%+q gives %+q", text, got)
		}
	}
}
