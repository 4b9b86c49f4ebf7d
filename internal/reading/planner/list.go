package planner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/reading/input"
	"github.com/wordmill/wordmill/internal/reading/pathfilter"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/reading/where"
	"github.com/wordmill/wordmill/internal/result"
	"github.com/wordmill/wordmill/internal/store"
)

// StandardInput is the input that stands for standard input.
const StandardInput = "-"

// ErrNoFiles means that a folder, prefix or glob holds nothing to read.
var ErrNoFiles = errors.New("matches no files")

// ErrNoGroups means that a job counts by a field which nothing in its input can have.
var ErrNoGroups = errors.New("--by needs records, or folders such as lang=en: name the records' text with --field; for plain text, use --by-file")

// Request is what a listing needs besides the job's spec.
type Request struct {
	// Inputs are files, folders, globs, S3 locations or StandardInput, as typed.
	Inputs []string
	Stdin  io.Reader
	// Out, if set, is the user's OUT. It may neither lie inside the input nor hold any of it.
	Out job.Location
	// Report, if set, is a file that may not be part of the input. Its links are resolved.
	Report job.Location
	// SpillDir is the folder for the listing's temporary files.
	SpillDir string
	// Cores is the number of tasks that an embedded job runs at once.
	Cores int
}

type lister struct {
	Request
	spec job.Spec
	// scratch is skipped if it lies inside the input.
	scratch  job.Location
	store    store.Store
	resolver store.Resolver
	listing  *Listing
	// seen holds a digest of each file that was added, so that overlapping inputs count it once.
	seen map[[12]byte]struct{}
	// found counts the files that the current input matched, including those that an earlier input added.
	found   int
	results earlierResults
	json    format.JSONSurvey
	// current is the input that is being listed, and descriptions are its files that holdsBack has kept.
	current      job.Location
	descriptions []description
	// needsField is an empty file of records in a job that names no field. holdsStrings says that a later one had no need of a field.
	needsField   *job.File
	holdsStrings bool
	// mayGroup says that some file may have the field that names the groups.
	mayGroup bool
	tables   tables
}

// List finds the files of a job whose settings have been checked, and records their versions. Each input must match at least one file.
func List(ctx context.Context, files store.Store, spec job.Spec, request Request) (*Listing, error) {
	listing := &Listing{spec: spec, identifier: format.NewIdentifier(spec), cores: request.Cores, spillDir: request.SpillDir}
	err := listing.startSpool()
	if err != nil {
		return nil, err
	}
	request.Out = store.ResolveLinks(request.Out)
	l := &lister{Request: request, spec: spec, scratch: store.ResolveLinks(spec.Scratch), store: files, listing: listing, seen: map[[12]byte]struct{}{}}
	l.tables = tables{candidates: map[job.Location]bool{}, inputs: map[job.Location][]*tableInput{}}
	for _, typed := range request.Inputs {
		if err = l.list(ctx, typed); err != nil {
			break
		}
	}
	if err == nil {
		err = l.settle(ctx)
	}
	if err == nil {
		listing.pinLiveLogs()
		err = listing.inspect(ctx, files, listing.largest.top())
	}
	if err != nil {
		listing.Close()
		return nil, err
	}
	return listing, nil
}

// settle decides what depends on all the inputs together.
func (l *lister) settle(ctx context.Context) (err error) {
	if err := l.keepCurrentRows(ctx); err != nil {
		return err
	}
	if err := l.keepAllowedPartitions(); err != nil {
		return err
	}
	dataset := l.json.Dataset(l.spec.Reading)
	if file := cmp.Or(l.needsField, dataset); file != nil && !l.holdsStrings {
		if err := l.checkWithoutField(ctx, *file); err != nil {
			return err
		}
	}
	spec := l.spec
	if dataset != nil {
		spec.Reading.InputFormat = format.JSON
	} else if spec.Reading.By != "" && !l.mayGroup {
		return ErrNoGroups
	}
	if spec, err = result.Sum(spec, l.results.described, l.listing.Files+l.results.inArchives); err != nil || spec.Reading.InputFormat == l.spec.Reading.InputFormat {
		l.listing.spec = spec
		return err
	}
	// What each file costs, and where it may be cut, has changed with its format.
	l.listing.spec, l.listing.identifier = spec, format.NewIdentifier(spec)
	return l.listing.rewrite(func(*listed) (bool, error) { return true, nil })
}

