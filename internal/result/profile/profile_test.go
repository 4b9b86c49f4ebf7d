package profile

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
)

func TestCoverageIsExactAtItsEdges(t *testing.T) {
	for _, c := range []struct {
		spectrum Spectrum
		want     []Coverage
	}{
		{Spectrum{}, nil},
		{Spectrum{7: 1}, []Coverage{{50, 1}, {90, 1}, {99, 1}}},
		{Spectrum{1: 100}, []Coverage{{50, 50}, {90, 90}, {99, 99}}},
		{Spectrum{50: 1, 1: 51}, []Coverage{{50, 2}, {90, 42}, {99, 51}}},
		{Spectrum{math.MaxUint64 / 3: 3}, []Coverage{{50, 2}, {90, 3}, {99, 3}}},
	} {
		if got := c.spectrum.Curve().Coverage; !slices.Equal(got, c.want) {
			t.Errorf("%v gives %v, want %v", c.spectrum, got, c.want)
		}
	}
}

func TestTheLargestProfileFitsInAMessage(t *testing.T) {
	var tally Tally
	var words []job.WordCount
	for i := range uint64(MaxWords) {
		words = append(words, job.WordCount{Word: fmt.Sprint(strings.Repeat("\x01", 120), i), Count: 1 << 40})
	}
	tally.AddWords(words)
	for i := range 1000 {
		tally.AddGroup(Group{Name: fmt.Sprint(strings.Repeat("<", 120), i), Total: 1, Words: slices.Clone(words[:MaxGroupWords])})
	}
	for count := uint64(1); count < 1<<50; count += 1 + count/1000 {
		tally.AddCount(count, 1+1e9/count)
	}
	var sum Sum
	sum.Add(tally)
	if p := sum.Profile(job.Spec{}); len(job.Encode(p)) > 320<<10 || len(p.Groups) != MaxGroups || p.Curve == nil {
		t.Errorf("the profile has %d bytes and %d groups", len(job.Encode(p)), len(p.Groups))
	}
}

func TestTooManyDifferentCountsGiveNoCurve(t *testing.T) {
	var tally Tally
	for count := range uint64(MaxSpectrum + 2) {
		tally.AddCount(count, 1)
	}
	var sum Sum
	sum.Add(Tally{Spectrum: Spectrum{1: 1}})
	if sum.Add(tally); sum.Profile(job.Spec{}).Curve != nil || len(tally.Spectrum) > 0 {
		t.Error("a part of the spectrum is kept")
	}
}

func TestADamagedTallyIsRefused(t *testing.T) {
	stored := (&Tally{Spectrum: Spectrum{1: 234}}).Encode()
	stored[len(stored)/2] ^= 1
	if tally, err := ReadTally(bytes.NewReader(stored)); err == nil {
		t.Errorf("it is read as %v", tally)
	}
}
