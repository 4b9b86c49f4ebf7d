package words

import (
	"slices"
	"strings"
	"testing"
)

// checkEdges holds the kernel in use and the portable one to a plain loop.
func checkEdges(t *testing.T, text []byte, from int, startsInWord bool) {
	t.Helper()
	for _, set := range []*separators{whitespace, spaceAndLineEnds, lineEnds} {
		var want []uint32
		for i, inWord := from, startsInWord; i < len(text); i++ {
			if isSeparator := strings.IndexByte(set.bytes, text[i]) >= 0; isSeparator == inWord {
				want, inWord = append(want, uint32(i)), !inWord
			}
		}
		var inWord uint64
		if startsInWord {
			inWord = 1
		}
		for name, kernel := range map[string]func([]uint32, []byte, int, uint64, *separators) int{
			"in use": findEdges, "portable": findEdgesGeneric,
		} {
			room := len(text) - from + edgeSlack
			edges := make([]uint32, room+1)
			got := edges[:kernel(edges[:room:room], text, from, inWord, set)]
			if !slices.Equal(got, want) || edges[room] != 0 {
				t.Fatalf("kernel %s, separators %q, text %q:\ngot  %v\nwant %v", name, set.bytes, text[from:], edges, want)
			}
		}
	}
}

func FuzzEdges(f *testing.F) {
	var everyByte []byte
	for b := range 256 {
		everyByte = append(everyByte, byte(b), 'a', byte(b), ' ')
	}
	f.Add(string(everyByte), uint8(0), false)
	f.Add(strings.Repeat("a ", 100), uint8(3), true)
	f.Fuzz(func(t *testing.T, text string, from uint8, inWord bool) {
		checkEdges(t, padded(text), min(int(from), len(text)), inWord)
	})
}

func TestLabelKernelsAgreeOnEveryThreeBytes(t *testing.T) {
	t.Parallel()
	var text []byte
	for b := range 256 {
		for _, before := range []byte(" azAZ09_.:,@[`{/\xc3") {
			for _, after := range []byte("\naZ09_';\xa9") {
				text = append(text, before, byte(b), after, byte(b))
			}
		}
	}
	for _, length := range []int{1, 2, 8, 9, 32, 33, 34, 65, len(text)} {
		checkLabels(t, padded(string(text[len(text)-length:])))
	}
}

func checkLabels(t *testing.T, text []byte) {
	got, want := make([]byte, len(text), len(text)+Padding), make([]byte, len(text))
	findLabels(got, text)
	if findLabelsGeneric(want, text); !slices.Equal(got, want) {
		t.Errorf("the labels of %d bytes differ", len(text))
	}
}
