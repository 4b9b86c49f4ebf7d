package input

import (
	"fmt"
	"hash/maphash"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/archive"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/reading/lakehouse"
	"github.com/wordmill/wordmill/internal/reading/pathfilter"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/result"
)

// archiveReader reads one piece of an archive, as if the archive were a folder.
type archiveReader struct {
	*task
	memberFilter
	// selected counts the members that passed the filter, in this piece or not.
	selected int64
	survey   format.JSONSurvey
	links    links
	// names has a hash of each selected name. It is nil unless the piece sees all the members.
	names map[uint64]struct{}
}

// memberFilter applies the rules by which the planner chooses the files of a folder.
type memberFilter struct {
	archive job.File
	pathfilter.Selector
	root pathfilter.State
}

func newMemberFilter(spec job.Spec, archive job.File) (memberFilter, error) {
	selector, err := pathfilter.New("", spec.Filter)
	return memberFilter{archive, selector, selector.StartBelow(archive.FoundAs)}, err
}

// follow goes to a member. If ok is false, the member is not read, and --hidden would not change that.
func (f memberFilter) follow(name string) (state pathfilter.State, ok bool) {
	state = f.root
	for step := range strings.SplitSeq(cleanName(name), "/") {
		if state, ok = f.Advance(state, step); !ok {
			break
		}
	}
	return state, ok
}

func (f memberFilter) reads(name string) bool {
	state, ok := f.follow(name)
	return ok && f.Selects(state)
}

func (f memberFilter) locate(name string) job.Location {
	return f.archive.Location + "/" + job.Location(printable(cleanName(name)))
}

func cleanName(name string) string { return strings.TrimPrefix(path.Clean("/"+name), "/") }

func (t *task) readArchive(c *content) error {
	filter, err := newMemberFilter(t.spec, c.File)
	if err != nil {
		return err
	}
	// The progress is that of the archive's stored bytes, and not that of its members.
	defer func(stored *atomic.Int64) { t.progress = stored }(t.progress)
	t.progress = new(atomic.Int64)
	if t.archiveDecoder == nil {
		t.archiveDecoder, t.memberStart = compressed.NewArchiveDecoder(t.ctx, t.records.Budget), make([]byte, memberStartSize)
	}
	defer t.archiveDecoder.Shrink()

	a, file := archiveReader{task: t, memberFilter: filter}, c.compressedFile()
	seesAll := archive.YieldsAll(c.kind.Archive, file, c.Start, c.End)
	if seesAll {
		a.names = map[uint64]struct{}{}
		defer t.records.Budget.Release(buffer.Names)
	}
	for member, err := range archive.Members(c.kind.Archive, file, c.Start, c.End, t.archiveDecoder) {
		if err != nil {
			return explainDamage(c.Location, err)
		}
		if err := a.visit(member); err != nil {
			return err
		}
	}
	if !seesAll {
		return nil
	}
	file.Open = c.stored.openUncounted
	if err := a.readLinks(file); err != nil {
		return err
	}

	if a.selected == 0 && c.FoundAs == "" {
		return fmt.Errorf("input %s holds no files to read: check it against --include and --exclude, or add --hidden to read dot names", c.Location)
	}
	if sample := a.survey.Dataset(t.spec.Reading); sample != nil {
		// The member has been passed, so its fields cannot be listed.
		return CheckWithoutField(t.ctx, t.spec, job.File{Location: sample.Location}, nil)
	}
	return nil
}

func (a *archiveReader) visit(member archive.Member) error {
	at := a.locate(member.Name)
	if err := a.refuseLayout(member, at); err != nil {
		return err
	}
	switch state, ok := a.follow(member.Name); {
	case !ok, a.spec.Reading.InputFormat == job.CountsInput && result.IsMarker(at.Base()):
		return nil
	case !a.Selects(state):
		if member.HasStart && a.SelectsWithHidden(state) {
			a.records.Counters.SkipMember(at)
		}
		return nil
	case member.Target != "":
		return a.noteLink(member)
	}
	return a.readSelected(&memberContent{Member: member}, at)
}

