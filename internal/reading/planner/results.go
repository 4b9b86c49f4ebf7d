package planner

import (
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wordmill/wordmill/internal/counting/count"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/reading/pathfilter"
	"github.com/wordmill/wordmill/internal/store"
)

// partName matches the parts that Wordmill and Hadoop write: a prefix, a number and any suffixes.
// It does not match Spark's part-00000-<uuid>, whose numbers have gaps where partitions were empty.
var partName = regexp.MustCompile(`^(part-(?:[mr]-)?)(\d{5})(\..*)?$`)

// resultFolders holds what one input's folders contain, so that an incomplete result is not
// summed under --input-format counts. Each key ends with a separator. A nil map records nothing.
type resultFolders map[job.Location]*resultFolder

// resultFolder is a folder that may be the output of an earlier job.
type resultFolder struct {
	success, temporary bool
	// otherData says that the folder holds a visible name that is not a numbered part.
	otherData bool
	// present holds the number of every part in the folder, even one that a filter leaves out.
	present map[int]bool
	// selected holds the parts that the job will read.
	selected map[int]job.File
}

// noteEntry records a file or a subfolder of a folder that the input asks for as a whole.
func (r resultFolders) noteEntry(folder job.Location, name string) {
	if r == nil {
		return
	}
	f := r[folder]
	if f == nil {
		f = &resultFolder{present: map[int]bool{}, selected: map[int]job.File{}}
		r[folder] = f
	}
	switch number, isPart := partNumber(name); {
	case isPart:
		f.present[number] = true
	case name == job.SuccessName:
		f.success = true
	case name == pathfilter.HadoopTemporary:
		f.temporary = true
	case !pathfilter.IsHidden(name):
		f.otherData = true
	}
}

// noteSelected records a file that the job will read. It refuses a second copy of a part.
func (r resultFolders) noteSelected(file job.File) error {
	folder, name := filepath.Split(string(file.Location))
	f := r[job.Location(folder)]
	if f == nil {
		return nil
	}
	number, isPart := partNumber(name)
	if !isPart {
		return nil
	}
	if first, twice := f.selected[number]; twice && first.Location != file.Location {
		return fmt.Errorf("%s and %s have the same part number, so the same words would be summed twice: leave one out with --exclude",
			first.Location, name)
	}
	f.selected[number] = file
	return nil
}

func partNumber(name string) (number int, isPart bool) {
	match := partName.FindStringSubmatch(name)
	if match == nil {
		return 0, false
	}
	number, _ = strconv.Atoi(match[2])
	return number, true
}

// check refuses the first folder that is not a complete result.
func (r resultFolders) check(ctx context.Context, files store.Store, reading job.Reading) error {
	for _, folder := range slices.Sorted(maps.Keys(r)) {
		f := r[folder]
		missing := f.missing(ctx, files, reading)
		switch {
		case missing == "":
		case len(f.selected) == 0:
			return fmt.Errorf("%s is not a complete result, because it lacks %s: copy or count it again, or leave it out", folder, missing)
		default:
			return fmt.Errorf("%s is not a complete result, because it lacks %s: copy or count it again. "+
				"To sum only the parts that are there, even if words are missing, give them as the glob '%spart-*'", folder, missing, folder)
		}
	}
	return nil
}

// missing names what the folder lacks, if anything.
func (f *resultFolder) missing(ctx context.Context, files store.Store, reading job.Reading) string {
	switch empty := len(f.present) == 0 && !f.otherData; {
	case empty && f.success:
		return "all of its parts"
	case empty && f.temporary:
		return job.SuccessName + " and all of its parts"
	case len(f.selected) == 0:
		return ""
	}
	var names []string
	if !f.success {
		names = append(names, job.SuccessName)
	}
	last := slices.Max(slices.Collect(maps.Keys(f.present)))
	for number := range last {
		if !f.present[number] {
			names = append(names, f.nameOf(number))
		}
	}
	const named = 5
	switch {
	case len(names) > named:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
	case len(names) == 0 && f.hadMoreParts(ctx, files, reading):
		return f.nameOf(last+1) + " (its words were divided among more parts than it holds)"
	default:
		return strings.Join(names, ", ")
	}
}

// nameOf names a part in the style of the folder's first one.
func (f *resultFolder) nameOf(number int) string {
	first := f.selected[slices.Min(slices.Collect(maps.Keys(f.selected)))]
	match := partName.FindStringSubmatch(filepath.Base(string(first.Location)))
	return fmt.Sprintf("%s%05d%s", match[1], number, match[3])
}

// hadMoreParts detects the loss of the last parts, which is what an interrupted copy leaves.
// No file says how many parts a result has, but its words do. A word is in part number
// hash mod n, so n divides (hash - part number) for every word. The greatest common divisor
// of those differences is n after a few words, or 1 if the result was not partitioned by hash.
func (f *resultFolder) hadMoreParts(ctx context.Context, files store.Store, reading job.Reading) bool {
	const enoughWords, enoughParts, mostParts = 1000, 4, 100_000
	divisor, sampled := 0, 0
	numbers := slices.Sorted(maps.Keys(f.selected))
	for _, number := range numbers[:min(len(numbers), enoughParts)] {
		if sampled == enoughWords {
			break
		}
		// The worker that reads the part reports any error in it.
		words, _ := input.SampleWords(ctx, files, f.selected[number], reading, enoughWords-sampled)
		for _, word := range words {
			divisor = gcd(divisor, count.Partition(word, math.MaxInt32)-number)
		}
		sampled += len(words)
	}
	parts := len(f.present)
	if divisor <= parts || divisor > mostParts {
		return false
	}
	// A few words can share a divisor by chance, so the odds against that must be long. They may be
	// shorter if the words also show that hashing into the parts at hand cannot have made this folder.
	neededBits := 30.0
	if divisor%parts != 0 {
		neededBits = 10
	}
	return float64(sampled-1)*math.Log2(float64(divisor/gcd(divisor, parts))) >= neededBits
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}
