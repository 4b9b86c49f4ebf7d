package input

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/archive"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/support/spill"
)

// maxLinks bounds the memory for the links of one archive.
const maxLinks = 100_000

// links are the members of a tar whose content is stored under another name. As in the unpacked folder,
// each hard link is a file of its own, and a symbolic link counts only if its target is not read anyway.
type links struct {
	// byTarget has the names of the links to each member, and symbolic has the members that a symbolic link is read for.
	byTarget map[string][]string
	symbolic map[string]bool
	count    int
}

func (a *archiveReader) noteLink(link archive.Member) error {
	l, target := &a.links, cleanName(link.Target)
	// A file that tar was given twice is stored the second time as a link to itself.
	if target == cleanName(link.Name) || link.IsSymbolic && (a.reads(target) || l.symbolic[target]) {
		return nil
	}
	if l.count++; l.count == 1 {
		l.byTarget, l.symbolic = map[string][]string{}, map[string]bool{}
	} else if l.count > maxLinks {
		return fmt.Errorf("%s has more than %s links to follow: unpack it", a.archive.Location, humanize.Comma(maxLinks))
	}
	l.byTarget[target], l.symbolic[target] = append(l.byTarget[target], link.Name), l.symbolic[target] || link.IsSymbolic
	return nil
}

// readLinks goes through the archive a second time, for the content of its links. Only the piece that has seen them all does so.
func (a *archiveReader) readLinks(file compressed.File) error {
	if a.links.count == 0 {
		return nil
	}
	done := map[string]bool{}
	for member, err := range archive.Members(job.Tar, file, 0, file.Size, a.archiveDecoder) {
		if err != nil {
			return explainDamage(file.Location, err)
		}
		target := cleanName(member.Name)
		names := a.links.byTarget[target]
		if len(names) == 0 || member.IsSymbolic || member.Target != "" && cleanName(member.Target) == target {
			continue
		}
		if done[target] || member.Target != "" {
			return a.refuseLink(target)
		}
		done[target] = true
		if err := a.readAs(member, names); err != nil {
			return err
		}
	}
	// A symbolic link may lead to a folder, or out of the archive.
	for _, target := range slices.Sorted(maps.Keys(a.links.byTarget)) {
		if !done[target] && !a.links.symbolic[target] {
			return a.refuseLink(target)
		}
	}
	return nil
}

// readAs counts a member once under each name. To open a large one again would mean to decompress all before it again, so that goes through a copy.
func (a *archiveReader) readAs(member archive.Member, names []string) error {
	if len(names) > 1 && member.Size > memberStartSize {
		copied, err := spill.Create(a.spillDir)
		if err != nil {
			return err
		}
		defer copied.Close()
		original := memberContent{Member: member}
		if _, err := io.Copy(copied, &memberRange{&original, 0}); original.failure != nil {
			return explainDamage(a.locate(member.Name), original.failure)
		} else if err != nil {
			return err
		}
		member.Open = func() (io.Reader, error) { return io.NewSectionReader(copied, 0, member.Size), nil }
	}
	content := &memberContent{Member: member}
	for _, name := range names {
		if err := a.readSelected(content, a.locate(name)); err != nil {
			return err
		}
	}
	return nil
}

func (a *archiveReader) refuseLink(target string) error {
	link := a.locate(a.links.byTarget[target][0])
	return fmt.Errorf("%s is a link to %s, but the archive does not have exactly one file of that name: unpack it%s", link, printable(target), record.OrLeaveOut(link))
}
