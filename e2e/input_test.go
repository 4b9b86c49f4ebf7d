//go:build unix

package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/wordmill/wordmill/internal/testenv"
)

func gzipMember(t *testing.T, text string) string {
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	_, _ = io.WriteString(w, text)
	must(t, w.Close())
	return member.String()
}

// inputCase is a job with either its output, or what its failure says.
type inputCase struct {
	files testenv.Files
	flags string
	// splitSize replaces the tiny default, for a file that is too large for that.
	splitSize string
	want      string
	skipped   int64
	says      []string
}

func inputCases(t *testing.T) map[string]inputCase {
	x, y := gzipMember(t, "x\n"), gzipMember(t, "y\n")
	const (
		bzippedX = "BZh91AY&SY\x2b\x3e\xcf\x7f\x00\x00\x00\xc0\x80\x00\x10\x00\x40\x20\x00\x21\x00\x82\xb1\x77\x24\x53\x85\x09\x02\xb3\xec\xf7\xf0"
		bzippedY = "BZh91AY&SY\xf9\x27\x0e\xa3\x00\x00\x00\xc0\x80\x00\x10\x00\x20\x20\x00\x21\x00\x82\xb1\x77\x24\x53\x85\x09\x0f\x92\x70\xea\x30"
		half     = "\t9223372036854775808\n"
	)
	shapes, err := os.ReadFile("../internal/reading/input/testdata/shapes.parquet")
	must(t, err)
	// The first has three blocks: x with 5,000 spaces, y, and z. The second lacks the middle one.
	blocks, err := hex.DecodeString("425a683931415926535962811f2a00002810a0c000004000800008200021100883285a0ae809cc50564994d653a39ba54000002420100000080800084020acc50564994d64f194c518000002420100000040800084020ac5dc914e14240adf643140")
	must(t, err)
	blockMissing, err := hex.DecodeString("425a683931415926535962811f2a00002810a0c000004000800008200021100883285a0ae809cc50564994d64f194c518000002420100000040800084020ac5dc914e14240adf64314")
	must(t, err)
	var zipped, tarred bytes.Buffer
	members := fstest.MapFS{"a.txt": {Data: []byte("x")}, "docs/b.txt.gz": {Data: []byte(y)}, "c.bin": {Data: []byte("\xff")}}
	zipper, tarrer := zip.NewWriter(&zipped), tar.NewWriter(&tarred)
	must(t, errors.Join(zipper.AddFS(members), zipper.Close(), tarrer.AddFS(members), tarrer.Close()))
	return map[string]inputCase{
		"archives": {
			files: testenv.Files{"a.zip": zipped.String(), "b.tgz": gzipMember(t, tarred.String())},
			flags: "--exclude=*.bin", splitSize: "400", want: "x\t2\ny\t2\n",
		},
		"bad member":          {files: testenv.Files{"a.tar": tarred.String()}, says: []string{"a.tar/c.bin", "offset 0"}},
		"no suffix":           {files: testenv.Files{"a": x, "b": string(zstd.EncodeTo(nil, []byte("y\n")))}, want: "x\t1\ny\t1\n"},
		"bzip2 blocks":        {files: testenv.Files{"a.bz2": string(blocks)}, splitSize: "100", want: "x\t1\ny\t1\nz\t1\n"},
		"missing bzip2 block": {files: testenv.Files{"a.bz2": string(blockMissing)}, splitSize: "100", says: []string{"a.bz2", "damaged"}},
		"joined gzip":         {files: testenv.Files{"a.gz": x + y}, want: "x\t1\ny\t1\n"},
		"joined bzip2":        {files: testenv.Files{"a.bz2": bzippedX + bzippedY}, splitSize: "100", want: "x\t1\ny\t1\n"},
		"joined zstd":         {files: testenv.Files{"a.zst": string(zstd.EncodeTo(zstd.EncodeTo(nil, []byte("x\n")), []byte("y\n")))}, want: "x\t1\ny\t1\n"},
		"empty gzip":          {files: testenv.Files{"a.gz": ""}},
		"cut gzip":            {files: testenv.Files{"good.gz": x, "second.gz": y[:len(y)-4]}, says: []string{"second.gz", "cut short"}},

		"GBK":          {files: testenv.Files{"a": "\xB4\xCA\xC6\xB5"}, flags: "--encoding=gbk", want: "词频\t1\n"},
		"GBK, no flag": {files: testenv.Files{"novel": "\xB4\xCA\xC6\xB5"}, says: []string{"novel", "offset 0", "--encoding"}},
		"UTF-16":       {files: testenv.Files{"a": "\xFF\xFEp\x00 \x00q\x00\n\x00p\x00"}, want: "p\t2\nq\t1\n"},

		"JSON Lines": {
			files: testenv.Files{"a.jsonl": `{"text":"p \ud83d q"}` + "\n" + `{"text":null}` + "\n" + `{"id":1}`},
			flags: "--field=text", want: "p\t1\nq\t1\n\uFFFD\t1\n", skipped: 2,
		},
		"malformed record": {files: testenv.Files{"a.jsonl": "{}\n{\n"}, flags: "--field=text", says: []string{"a.jsonl", "offset 3"}},
		"no field named":   {files: testenv.Files{"a.jsonl.gz": gzipMember(t, `{"body":""}`)}, says: []string{"--field", `"body"`}},
		"no such field":    {files: testenv.Files{"a.jsonl.gz": gzipMember(t, `{"body":""}`)}, flags: "--field=text", says: []string{"no record", `"body"`}},
		"no such field in many records": {
			files: testenv.Files{"a.jsonl": `{"body":""}` + "\n" + `{"title":""}`}, flags: "--field=text", says: []string{"no record", `"body", "title"`},
		},
		"Parquet": {files: testenv.Files{"a.parquet": string(shapes)}, flags: "--field=meta.title", splitSize: "300", want: "p\t1\nq\t1\n", skipped: 2},
		"a dataset in many shapes": {
			files: testenv.Files{
				"README.md": "# About", "000000_0": string(shapes), "a.json": "[\n {\"tags\": [\"a\", 404], \"score\": NaN},\n {\"meta\": {\"title\": \"p\"}}\n]",
				"b.csv": "Title\r\nid;tags\r\n1;\"a\r\nq\"\r\n",
			},
			flags: "--field=tags --field=meta.title", splitSize: "300", want: "404\t1\na\t3\np\t2\nq\t2\n", skipped: 2,
		},
		"no column named": {files: testenv.Files{"a.parquet": string(shapes)}, says: []string{"--field", `"meta.title"`}},

		"odd names": {files: testenv.Files{"k:1": "w", "k+1": "w", "k 1": "w", "k%2B1": "w"}, want: "w\t4\n"},

		"counts past 32 bits": {
			files: testenv.Files{"a": "w\t2147483648\n", "b": "w\t2147483648\n"}, flags: "--input-format=counts", want: "w\t4294967296\n",
		},
		"the greatest count": {
			files: testenv.Files{"a": "w" + half, "b": "w\t9223372036854775807\n"}, flags: "--input-format=counts", want: "w\t18446744073709551615\n",
		},
		"a total past 64 bits": {
			files: testenv.Files{"a": "v" + half, "b": "w" + half}, flags: "--input-format=counts --reducers=2", says: []string{"64 bits"},
		},
		"a count past 64 bits": {files: testenv.Files{"a": "w" + half, "b": "w" + half}, flags: "--input-format=counts", says: []string{"64 bits"}},
	}
}

