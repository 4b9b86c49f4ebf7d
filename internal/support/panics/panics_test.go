package panics

import (
	"errors"
	"io"
	"regexp"
	"testing"
)

func TestCatch(t *testing.T) {
	if err := Catch(func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v, want the function's own error", err)
	}
	var none []error
	err := Catch(func() error { return none[0] })
	if want := regexp.MustCompile(`panic at panics/panics_test\.go:\d+: .*index out of range`); err == nil || !want.MatchString(err.Error()) {
		t.Errorf("got %v, want the place and the reason of the panic", err)
	}
}
