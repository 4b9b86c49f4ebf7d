package report

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/result/profile"
	"github.com/wordmill/wordmill/internal/store"
)

// signature is near the start of every report, and tells it from the user's other files.
const signature = `<meta name="generator" content="Wordmill report">`

// A suffix of letters promises a format. A name may also have none, or end in something else, such as a date.
var otherFormat, htmlSuffix = regexp.MustCompile(`^\.[A-Za-z]+[0-9]?$`), regexp.MustCompile(`(?i)^\.html?$`)

// File is a place on the local disk for a report.
type File struct {
	// Path is absolute, and its links are resolved.
	Path      job.Location
	overwrite bool
}

// NewFile checks that a report could be written to a path, and leaves no trace.
// Unless overwrite is set, the only files that may be replaced are earlier reports and empty files.
func NewFile(path string, overwrite bool) (File, error) {
	at, err := job.ParseLocation(path)
	if err != nil || at.IsS3() || path == "-" || os.IsPathSeparator(path[len(path)-1]) {
		return File{}, errors.New("a report must be a local file: give a name such as report.html")
	}
	if suffix := filepath.Ext(path); otherFormat.MatchString(suffix) && !htmlSuffix.MatchString(suffix) {
		return File{}, fmt.Errorf("a report is a page of HTML, so its name cannot end in %s: give a name such as report.html", suffix)
	}
	f := File{store.ResolveLinks(at), overwrite}
	if _, err := f.checkExisting(); err != nil {
		return f, err
	}
	temporary, err := f.createTemporary()
	if err != nil {
		return f, err
	}
	return f, errors.Join(temporary.Close(), os.Remove(temporary.Name()))
}

// Write puts a job's report in place in one step, so that nobody sees a part of it.
func (f File) Write(status job.Status, p *profile.Profile) error {
	var page bytes.Buffer
	if err := Write(&page, status, p); err != nil {
		return err
	}
	existing, err := f.checkExisting()
	if err != nil {
		return err
	}
	temporary, err := f.createTemporary()
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary.Name()) }() // It is gone already if all went well.
	if existing != nil {
		_ = temporary.Chmod(existing.Mode().Perm()) // Some file systems have no permissions.
	}
	_, err = page.WriteTo(temporary)
	if err = cmp.Or(err, temporary.Sync(), temporary.Close()); err == nil {
		err = os.Rename(temporary.Name(), string(f.Path))
	}
	return f.explain(err)
}

// checkExisting describes the file that a report would replace, or returns nil if there is none.
func (f File) checkExisting() (fs.FileInfo, error) {
	info, err := os.Lstat(string(f.Path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, f.explain(err)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("the report cannot replace %s, which is not an ordinary file: give a name such as report.html", f.Path)
	case f.overwrite || info.Size() == 0:
		return info, nil
	}
	file, err := os.Open(string(f.Path))
	if err != nil {
		return nil, f.explain(err)
	}
	defer file.Close()
	const headSize = 256
	head, err := io.ReadAll(io.LimitReader(file, headSize))
	if err == nil && !bytes.Contains(head, []byte(signature)) {
		return nil, fmt.Errorf("%s exists and is not a report: choose another name, or add --overwrite to replace it", f.Path)
	}
	return info, f.explain(err)
}

// createTemporary makes a hidden file beside the report. Unlike os.CreateTemp, it gives the usual permissions.
func (f File) createTemporary() (*os.File, error) {
	folder := filepath.Dir(string(f.Path))
	file, err := os.OpenFile(filepath.Join(folder, ".wordmill-report-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the report cannot be written, because the folder %s does not exist", folder)
	}
	return file, f.explain(err)
}

// explain names the report in an error, which may be nil, and not its temporary file.
func (f File) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the report %s cannot be written: %w", f.Path, cmp.Or(errors.Unwrap(err), err))
}
