package result

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result/profile"
)

// profileOf deals the keys out to some reducers, and adds up their tallies as the publishing task does.
func profileOf(t *testing.T, counts tally, layout Layout, reducers int) profile.Profile {
	partitions := make([]tally, reducers)
	for i := range partitions {
		partitions[i] = tally{}
	}
	for i, key := range slices.Sorted(maps.Keys(counts)) {
		partitions[i%reducers][key] = counts[key]
	}
	var sum profile.Sum
	for _, partition := range partitions {
		part, err := NewPart(io.Discard, layout)
		must(t, err)
		profiler := &Profiler{Sink: part, Layout: layout}
		_, err = merger(t).Merge(t.Context(), partition.source(t), profiler)
		must(t, err)
		found, _ := profiler.Finish()
		stored, err := profile.ReadTally(bytes.NewReader(found.Encode()))
		must(t, err)
		sum.Add(stored)
	}
	return sum.Profile(job.Spec{Writing: layout.Writing})
}

func TestAProfileIsExactWithAnyNumberOfReducers(t *testing.T) {
	t.Parallel()
	random, counts := rand.New(rand.NewPCG(1, 2)), tally{}
	var ranking []job.WordCount
	var total uint64
	for i := range 80_000 {
		word := job.WordCount{Word: fmt.Sprintf("%016x", random.Uint64()), Count: uint64(1 + 200_000/(i+1))}
		counts[word.Word], ranking, total = word.Count, append(ranking, word), total+word.Count
	}
	ranking = job.KeepFirst(ranking, len(ranking))
	covered := []uint64{0}
	for _, word := range ranking {
		covered = append(covered, covered[len(covered)-1]+word.Count)
	}

	p := profileOf(t, counts, Layout{}, 1)
	if !reflect.DeepEqual(p, profileOf(t, counts, Layout{}, 3)) {
		t.Error("three reducers give another profile than one")
	}
	if !slices.Equal(p.Words, ranking[:profile.MaxWords]) {
		t.Errorf("the most frequent words are %.200v", fmt.Sprint(p.Words))
	}
	for _, step := range p.Curve.Steps {
		if ranking[step.Rank-1].Count != step.Count || ranking[step.Rank-step.Words].Count != step.Count || covered[step.Rank] != step.Covered {
			t.Errorf("%+v is not on the curve", step)
		}
	}
	for i, percent := range []uint64{50, 90, 99} {
		want := slices.IndexFunc(covered, func(sum uint64) bool { return 100*sum >= percent*total })
		if got := p.Curve.Coverage[i]; got != (profile.Coverage{Percent: percent, Words: uint64(want)}) {
			t.Errorf("got %+v, want %d words for %d%%", got, want, percent)
		}
	}

	filtered := profileOf(t, counts, Layout{Writing: job.Writing{MinCount: 50_000}}, 2)
	if !slices.Equal(filtered.Words, ranking[:4]) || !reflect.DeepEqual(filtered.Curve, p.Curve) {
		t.Errorf("--min-count must shorten only the list, which is %v", filtered.Words)
	}
}

func TestTheGroupsOfAProfileAreWhole(t *testing.T) {
	t.Parallel()
	random, counts, want := rand.New(rand.NewPCG(3, 4)), tally{}, map[string]*profile.Group{}
	for i := range 3000 {
		// Two groups reach across several batches, and their names differ only in the middle.
		name, words := fmt.Sprint("group", i), 1+random.IntN(30)
		if i < 2 {
			name, words = strings.Repeat("n", 100)+name+strings.Repeat("n", 100), 40_000
		}
		g := &profile.Group{Name: shortName(name), Distinct: uint64(words)}
		for range words {
			word := job.WordCount{Word: fmt.Sprintf("%016x", random.Uint64()), Count: 1 + random.Uint64N(50)}
			counts[string(group.AppendPrefix(nil, []byte(name)))+word.Word] = word.Count
			g.Total, g.Words = g.Total+word.Count, append(g.Words, word)
		}
		g.Words, want[g.Name] = job.KeepFirst(g.Words, profile.MaxGroupWords), g
	}
	for _, reducers := range []int{1, 3} {
		p := profileOf(t, counts, Layout{Grouped: true}, reducers)
		if len(p.Groups) < 10 || !p.MoreGroups || p.Groups[1].Distinct != 40_000 {
			t.Fatalf("%d reducers give %d groups", reducers, len(p.Groups))
		}
		for _, got := range p.Groups {
			whole := *want[got.Name]
			if whole.Words = whole.Words[:max(len(got.Words), min(len(whole.Words), 15))]; !reflect.DeepEqual(got, whole) {
				t.Errorf("%d reducers give %v, want %v", reducers, got, whole)
			}
		}
		larger := 0
		for _, g := range want {
			if g.Total > p.Groups[len(p.Groups)-1].Total {
				larger++
			}
		}
		if reducers == 1 && (len(p.Groups) != profile.MaxGroups || larger >= profile.MaxGroups) {
			t.Errorf("%d groups are kept, and %d are larger than the last of them", len(p.Groups), larger)
		}
	}
}
