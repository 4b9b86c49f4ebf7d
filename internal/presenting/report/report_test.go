package report

import (
	"fmt"
	"image"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result/profile"
)

// ranking makes up words from pieces, with counts that fall as in natural text.
func ranking(seed uint64, length, mostPieces int, pieces ...string) (words []job.WordCount) {
	random := rand.New(rand.NewPCG(seed, 0))
	for rank := range length {
		word := fmt.Sprint(rank)
		for range 1 + random.IntN(mostPieces) {
			word += pieces[random.IntN(len(pieces))]
		}
		words = append(words, job.WordCount{Word: word, Count: uint64(100_000 / (1 + rank*int(seed%3)))})
	}
	return words
}

func TestCloudsAreRepeatableAndHaveNoOverlaps(t *testing.T) {
	for seed, pieces := range [][]string{
		{"W", "i", "m"}, {"北", "京"}, {"of the ", "extraordinary "}, {"می\u200c", "خواهم "}, {"/path", "?q=%20"}, {"e\u0301\u0301\u0301", "👩\u200d🔬", " "},
	} {
		words := ranking(uint64(seed), 200, 12, pieces...)
		clouds := newClouds(words)
		if !reflect.DeepEqual(clouds, newClouds(words)) {
			t.Errorf("%q gives two different clouds", pieces)
		}
		for _, c := range clouds {
			var boxes []image.Rectangle
			for _, tone := range c.Tones {
				for _, text := range tone.Texts {
					box := image.Rect(text.X-text.Width/2, text.Y-scale(ascent, text.FontSize), text.X+text.Width/2, text.Y+scale(descent, text.FontSize))
					for _, other := range boxes {
						if box.Overlaps(other) || !box.In(c.frame) {
							t.Fatalf("%+v overlaps another word or the edge", text)
						}
					}
					boxes = append(boxes, box)
				}
			}
			if c.Words < 3 || !strings.HasPrefix(c.Tones[0].Texts[0].Text, "0") {
				t.Errorf("the cloud of %q has %d words, and begins with %+v", pieces, c.Words, c.Tones[0].Texts[0])
			}
		}
	}
}

func TestLongWordsBreakBetweenLetters(t *testing.T) {
	for word, want := range map[string]string{
		"at the end of the day it is what it is, they say": "at the end of the day it is what it|is, they say",
		"https://example.org/a/rather/long/path.html":      "https://example.org/a/rather/long/|path.html",
		strings.Repeat("词", 70):                            strings.Repeat(strings.Repeat("词", 15)+"|", 3) + strings.Repeat("词", 15) + "…",
		strings.Repeat("👩\u200d🔬", 16):                     strings.Repeat("👩\u200d🔬", 15) + "|👩\u200d🔬",
	} {
		var lines []string
		for _, l := range breakLines(word) {
			lines = append(lines, l.text)
		}
		if got := strings.Join(lines, "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func render(t *testing.T, status job.Status, p *profile.Profile) string {
	var page strings.Builder
	status.State = job.Succeeded
	if err := Write(&page, status, p); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestThePageSaysWhatItLacks(t *testing.T) {
	words, current := []job.WordCount{{Word: "kept", Count: 9}, {Word: "unwritten", Count: 1}}, job.Spec{Edition: job.CurrentEdition}
	pruned := job.Spec{Edition: job.CurrentEdition, Sketch: job.Sketching{Width: job.MinSketchWidth}}
	for _, c := range []struct {
		spec    job.Spec
		profile *profile.Profile
		want    string
	}{
		{current, nil, "NATS holds no profile"},
		{current, &profile.Profile{Words: words[:1]}, "more than 1,048,576 different counts"},
		{pruned, &profile.Profile{Words: words[:1]}, "did not count the whole vocabulary"},
	} {
		c.spec.Writing.MinCount = 2
		page := render(t, job.Status{Spec: c.spec, Top: words}, c.profile)
		if !strings.Contains(page, c.want) || !strings.Contains(page, "<bdi>kept") || strings.Contains(page, "unwritten") || strings.Contains(page, "<polyline") {
			t.Errorf("the page that should say %q is wrong:\n%s", c.want, page)
		}
	}
}

func TestAPageStaysSmall(t *testing.T) {
	for _, groups := range []int{1, 12, 23, 500} {
		tally := profile.Tally{Words: ranking(1, profile.MaxWords, 3, "long", "word")}
		for i := range groups {
			tally.AddGroup(profile.Group{Name: fmt.Sprint("group", i), Total: 1e6, Words: ranking(1, profile.MaxGroupWords, 3, "long", "word")})
		}
		for rank := range uint64(100_000) {
			tally.AddCount(1e9/(rank+1), 1+rank)
		}
		var sum profile.Sum
		sum.Add(tally)
		status := job.Status{Spec: job.Spec{Edition: job.CurrentEdition, Counting: job.Counting{ByFile: true}}, Counters: job.Counters{Words: 1e12}}
		size := len(render(t, status, new(sum.Profile(status.Spec))))
		if t.Logf("%d groups take %d bytes", groups, size); size > 500_000 {
			t.Error("that is too much")
		}
	}
}

func TestRatesKeepThreeDigits(t *testing.T) {
	for total, want := range map[uint64]string{3: "333,333", 3e4: "33.3", 3e6: "0.333", 3e10: "0.0000333"} {
		if got := perMillion(1, total); got != want {
			t.Errorf("1 in %d is %s per million, want %s", total, got, want)
		}
	}
}
