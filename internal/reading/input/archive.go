package input

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/archive"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/reading/pathfilter"
	"github.com/wordmill/wordmill/internal/result"
)

// archiveReader reads one piece of an archive, as if the archive were a folder.
type archiveReader struct {
	*task
	archive  job.Piece
	selector pathfilter.Selector
	// selected counts the members that passed the filter, in this piece or not.
	selected int64
	survey   format.JSONSurvey
}

func (t *task) readArchive(c *content) error {
	selector, err := pathfilter.New("", t.spec.Filter)
	if err != nil {
		return err
	}
	// The progress is that of the archive's stored bytes, and not that of its members.
	defer func(stored *atomic.Int64) { t.progress = stored }(t.progress)
	t.progress = new(atomic.Int64)
	if t.archiveDecoder == nil {
		t.archiveDecoder, t.memberStart = compressed.NewArchiveDecoder(t.records.Budget), make([]byte, memberStartSize)
	}
	defer t.archiveDecoder.Shrink()

	a, root, file := archiveReader{task: t, archive: c.Piece, selector: selector}, selector.StartBelow(c.FoundAs), c.compressedFile()
	for member, err := range archive.Members(c.kind.Archive, file, c.Start, c.End, t.archiveDecoder) {
		if err != nil {
			return explainDamage(c.Location, err)
		}
		if err := a.visit(member, root); err != nil {
			return err
		}
	}
	if !archive.YieldsAll(c.kind.Archive, file, c.Start, c.End) {
		return nil
	}
	if a.selected == 0 && c.FoundAs == "" {
		return fmt.Errorf("input %s holds no files to read: check it against --include and --exclude, or add --hidden to read dot names", c.Location)
	}
	if sample := a.survey.Dataset(t.spec.Reading); sample != nil {
		// The member has been passed, so its fields cannot be listed.
		return RefuseWithoutField(t.ctx, t.spec, job.File{Location: sample.Location}, nil)
	}
	return nil
}

// visit applies the rules by which the planner chooses the files of a folder.
func (a *archiveReader) visit(member archive.Member, state pathfilter.State) error {
	name := strings.TrimPrefix(path.Clean("/"+member.Name), "/")
	for step := range strings.SplitSeq(name, "/") {
		var ok bool
		if state, ok = a.selector.Advance(state, step); !ok {
			return nil
		}
	}
	// The version keeps two members of one name apart.
	file := job.File{Location: a.archive.Location + "/" + job.Location(printable(name)), Size: member.Size, Version: strconv.FormatInt(a.selected, 10)}
	switch k, err := a.identifier.Identify(file, format.Head{}); {
	case !a.selector.Selects(state):
		if member.HasStart && a.selector.SelectsWithHidden(state) {
			a.records.Counters.SkipMember(file.Location)
		}
		return nil
	case k.IsResult && path.Base(name) == result.SuccessName:
		return nil
	case err != nil:
		return fmt.Errorf("%s %w", file.Location, err)
	case k.Archive != "":
		return fmt.Errorf("%s is an archive inside an archive, which Wordmill cannot read: unpack it, or leave it out with --exclude", file.Location)
	default:
		a.selected++
		return a.readMember(member, file, k)
	}
}

func (a *archiveReader) readMember(member archive.Member, file job.File, k format.Kind) error {
	piece := job.Piece{File: file, Start: member.Start, End: member.End}
	if member.Size > 0 {
		a.survey.Add(file, k)
	}
	if k.Division(file) != format.Anywhere {
		if piece.Start, piece.End = 0, member.Size; !member.HasStart {
			return nil
		}
	}
	content := memberContent{Member: member}
	var err error
	if piece.Start < piece.End {
		if err = content.load(a.records.Budget, a.memberStart); err == nil {
			err = a.count(source{piece, content.open}, k)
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
func (a *archiveReader) count(src source, k format.Kind) error {
	hasField := a.spec.Reading.Field != ""
	if !hasField && k.NeedsField() {
		return RefuseWithoutField(a.ctx, a.spec, src.File, src.open)
	}
	if hasField && format.IsNamedAsDescription(src.Location) {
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
