package destination

import (
	"io"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestAResultForStandardOutputIsPrintedInOrder(t *testing.T) {
	t.Parallel()
	p := newPlace(t, kind{})
	p.out = ""
	j := p.newJob(false).prepared()
	check(t, j.publish())
	var printed strings.Builder
	check(t, j.destination().Deliver(t.Context(), &printed))
	if want := j.result["part-r-00000"] + j.result["part-r-00001"]; printed.String() != want {
		t.Errorf("printed %q, want %q", printed.String(), want)
	}
}

func TestARetryWithAKeyAcceptsOnlyItsOwnResultInOut(t *testing.T) {
	t.Parallel()
	p := newPlace(t, kind{})
	j := p.newJob(false)
	j.spec.Key = "nightly"
	check(t, j.prepared().end(j.publish()))
	check(t, j.destination().Deliver(t.Context(), io.Discard))
	p.wantOnly(j.result)

	p.put(testenv.Files{"part-r-00001": strings.ToUpper(j.result["part-r-00001"])})
	wantError(t, j.destination().Deliver(t.Context(), io.Discard), ErrRefused)
}