func (l *lister) keepAllowedPartitions() error {
	if len(l.spec.Reading.Where) == 0 {
		return nil
	}
	all, consulted := l.listing.Files, l.spec.Reading.Consulted()
	err := l.listing.rewrite(func(file *listed) (bool, error) {
		if where.FoldersAllow(l.spec.Reading.Where, file.File) {
			return true, nil
		}
		for i, field := range consulted {
			if _, found := file.PartitionValue(field); found {
				l.spec.FoundInFolders |= 1 << i
			}
		}
		return false, nil
	})
	if l.listing.LeftOut = all - l.listing.Files; err == nil && l.listing.Files == 0 && all > 0 {
		return fmt.Errorf("--where %w, since every one is in a folder that fails it: check the value", ErrNoFiles)
	}
	return err
}

func (l *lister) checkWithoutField(ctx context.Context, file job.File) error {
	err := input.CheckWithoutField(ctx, l.spec, file, input.Opener(ctx, l.store, l.spec, file))
	l.holdsStrings = err == nil
	return err
}

func (l *lister) list(ctx context.Context, typed string) error {
	if typed == StandardInput {
		return l.addStream(ctx, record.StandardInputName, record.StandardInputName, func() (io.ReadCloser, error) { return io.NopCloser(l.Stdin), nil })
	}
	at, err := job.ParseLocation(typed)
	if err != nil {
		return err
	}
	skipped := l.listing.Skipped
	l.found, l.current = 0, at
	if l.sums() {
		l.results.survey = result.Survey{}
	}
	if at.IsS3() {
		err = l.listS3(ctx, at)
	} else {
		err = l.listLocal(ctx, typed, at)
	}
	if err == nil {
		err = l.settleDescriptions(ctx)
	}
	if err == nil {
		err = l.checkResults(l.results.survey)
	}
	switch {
	case err != nil || l.found > 0:
		return err
	case l.listing.Skipped > skipped && len(l.spec.Filter.Include) == 0:
		return fmt.Errorf("input %s %w except dot names, bookkeeping files or pipes: "+
			"name the ones that you want, or add --hidden to read all dot names and bookkeeping files", typed, ErrNoFiles)
	case len(l.spec.Filter.Include)+len(l.spec.Filter.Exclude) > 0:
		return fmt.Errorf("input %s %w: check it against --include and --exclude", typed, ErrNoFiles)
	default:
		return fmt.Errorf("input %s %w: check the name", typed, ErrNoFiles)
	}
}

// noteEntry sees each name in a folder, whether or not it is read. whole says that the input asks for the folder itself.
func (l *lister) noteEntry(ctx context.Context, folder job.Location, name string, whole bool) error {
	if l.tables.noteEntry(folder, name); !whole {
		return nil
	}
	return l.noteResultEntry(ctx, folder, name)
}

// add puts a file in the listing unless it is there already. Its identity is its location with links resolved.
func (l *lister) add(ctx context.Context, file listed, identity job.Location) error {
	if l.holdsBack(file, identity) {
		return nil
	}
	return l.addData(ctx, file, identity)
}

