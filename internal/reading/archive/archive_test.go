package archive

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"context"
	"encoding/binary"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/testenv"
)

// One member is large enough to be shared among pieces.
var members = testenv.Files{"a.txt": "red fox", "d/empty": "", "d/large": strings.Repeat("0123456789", minShared/9), "d/词": testenv.Prose(1, 5000)}

func pack(t *testing.T, format job.ArchiveFormat) string {
	t.Helper()
	var stored strings.Builder
	tarWriter, zipWriter := tar.NewWriter(&stored), zip.NewWriter(&stored)
	closer, err := io.Closer(zipWriter), error(nil)
	if format == job.Tar {
		closer, err = tarWriter, tarWriter.WriteHeader(&tar.Header{Name: "d/", Typeflag: tar.TypeDir})
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		var headerErr error
		w := io.Writer(tarWriter)
		if format == job.Tar {
			headerErr = tarWriter.WriteHeader(&tar.Header{Name: name, Size: int64(len(members[name]))})
		} else {
			w, headerErr = zipWriter.Create(name)
		}
		_, writeErr := io.WriteString(w, members[name])
		err = cmp.Or(err, headerErr, writeErr)
	}
	if err = cmp.Or(err, closer.Close()); err != nil {
		t.Fatal(err)
	}
	return stored.String()
}

// unpack reads an archive in some pieces, and joins the ranges of each member that they hold.
func unpack(format job.ArchiveFormat, stored string, pieces int64) (files testenv.Files, starts int, _ error) {
	file := compressed.File{File: job.File{Size: int64(len(stored))}, Open: func(offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(stored[offset:][:length])), nil
	}}
	files = testenv.Files{}
	for i := range pieces {
		decoder := compressed.NewArchiveDecoder(context.Background(), buffer.NewBudget(1<<30))
		for member, err := range Members(format, file, file.Size*i/pieces, file.Size*(i+1)/pieces, decoder) {
			if member.HasStart {
				starts++
			}
			if err != nil {
				return nil, 0, err
			} else if !member.HasStart && member.Start == member.End {
				continue
			}
			content, err := member.Open()
			if err != nil {
				return nil, 0, err
			}
			text, err := io.ReadAll(content)
			if err != nil {
				return nil, 0, err
			}
			files[member.Name] += string(text[member.Start:member.End])
		}
	}
	return files, starts, nil
}

func TestPiecesHoldEachByteOfEachMemberOnce(t *testing.T) {
	t.Parallel()
	for _, format := range []job.ArchiveFormat{job.Tar, job.Zip} {
		stored := pack(t, format)
		if shown := BySignature([]byte(stored)); shown != format {
			t.Errorf("%s is taken for %q", format, shown)
		}
		for _, pieces := range []int64{1, 2, 7, 30} {
			if files, starts, err := unpack(format, stored, pieces); err != nil || starts != len(members) || !maps.Equal(files, members) {
				t.Errorf("%s in %d pieces gives %d members, %d starts and %v", format, pieces, len(files), starts, err)
			}
		}
	}
}

func TestAnArchiveThatIsCutShortFails(t *testing.T) {
	t.Parallel()
	for _, format := range []job.ArchiveFormat{job.Tar, job.Zip} {
		stored := pack(t, format)
		// The second is where a member of the tar archive ends.
		for _, size := range []int{100, 3 * 512, len(stored) / 2, len(stored) - 1100} {
			if _, _, err := unpack(format, stored[:size], 2); err == nil {
				t.Errorf("%d of the %d bytes of %s give no error", size, len(stored), format)
			}
		}
	}
}

func TestAMemberThatDoesNotMatchItsChecksumFails(t *testing.T) {
	t.Parallel()
	checksum := binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE([]byte(members["a.txt"])))
	if _, _, err := unpack(job.Zip, strings.ReplaceAll(pack(t, job.Zip), string(checksum), "none"), 1); err == nil {
		t.Error("there is no error")
	}
}

func TestSomeSuffixesNameACompressionToo(t *testing.T) {
	t.Parallel()
	for suffix, want := range map[string]string{".zip": "zip", ".tar": "tar", ".tgz": "tar.gz", ".tbz2": "tar.bz2", ".gz": ""} {
		if format, compression := BySuffix(suffix); string(format)+string(compression) != want {
			t.Errorf("%s names %q and %q", suffix, format, compression)
		}
	}
}
