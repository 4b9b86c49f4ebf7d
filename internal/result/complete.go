package result

import (
	"fmt"
	"iter"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/counting/count"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/pathfilter"
)

// Survey holds what a listing has shown of some folders, so that an incomplete result
// is not summed. Each key ends with a separator. A nil Survey records nothing.
type Survey map[job.Location]*folder

// NoteEntry records a file or a subfolder of a folder that the input asks for as a whole.
func (s Survey) NoteEntry(at job.Location, name string) {
	if s == nil {
		return
	}
	if s[at] == nil {
		s[at] = newFolder()
	}
	s[at].note(name)
}

// NoteChosen records a file that the job will read. It refuses a second copy of a part.
func (s Survey) NoteChosen(file job.File) error {
	at, _ := filepath.Split(string(file.Location))
	if f := s[job.Location(at)]; f != nil {
		return f.choose(file)
	}
	return nil
}

// Check refuses the first folder that is not a complete result. sample yields the first rows of a part.
func (s Survey) Check(sample func(job.File) iter.Seq[*Row]) error {
	for _, at := range slices.Sorted(maps.Keys(s)) {
		f := s[at]
		missing := f.missing()
		if missing == "" && f.hadMoreParts(sample) {
			missing = f.nameOf(len(f.present)) + " (its words were divided among more parts than it holds)"
		}
		switch {
		case missing == "":
		case len(f.chosen) == 0:
			return fmt.Errorf("%s is not a complete result, because it lacks %s: copy or count it again, or leave it out", at, missing)
		default:
			return fmt.Errorf("%s is not a complete result, because it lacks %s: copy or count it again. "+
				"To sum only the parts that are there, even if words are missing, give them as the glob '%spart-*'", at, missing, at)
		}
	}
	return nil
}

// folder may hold the result of a job.
type folder struct {
	success, temporary bool
	// otherData says that the folder holds a visible name that is not a numbered part.
	otherData bool
	// present holds the number of every part in the folder, even one that a filter leaves out.
	present map[int]bool
	// chosen holds the parts that are to be read.
	chosen map[int]job.File
}

func newFolder() *folder { return &folder{present: map[int]bool{}, chosen: map[int]job.File{}} }

func (f *folder) note(name string) {
	switch number, isPart := partNumber(name); {
	case isPart:
		f.present[number] = true
	case name == SuccessName:
		f.success = true
	case name == pathfilter.HadoopTemporary:
		f.temporary = true
	case !pathfilter.IsHidden(name):
		f.otherData = true
	}
}

func (f *folder) choose(file job.File) error {
	name := filepath.Base(string(file.Location))
	number, isPart := partNumber(name)
	if !isPart {
		return nil
	}
	if first, twice := f.chosen[number]; twice && first.Location != file.Location {
		return fmt.Errorf("%s and %s have the same part number, so the same words would be summed twice: leave one out with --exclude", first.Location, name)
	}
	f.chosen[number] = file
	return nil
}

// missing names what the folder's names show it to lack, if anything.
func (f *folder) missing() string {
	switch empty := len(f.present) == 0 && !f.otherData; {
	case empty && f.success:
		return "all of its parts"
	case empty && f.temporary:
		return SuccessName + " and all of its parts"
	case len(f.chosen) == 0:
		return ""
	}
	var names []string
	if !f.success {
		names = append(names, SuccessName)
	}
	for number := range slices.Max(slices.Collect(maps.Keys(f.present))) {
		if !f.present[number] {
			names = append(names, f.nameOf(number))
		}
	}
	const named = 5
	if len(names) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(names)-named)
	}
	return strings.Join(names, ", ")
}

// hadMoreParts detects the loss of the last parts, which is what an interrupted copy leaves.
// No file says how many parts a result has, but its words do. A word is in part number
// hash mod n, so n divides (hash - part number) for every word. The greatest common divisor
// of those differences is n after a few words, or 1 if the result was not partitioned by hash.
func (f *folder) hadMoreParts(sample func(job.File) iter.Seq[*Row]) bool {
	const enoughWords, enoughParts, mostParts = 1000, 4, 100_000
	divisor, sampled := 0, 0
	numbers := slices.Sorted(maps.Keys(f.chosen))
	for _, number := range numbers[:min(len(numbers), enoughParts)] {
		for row := range sample(f.chosen[number]) {
			if sampled == enoughWords {
				break
			}
			divisor = gcd(divisor, count.Partition(row.Key(), math.MaxInt32)-number)
			sampled++
		}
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

// nameOf names a part in the style of the folder's first one.
func (f *folder) nameOf(number int) string {
	first := f.chosen[slices.Min(slices.Collect(maps.Keys(f.chosen)))]
	match := numberedPart.FindStringSubmatch(filepath.Base(string(first.Location)))
	return fmt.Sprintf("%s%05d%s", match[1], number, match[3])
}
