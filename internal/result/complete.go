package result

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/pathfilter"
)

// Survey holds what a listing has shown of some folders, so that an incomplete result
// is not summed. Each key ends with a separator.
type Survey map[job.Location]*folder

// NoteEntry records a file or a subfolder of a folder that the input asks for as a whole.
func (s Survey) NoteEntry(at job.Location, name string) { s.folder(at).note(name) }

// NoteManifest records what such a folder says of itself.
func (s Survey) NoteManifest(at job.Location, m *Manifest) { s.folder(at).manifest = m }

func (s Survey) folder(at job.Location) *folder {
	if s[at] == nil {
		s[at] = newFolder()
	}
	return s[at]
}

// NoteChosen records a file that the job will read. It refuses a second copy of a part.
func (s Survey) NoteChosen(file job.File) error {
	if f := s[file.Location.Folder()]; f != nil {
		return f.choose(file)
	}
	return nil
}

// Check refuses the first folder that is not a complete result. It returns those that have a manifest and are read.
func (s Survey) Check() (described []Described, _ error) {
	for _, at := range slices.Sorted(maps.Keys(s)) {
		f := s[at]
		switch fault := f.fault(); {
		case fault != "" && len(f.chosen) == 0:
			return nil, fmt.Errorf("%s is not a complete result, because %s: copy or count it again, or leave it out", at, fault)
		case fault != "":
			return nil, fmt.Errorf("%s is not a complete result, because %s: copy or count it again. "+
				"To sum only the parts that are there, even if words are missing or a count is cut short, %s", at, fault, nameTheParts(at))
		case f.manifest != nil && len(f.chosen) > 0:
			described = append(described, Described{at, f.manifest, len(f.chosen)})
		}
	}
	return described, nil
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
	// manifest is nil for a result of Hadoop, or of a release that wrote none.
	manifest *Manifest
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
	name := file.Location.Base()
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

// fault says how the folder falls short of a complete result, if it does.
func (f *folder) fault() string {
	switch empty := len(f.present) == 0 && !f.otherData; {
	case empty && (f.success || f.manifest != nil):
		return "it lacks all of its parts"
	case empty && f.temporary:
		return "it lacks " + SuccessName + " and all of its parts"
	case len(f.chosen) == 0:
		return ""
	}
	const named = 5
	switch missing := f.missing(); {
	case len(missing) > named:
		return fmt.Sprintf("it lacks %s and %d more", strings.Join(missing[:named], ", "), len(missing)-named)
	case len(missing) > 0:
		return "it lacks " + strings.Join(missing, ", ")
	case f.manifest != nil:
		return f.departure()
	}
	return ""
}

// missing names the files that the folder lacks. Without a manifest, nothing shows that its last parts are gone.
func (f *folder) missing() (names []string) {
	if !f.success {
		names = append(names, SuccessName)
	}
	parts := slices.Max(slices.Collect(maps.Keys(f.present)))
	if f.manifest != nil {
		parts = len(f.manifest.Parts)
	}
	for number := range parts {
		if !f.present[number] {
			names = append(names, f.nameOf(number))
		}
	}
	return names
}

// departure describes the first chosen part that is not as the manifest says.
func (f *folder) departure() string {
	for _, number := range slices.Sorted(maps.Keys(f.chosen)) {
		file := f.chosen[number]
		name := file.Location.Base()
		if number >= len(f.manifest.Parts) {
			return name + " is not one of its parts"
		}
		// A part that was compressed or unpacked afterwards has another size, and that step had a checksum of its own.
		written := f.manifest.Parts[number]
		repacked := name != written.Name && (compressed.BySuffix(path.Ext(name)) != "" || strings.HasPrefix(written.Name, name))
		if file.Size != written.Size && !repacked {
			return fmt.Sprintf("%s has %d bytes and was written with %d", name, file.Size, written.Size)
		}
	}
	return ""
}

// nameOf names a part in the style of the folder's first one.
func (f *folder) nameOf(number int) string {
	first := f.chosen[slices.Min(slices.Collect(maps.Keys(f.chosen)))]
	match := numberedPart.FindStringSubmatch(first.Location.Base())
	return fmt.Sprintf("%s%05d%s", match[1], number, match[3])
}

// nameTheParts is the advice that gets a result past every check.
func nameTheParts(folder job.Location) string {
	return fmt.Sprintf("give the parts as the glob '%spart-*', and add --by %s if they have groups", folder, GroupField)
}
