package input

import (
	"cmp"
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
	"github.com/wordmill/wordmill/internal/reading/pathfilter"
)

// archiveReader reads one piece of an archive, as if the archive were a folder.
type archiveReader struct {
	*task
	archive  source
	selector pathfilter.Selector
	root     pathfilter.State
	// selected counts the members that passed the filter, in this piece or not.
	selected int64
	survey   JSONSurvey
}

func (t *task) readArchive(src source, k Kind) error {
	selector, err := pathfilter.New("", pathfilter.Filter{Include: t.members.Include, Exclude: t.members.Exclude}, t.members.Hidden)
	if err != nil {
		return err
	}
	head, err := t.storedHead(src)
	if err != nil {
		return err
	}
	if err := checkPointer(head); err != nil {
		return fmt.Errorf("%s %w", src.Location, err)
	}
	// An archive's own signature comes first, because a download may have lost its compression and kept its name.
	if k.Compression = cmp.Or(compressed.BySignature(head), k.Compression); archive.BySignature(head) == k.Archive {
		k.Compression = ""
	}
	stored := t.meter(src, src.Start, src.End)
	a := archiveReader{task: t, archive: src, selector: selector, root: selector.StartBelow(src.FoundAs)}
	err = a.readMembers(k.Archive, compressed.File{File: src.File, Format: k.Compression, Open: stored.open})
	return cmp.Or(stored.failure, err)
}

func (a *archiveReader) readMembers(format job.ArchiveFormat, file compressed.File) error {
	// The progress is that of the archive's stored bytes, and not that of its members.
	defer func(stored *atomic.Int64) { a.progress = stored }(a.progress)
	a.progress = new(atomic.Int64)
	if a.archiveDecoder == nil {
		a.archiveDecoder, a.memberStart = compressed.NewArchiveDecoder(a.budget), make([]byte, memberStartSize)
	}
	defer a.archiveDecoder.Shrink()
	for member, err := range archive.Members(format, file, a.archive.Start, a.archive.End, a.archiveDecoder) {
		if err != nil {
			return explainDamage(a.archive.Location, err)
		}
		if err := a.visit(member); err != nil {
			return err
		}
	}
	if !archive.YieldsAll(format, file, a.archive.Start, a.archive.End) {
		return nil
	}
	if a.selected == 0 && a.archive.FoundAs == "" {
		return fmt.Errorf("input %s holds no files to read: check it against --include and --exclude, or add --hidden to read dot names", a.archive.Location)
	}
	if sample := a.survey.Dataset(); sample != nil && a.reading.Format == job.FormatByName && a.reading.Field == "" {
		// The member has been passed, so its fields cannot be listed.
		return refuseWithoutField(a.ctx, source{Piece: job.Piece{File: job.File{Location: sample.Location}}}, a.reading)
	}
	return nil
}

// visit applies the rules by which the planner chooses the files of a folder.
func (a *archiveReader) visit(member archive.Member) error {
	name := strings.TrimPrefix(path.Clean("/"+member.Name), "/")
	state := a.root
	for step := range strings.SplitSeq(name, "/") {
		var ok bool
		if state, ok = a.selector.Advance(state, step); !ok {
			return nil
		}
	}
	at := a.archive.Location + "/" + job.Location(printable(name))
	switch k := KindOf(at, a.reading); {
	case !a.selector.Selects(state):
		if member.HasStart && a.selector.SelectsWithHidden(state) {
			a.counters.SkipMember(at)
		}
		return nil
	case a.reading.Format == job.CountsInput && path.Base(name) == job.SuccessName:
		return nil
	case k.Unsupported:
		return fmt.Errorf("%s is a %s file, which Wordmill cannot read: unpack it, or leave it out with --exclude", at, k.Suffix)
	case k.Archive != "":
		return fmt.Errorf("%s is an archive inside an archive, which Wordmill cannot read: unpack it, or leave it out with --exclude", at)
	default:
		a.selected++
		return a.readMember(member, at, k)
	}
}

func (a *archiveReader) readMember(member archive.Member, at job.Location, k Kind) error {
	// The version keeps two members of one name apart.
	piece := job.Piece{File: job.File{Location: at, Size: member.Size, Version: strconv.FormatInt(a.selected, 10)}, Start: member.Start, End: member.End}
	if member.Size > 0 {
		a.survey.Add(piece.File, k)
	}
	if k.Compression != "" || k.Format == job.ParquetInput || a.charset.IsStateful() {
		if piece.Start, piece.End = 0, member.Size; !member.HasStart {
			return nil
		}
	}
	content := memberContent{Member: member}
	var err error
	if piece.Start < piece.End {
		if err = content.load(a.budget, a.memberStart); err == nil {
			err = a.count(source{piece, content.open}, k)
		}
		if err == nil && piece.End == piece.Size {
			content.verify()
		}
	} else if member.HasStart {
		a.counters.Members++
	}
	if content.failure != nil {
		return explainDamage(at, content.failure)
	}
	return err
}

// count reads a member, unless it only describes a dataset.
func (a *archiveReader) count(src source, k Kind) error {
	whole := src
	whole.Start, whole.End = 0, src.Size
	if a.reading.Field == "" && k.HasFields() {
		return refuseWithoutField(a.ctx, whole, a.reading)
	}
	if a.reading.Field != "" && IsNamedAsDescription(src.Location) {
		if description, err := isDescription(a.ctx, whole, a.reading); description || err != nil {
			if src.Start == 0 {
				a.counters.SkipMember(src.Location)
			}
			return err
		}
	}
	if src.Start == 0 {
		a.counters.Members++
	}
	return a.readFile(src, k)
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
