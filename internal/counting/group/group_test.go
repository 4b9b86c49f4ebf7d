package group

import (
	"bytes"
	"cmp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var awkward = rapid.SliceOfN(rapid.SampledFrom([]byte("\x00\x01\x02\t\n\r\\tn\xff")), 0, 4)

func TestKeysAreInOrderOfGroupAndThenOfWord(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		name, word, otherName, otherWord := awkward.Draw(t, "name"), awkward.Draw(t, "word"), awkward.Draw(t, "name"), awkward.Draw(t, "word")
		key, other := append(AppendPrefix(nil, name), word...), append(AppendPrefix(nil, otherName), otherWord...)
		if bytes.Compare(key, other) != cmp.Or(bytes.Compare(name, otherName), bytes.Compare(word, otherWord)) {
			t.Fatalf("%q and %q are in the wrong order", key, other)
		}
		prefix, rest := Cut(key)
		if Name(prefix) != string(name) || !bytes.Equal(rest, word) || Holds(prefix, other) != bytes.Equal(name, otherName) {
			t.Fatalf("%q was cut into %q and %q", key, prefix, rest)
		}
	})
}

func TestANameStaysInItsColumn(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		name := string(awkward.Draw(t, "name"))
		if column := ToTSV(name); strings.ContainsAny(column, "\t\n\r") || FromTSV(column) != name {
			t.Fatalf("%q is written as %q", name, column)
		}
	})
}

func TestTheStoredFormOfAPrefix(t *testing.T) {
	t.Parallel()
	if got := string(AppendPrefix(nil, []byte("a\x00\x01\x02"))); got != "a\x01\x01\x01\x02\x02\x00" {
		t.Errorf("got %q", got)
	}
}
