package words

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestJoinedLinesHaveOneSpaceForEachLineEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := []string{"a", "a longer line of text", "词", "\u028a", "\v", "\n", "\r"}
		parts = parts[:len(parts)-rapid.IntRange(0, 1).Draw(t, "without CR")]
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 60).Draw(t, "parts"), "")
		want, joined := strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ").Replace(text), []byte(text+"\n")
		if length := joinLines(joined[:len(text)]); string(joined[:length]) != want || joined[len(text)] != '\n' {
			t.Fatalf("got %d bytes of %q, want %q", length, joined, want)
		}
	})
}