func TestCorporaAsPeopleKeepThem(t *testing.T) {
	t.Parallel()
	shared := newCluster(t).withWorkers()
	for name, example := range inputCases(t) {
		key := strings.NewReplacer(" ", "-", ",", "").Replace(name)
		objects, folder := shared.put("in/"+key, example.files), example.files.Write(t)
		for way, c := range map[string]struct {
			*cluster
			args []string
		}{
			"objects":  {shared, []string{"--split-size=" + cmp.Or(example.splitSize, "7"), objects}},
			"uploaded": {shared, []string{folder}},
			"embedded": {shared.embedded(), []string{"--split-size=" + cmp.Or(example.splitSize, "5"), folder}},
		} {
			t.Run(key+"/"+way, func(t *testing.T) {
				out := "out/" + key + "/" + way
				example.check(c.in(t), out, slices.Concat(c.args, strings.Fields(example.flags), []string{"--json", c.s3(out)}))
			})
		}
	}
	shared.awaitClean()
}

func (example inputCase) check(c *cluster, out string, args []string) {
	submit, want := c.submit(args...), testenv.Files{}
	if example.says != nil {
		submit.Fail(1, example.says...)
	} else if want = (testenv.Files{"part-r-00000": example.want, "_SUCCESS": ""}); c.summary(submit).SkippedRecords != example.skipped {
		c.t.Errorf("got %s, want %d skipped records", submit.Stdout.String(), example.skipped)
	}
	c.get(out).MustBeResult(c.t, want)
}

func TestAPublicBucketNeedsNoCredentials(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.put("open", testenv.Files{"a.jsonl.gz": gzipMember(t, `{"text":"a"}`), "deep/b.jsonl": `{"text":"b"}`})
	anonymous := c.embedded().with("AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=", "AWS_REGION=",
		"AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+filepath.Join(t.TempDir(), "none"))
	anonymous.submit("--field=text", c.s3("open"), "-").Fail(1, "AWS_ACCESS_KEY_ID")

	must(t, c.minio.Client.SetBucketPolicy(t.Context(), c.bucket, fmt.Sprintf(`{"Version": "2012-10-17", "Statement": [
		{"Effect": "Allow", "Principal": "*", "Action": "s3:ListBucket", "Resource": "arn:aws:s3:::%s"},
		{"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::%[1]s/*"}]}`, c.bucket)))
	for in, want := range map[string]string{"open": "a\t1\nb\t1\n", "open/**/b.*": "b\t1\n", "open/a.jsonl.gz": "a\t1\n"} {
		wantText(t, anonymous.submit("--field=text", c.s3(in), "-").Succeed(), want)
	}
}