// refuseLayout refuses what only the planner could read rightly, and only if it were not in an archive.
func (a *archiveReader) refuseLayout(member archive.Member, at job.Location) error {
	name := cleanName(member.Name)
	if root, kind := lakehouse.RootOf(name); kind != "" && a.reads(root+"data.parquet") {
		return fmt.Errorf("%s/%s is %s table, whose files may hold rows that were deleted: unpack the archive%s",
			a.archive.Location, printable(root), kind, record.OrLeaveOut(at))
	}
	if at.Base() != result.ManifestName || !a.reads(path.Join(path.Dir(name), result.PartName(job.Writing{}, 0))) {
		return nil
	}
	switch reading := a.spec.Reading; {
	case reading.IsGuessed():
		return RefuseResult(at.Folder())
	case reading.InputFormat == job.CountsInput && a.archive.Archive != "":
		return fmt.Errorf("%s is a result in a pipe, where it cannot be checked: give its archive as a file", at.Folder())
	}
	return nil
}

func (a *archiveReader) readSelected(content *memberContent, at job.Location) error {
	if err := a.refuseRepeat(at); err != nil {
		return err
	}
	file := job.File{Location: at, Size: content.Size}
	switch k, err := a.identifier.Identify(file, format.Head{}); {
	case err != nil:
		return fmt.Errorf("%s %w", at, err)
	case k.Archive != "":
		return fmt.Errorf("%s is an archive inside an archive, which Wordmill cannot read: unpack it, or leave it out with --exclude", at)
	default:
		a.selected++
		return a.readMember(content, file, k)
	}
}

var nameSeed = maphash.MakeSeed()

// refuseRepeat refuses a second member of one name. It may be a newer version, as tar --update adds it, or another file altogether.
func (a *archiveReader) refuseRepeat(at job.Location) error {
	const bytesPerName = 24
	if a.names == nil {
		return nil
	}
	hash := maphash.String(nameSeed, string(at))
	if _, repeated := a.names[hash]; repeated {
		return fmt.Errorf("%s is in its archive twice, and unpacking would keep only the last: unpack the archive%s", at, record.OrLeaveOut(at))
	}
	a.names[hash] = struct{}{}
	if err := a.records.Budget.Hold(buffer.Names, bytesPerName*int64(len(a.names))); err != nil {
		// Twice the room keeps a task from starting again for each further name.
		return explainDamage(a.archive.Location, a.records.Budget.Check(buffer.Names, 2*bytesPerName*int64(len(a.names))))
	}
	return nil
}

func (a *archiveReader) readMember(content *memberContent, file job.File, k format.Kind) error {
	member := content.Member
	piece := job.Piece{File: file, Start: member.Start, End: member.End}
	if member.Size > 0 {
		a.survey.Add(file, k)
	}
	if k.Division(file) != format.Anywhere {
		if piece.Start, piece.End = 0, member.Size; !member.HasStart {
			return nil
		}
	}
	var err error
	if piece.Start < piece.End {
		if err = content.load(a.records.Budget, a.memberStart); err == nil {
			err = a.count(source{piece, content.open})
		}
		if err == nil && piece.End == piece.Size {
			content.verify()
		}
	} else if member.HasStart {
		a.records.Counters.Members++
	}
	if content.failure != nil {
		return explainDamage(file.Location, content.failure)
	}
	return err
}

// count reads a member, unless it only describes a dataset.
func (a *archiveReader) count(src source) error {
	if a.spec.Reading.Field != "" && format.IsNamedAsDescription(src.Location) {
		if description, err := IsDescription(a.ctx, a.spec, src.File, src.open); description || err != nil {
			if src.Start == 0 {
				a.records.Counters.SkipMember(src.Location)
			}
			return err
		}
	}
	if src.Start == 0 {
		a.records.Counters.Members++
	}
	return a.read(src)
}

// printable keeps a name from an archive from changing a terminal or a log. It uses
// escapes, so that names in another encoding stay different groups under --by-file.
func printable(name string) string {
	if utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl) {
		return name
	}
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}