func (l *lister) addData(ctx context.Context, file listed, identity job.Location) error {
	if l.Out != "" && identity.Within(l.Out) {
		return fmt.Errorf("input %s is inside OUT: choose an OUT that holds none of the input", file.Location)
	}
	if identity == l.Report {
		return fmt.Errorf("input %s is also the --report: choose another name for the report", file.Location)
	}
	l.found++
	reading := l.spec.Reading
	if isMarker(file.Location, reading) {
		return nil
	}
	k, err := l.listing.identifier.Identify(file.File, format.Head{})
	if err != nil {
		return fmt.Errorf("%s %w", file.Location, err)
	}
	if err := cmp.Or(l.refusePart(ctx, file.Location), l.results.survey.NoteChosen(file.File)); err != nil {
		return err
	}
	if k.Archive == "" {
		file.FoundAs = ""
	}
	if file.Size > 0 || file.Stream > 0 {
		l.json.Add(file.File, k)
	}
	// A pipe cannot be looked into yet, so its task does that. An empty file has no fields to show, but a later one may.
	if reading.Field == "" && k.NeedsField() && file.Stream == 0 && !l.holdsStrings {
		if l.needsField = new(file.File); file.Size > 0 {
			if err := l.checkWithoutField(ctx, file.File); err != nil {
				return err
			}
		}
	}
	_, inPartition := file.PartitionValue(reading.By)
	l.mayGroup = l.mayGroup || inPartition || !k.IsPlain()
	if k.ReadsRanges && file.Stream == 0 {
		l.tables.noteParquet(file.Location, file.Location == l.current)
	}
	digest := sha256.Sum256([]byte(identity))
	if _, seen := l.seen[[12]byte(digest[:])]; seen {
		return nil
	}
	l.seen[[12]byte(digest[:])] = struct{}{}
	if l.sums() && k.Archive != "" && file.Stream == 0 {
		if err := l.surveyArchive(ctx, file.File); err != nil {
			return err
		}
	}
	return l.listing.add(file)
}

// isMarker recognizes the files of an earlier result that hold no counts.
func isMarker(at job.Location, reading job.Reading) bool {
	return reading.InputFormat == job.CountsInput && result.IsMarker(at.Base())
}

func (l *lister) addStream(ctx context.Context, name, identity job.Location, open func() (io.ReadCloser, error)) error {
	l.listing.streams = append(l.listing.streams, input.NewPipe(name, open))
	return l.add(ctx, listed{File: job.File{Location: name}, Stream: len(l.listing.streams)}, identity)
}

// newSelector prepares to list a folder. Its identity is its location with links resolved.
func (l *lister) newSelector(identity job.Location, pattern string) (pathfilter.Selector, error) {
	s, err := pathfilter.New(pattern, l.spec.Filter)
	if err != nil {
		return s, err
	}
	if l.isArchive(pattern) {
		s = s.OfArchives(l.isArchive)
	}
	l.tables.noteFolder(identity, s)
	// A later run of the same command must not count this run's output.
	if name, below := l.Out.Join(result.PartName(job.Writing{}, 0)).Below(identity); l.Out != "" && below && s.Covers(name) {
		return s, fmt.Errorf("OUT %s is inside the input %s: choose an OUT elsewhere", l.Out, identity)
	}
	if name, below := l.Report.Below(identity); l.Report != "" && below && s.Reads(name) {
		return s, fmt.Errorf("--report %s is inside the input %s, so a later run would count it: put the report elsewhere, or --exclude it", l.Report, identity)
	}
	return s, nil
}

func (l *lister) isArchive(name string) bool {
	return l.listing.identifier.Expect(job.File{Location: job.Location(name)}).Archive != ""
}

// splitGlob splits a location that does not exist into a folder and a pattern below it.
// A leading part that exists is a folder, even if its name holds wildcard characters.
func splitGlob(at job.Location, exists func(job.Location) (bool, error)) (folder job.Location, pattern string, err error) {
	text := string(at)
	if !at.IsS3() {
		text = filepath.ToSlash(text)
	}
	for cut := len(text); ; {
		if cut = strings.LastIndexByte(text[:cut], '/'); cut < 0 {
			return "", "", nil
		}
		folder, pattern = at[:cut], text[cut+1:]
		if !at.IsS3() {
			folder = job.Location(filepath.Clean(string(at[:cut+1])))
		}
		if !strings.ContainsAny(string(folder), pathfilter.Wildcards) {
			return folder, pattern, nil
		}
		if ok, err := exists(folder); ok || err != nil {
			return folder, pattern, err
		}
	}
}
