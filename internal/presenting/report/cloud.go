package report

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/wordmill/wordmill/internal/job"
)

// A cloud is laid out with integers and with no random numbers, so it is the same on every run and machine.
const (
	smallestFont, largestFont = 13, 104
	// gridStep is the distance between the places that are tried for a word.
	gridStep = 5
	// fullPercent is how much of a canvas the words may cover. With more, some would find no place.
	fullPercent = 66
	// legibleOnAPhone is the least font size that can be read when the wide cloud is shrunk to a phone's width.
	legibleOnAPhone = 20
)

// canvas is a shape of cloud.
type canvas struct {
	class string
	size  image.Point
	words int
	// places lists the centres to try, from the middle outwards.
	places func() []image.Point
}

var wideCanvas, narrowCanvas = newCanvas("wide-cloud", 900, 400, 120), newCanvas("narrow-cloud", 400, 420, 50)

func newCanvas(class string, width, height, words int) canvas {
	return canvas{class, image.Pt(width, height), words, sync.OnceValue(func() (places []image.Point) {
		for y := 0; y < height; y += gridStep {
			for x := 0; x < width; x += gridStep {
				places = append(places, image.Pt(x, y))
			}
		}
		distance := func(p image.Point) int64 {
			x, y := int64((2*p.X-width)*height), int64((2*p.Y-height)*width)
			return x*x + y*y
		}
		slices.SortStableFunc(places, func(a, b image.Point) int { return cmp.Compare(distance(a), distance(b)) })
		return places
	})}
}

// cloud is a drawing of the most frequent words.
type cloud struct {
	Class string
	Words int
	// Tones holds the text by colour, from the most frequent words to the least.
	Tones     []tone
	frame     image.Rectangle
	leastFont int
}

// tone is a colour, for paper and for a saved file. A page overrides it in the dark.
type tone struct {
	Fill  string
	Texts []cloudText
}

// cloudText is one line of a word. X is its middle, and Y its baseline.
type cloudText struct {
	Text                  string
	X, Y, Width, FontSize int
	RightToLeft           bool
}

// ViewBox gives the drawing's frame to SVG.
func (c cloud) ViewBox() string {
	return fmt.Sprintf("%d %d %d %d", c.frame.Min.X, c.frame.Min.Y, c.frame.Dx(), c.frame.Dy())
}

func newClouds(words []job.WordCount) []cloud {
	clouds := []cloud{wideCanvas.draw(words)}
	if clouds[0].leastFont < legibleOnAPhone {
		clouds = append(clouds, narrowCanvas.draw(words))
	}
	return clouds
}

// cloudWord is a word with its font size and, once it has one, its place.
type cloudWord struct {
	shape
	// weight is the square root of the word's count over the highest count, so that area follows count.
	weight   float64
	fontSize int
	box      image.Rectangle
}

func (c canvas) draw(counts []job.WordCount) cloud {
	words := make([]cloudWord, min(len(counts), c.words))
	for i := range words {
		words[i] = cloudWord{shape: newShape(label(counts[i].Word)), weight: math.Sqrt(float64(counts[i].Count) / float64(counts[0].Count))}
	}
	// Long words need much room. It is better to draw fewer of them than to draw unequal counts at the same size.
	leastTopFont := min(2*smallestFont, int((smallestFont+2)/max(0.1, words[len(words)-1].weight)))
	for len(words) > 1 && !c.hasRoom(words, leastTopFont) {
		words = words[:len(words)-1]
	}
	for topFont := largestFont; ; topFont -= 1 + topFont/16 {
		if topFont > leastTopFont && !c.hasRoom(words, topFont) {
			continue
		}
		placed := c.place(words, topFont)
		if placed == len(words) || placed > 0 && topFont <= leastTopFont || topFont <= smallestFont {
			return c.paint(words[:placed])
		}
	}
}

// resize sets the word's font size, given that of the most frequent word, and returns the room that it takes with its margins.
func (w *cloudWord) resize(topFont int) image.Point {
	w.fontSize = max(smallestFont, int(w.weight*float64(topFont)))
	margins := image.Pt(4+w.fontSize/5, 1)
	// A phrase needs wider gaps around it than within it, or its neighbours would read as a part of it.
	if len(w.lines) > 1 || strings.Contains(w.lines[0].text, " ") {
		margins = image.Pt(4+w.fontSize, 2+w.fontSize/3)
	}
	return w.size(w.fontSize).Add(margins)
}

func (c canvas) hasRoom(words []cloudWord, topFont int) bool {
	area := 0
	for i := range words {
		size := words[i].resize(topFont)
		area += size.X * size.Y
	}
	return 100*area <= fullPercent*c.size.X*c.size.Y
}

// place puts each word as near to the middle as it fits. It stops at the first that fits nowhere, and returns how many it has placed.
func (c canvas) place(words []cloudWord, topFont int) int {
	for i := range words {
		size := words[i].resize(topFont)
		// The word that was in the way at one place is often in the way at the next.
		var obstacle image.Rectangle
		found := slices.ContainsFunc(c.places(), func(centre image.Point) bool {
			box := image.Rectangle{Max: size}.Add(centre.Sub(size.Div(2)))
			if box.Overlaps(obstacle) || !box.In(image.Rectangle{Max: c.size}) {
				return false
			}
			for other := range i {
				if obstacle = words[other].box; box.Overlaps(obstacle) {
					return false
				}
			}
			words[i].box = box
			return true
		})
		if !found {
			return i
		}
	}
	return len(words)
}

func (c canvas) paint(words []cloudWord) cloud {
	drawn := cloud{Class: c.class, Words: len(words), Tones: []tone{{Fill: "#1d3f7a"}, {Fill: "#3569bd"}, {Fill: "#19766a"}, {Fill: "#5d6675"}}}
	for rank, word := range words {
		// The tones take the first twentieth of the words, the rest of the first fifth, the rest of the first half, and all others.
		t := &drawn.Tones[slices.IndexFunc([]int{5, 20, 50, 100}, func(percent int) bool { return 100*rank < percent*len(words) })]
		middle, top := word.box.Min.X+word.box.Dx()/2, word.box.Min.Y+(word.box.Dy()-word.size(word.fontSize).Y)/2
		for i, l := range word.lines {
			baseline := top + i*word.lineHeight(word.fontSize) + scale(word.ascent, word.fontSize)
			t.Texts = append(t.Texts, cloudText{l.text, middle, baseline, scale(l.width, word.fontSize), word.fontSize, word.rightToLeft})
		}
		drawn.frame, drawn.leastFont = drawn.frame.Union(word.box), word.fontSize
	}
	// The frame keeps the full width, so that a few words are not blown up to fill the page.
	drawn.frame.Min.X, drawn.frame.Max.X = 0, c.size.X
	return drawn
}
