package lexicon

import "testing"

func TestEveryBuiltInWordIsFoundAndTheConstantsFit(t *testing.T) {
	l, err := Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	total := 0
	err = eachBuiltIn(func(word []byte, frequency int) {
		total += frequency
		node, _ := l.Follow(Root, word)
		if cost, isWord := l.Cost(node); !isWord || cost != costOf(frequency) {
			t.Fatalf("%s costs %d, want %d", word, cost, costOf(frequency))
		}
	})
	prefixes := 0
	for _, slot := range l.slots {
		if slot != 0 {
			prefixes++
		}
	}
	if err != nil || total != totalFrequency || prefixes != builtInPrefixes {
		t.Errorf("got a total of %d, %d prefixes and %v", total, prefixes, err)
	}
}
