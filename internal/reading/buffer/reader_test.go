package buffer

import (
	"errors"
	"io"
	"strings"
	"testing"
)

// letters is a line with no end.
type letters struct{}

var someLetters = strings.Repeat("w", readSize)

func (letters) Read(p []byte) (int, error) { return copy(p, someLetters), nil }

func TestTheLongestRecord(t *testing.T) {
	r := NewReader(NewBudget(Allowance(400 << 20)))
	r.Reset(io.MultiReader(io.LimitReader(letters{}, MaxRecord), strings.NewReader("\r\n"), letters{}))
	if line, _, err := r.Line(); len(line) != MaxRecord || err != nil {
		t.Fatalf("got %d bytes and %v", len(line), err)
	}
	if _, offset, err := r.Line(); offset != MaxRecord+2 || !errors.Is(err, ErrTooLong) {
		t.Fatalf("got %v at %d", err, offset)
	}
}

func TestARecordThatNoMemoryWouldHelpDoesNotAskForMore(t *testing.T) {
	r := NewReader(NewBudget(Allowance(64 << 20)))
	r.Reset(letters{})
	if _, _, err := r.Line(); !errors.Is(err, ErrTooLong) {
		t.Fatalf("got %v", err)
	}
}

func TestUsesShareTheBudget(t *testing.T) {
	b := NewBudget(100)
	if err := errors.Join(b.Hold(Window, 60), b.Hold(Record, 30), b.Hold(Record, 40)); err != nil {
		t.Fatal(err)
	}
	if err := b.Hold(Page, 1); !errors.Is(err, ShortError{Need: 101}) {
		t.Fatalf("got %v", err)
	}
	b.Release(Window)
	if err := b.Hold(Page, 60); err != nil {
		t.Fatal(err)
	}
}
