package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"sync/atomic"

	"github.com/wordmill/wordmill/internal/counting/group"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/archive"
	"github.com/wordmill/wordmill/internal/reading/format"
	"github.com/wordmill/wordmill/internal/reading/record"
	"github.com/wordmill/wordmill/internal/result"
)

// RefuseResult is the error for a result that a job would count as text. Its folder ends with a separator.
func RefuseResult(folder job.Location) error {
	return fmt.Errorf("%s is a result, whose numbers would be counted as words: give --input-format counts to sum it, or --input-format text to count it as it is%s",
		folder, record.OrLeaveOut(folder))
}

// countRows reads the open piece of an earlier result.
func (c *counter) countRows(f *format.Format) error {
	var inGroup *string
	for row, err := range f.Rows(c.src) {
		if err != nil {
			return err
		}
		word := row.Word
		switch {
		case len(word) > words.MaxLength:
			err = longWordError{offset: row.Offset}
		case c.src.Reading.By == "":
			word = row.Key()
		case inGroup == nil || !row.HasGroup || row.Group != *inGroup:
			inGroup, err = new(row.Group), c.enterGroup(row)
		}
		if err == nil {
			err = c.counted.AddCount(nil, word, row.Count)
		}
		if err != nil {
			return err
		}
	}
	return c.counted.Flush()
}

func (c *counter) enterGroup(row *result.Row) error {
	switch {
	case !row.HasGroup:
		return record.Error{What: "a word with no group", Offset: row.Offset, Cause: errors.New(
			"--by group takes only results that were counted with --by or --by-file")}
	case len(row.Group) > group.MaxStoredName:
		return record.Error{What: "a group's name that is too long", Offset: row.Offset, Cause: fmt.Errorf(
			"no result has one of more than %d KiB", group.MaxStoredName>>10)}
	}
	if err := c.counted.Flush(); err != nil {
		return err
	}
	return c.documents.Begin(Document{File: c.src.Location, Name: []byte(row.Group)})
}

// SurveyArchive describes the folders of an archive. It also returns how many files the job reads from it.
func SurveyArchive(ctx context.Context, spec job.Spec, file job.File, open record.Opener) (_ result.Survey, files int64, _ error) {
	filter, err := newMemberFilter(spec, file)
	if err != nil {
		return nil, 0, err
	}
	c := newOpener(ctx, spec, sampleMemory, new(atomic.Int64)).newContent(whole(file, open))
	if c.kind, err = c.identifier.Identify(file, format.Head{Read: c.fetchHead}); err != nil {
		return nil, 0, c.finish(err)
	}
	survey := result.Survey{}
	for member, err := range archive.Members(c.kind.Archive, c.compressedFile(), 0, file.Size, c.records.Decoder) {
		if err != nil {
			return nil, 0, cmp.Or(c.close(), explainDamage(file.Location, err))
		}
		at := filter.locate(member.Name)
		if _, ok := filter.follow(path.Dir(cleanName(member.Name))); !ok {
			continue
		}
		switch survey.NoteEntry(at.Folder(), at.Base()); {
		case at.Base() == result.ManifestName:
			var content io.Reader
			if content, err = member.Open(); err == nil {
				var manifest *result.Manifest
				manifest, err = result.DecodeManifest(at, content)
				survey.NoteManifest(at.Folder(), manifest)
			}
		case !result.IsMarker(at.Base()) && filter.reads(member.Name):
			files++
			err = survey.NoteChosen(job.File{Location: at, Size: member.Size})
		}
		if err != nil {
			return nil, 0, cmp.Or(c.close(), err)
		}
	}
	return survey, files, c.close()
}
