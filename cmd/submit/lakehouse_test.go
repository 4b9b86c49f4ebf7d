package main

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/wordmill/wordmill/internal/testenv"
)

func TestADeltaTableGivesItsCurrentRows(t *testing.T) {
	t.Parallel()
	const byLanguage = " none 1;d/e Mühle 1;en mill 1;en new 1;"
	table := testenv.ReadFiles(t, "testdata/delta")
	without := func(part string) testenv.Files {
		files := maps.Clone(table)
		maps.DeleteFunc(files, func(name, _ string) bool { return strings.Contains(name, part) })
		return files
	}
	after := func(commit string) testenv.Files {
		files := maps.Clone(table)
		files["_delta_log/00000000000000000004.json"] = commit
		return files
	}
	added := after(`{"add":{"path":"x%20y/a.parquet","partitionValues":{"lang":"it"}}}`)
	added["x y/a.parquet"] = testenv.ReadFiles(t, "../../internal/reading/input/testdata")["types.parquet"]
	const flags = "--field=text --by=lang"
	checkAll(t, map[string]inFiles{
		"as written":          {files: table, flags: flags, want: byLanguage},
		"with hidden names":   {files: table, flags: flags + " --hidden", want: byLanguage},
		"without its log":     {files: table, flags: flags + " --exclude=_delta_log --include=*.parquet", want: byLanguage},
		"by commits alone":    {files: without("checkpoint"), flags: flags, want: byLanguage},
		"by its checkpoint":   {files: without("0000.json"), flags: flags, want: byLanguage},
		"a later column":      {files: table, flags: "--field=note", want: "added 1;"},
		"no such column":      {files: table, flags: "--field=body", refusal: `no record with the field "body"`},
		"values from the log": {files: added, flags: flags, want: byLanguage + "it a 1;it b 1;"},
		"a lost commit":       {files: without("0002.json"), flags: flags, refusal: "lacks version 2"},
		"a lost file":         {files: without("lang=d"), flags: flags, refusal: "is not complete"},
		"an excluded file":    {files: without("lang=d"), flags: flags + " --exclude=lang=d*", want: " none 1;en mill 1;en new 1;"},
		"deletion vectors":    {files: after(`{"protocol":{"minReaderVersion":3,"readerFeatures":["deletionVectors"]}}`), flags: flags, refusal: "deletion vectors"},
		"another feature":     {files: after(`{"protocol":{"minReaderVersion":3,"readerFeatures":["timestampNtz","typeWidening"]}}`), flags: flags, refusal: `"typeWidening"`},
		"column mapping":      {files: after(`{"metaData":{"configuration":{"delta.columnMapping.mode":"name"}}}`), flags: flags, refusal: "column mapping"},
		"a shallow clone":     {files: after(`{"add":{"path":"s3://other/a.parquet"}}`), flags: flags, refusal: "outside its folder"},
	})

	for _, in := range []string{"testdata/delta/lang=en", "testdata/*/lang=e?/*.parquet"} {
		wantText(t, submit(t, "", "--field=text", in, "-").succeeded(t), "mill\t1\nnew\t1\n")
	}
	target, err := filepath.Abs("testdata/delta/lang=en")
	must(t, err)
	if link := filepath.Join(t.TempDir(), "link"); os.Symlink(target, link) == nil && runtime.GOOS != "windows" {
		for _, in := range []string{link, filepath.Dir(link)} {
			wantText(t, submit(t, "", "--field=text", "--by=lang", in, "-").succeeded(t), "en\tmill\t1\nen\tnew\t1\n")
		}
	}
	named, _ := filepath.Glob("testdata/delta/lang=en/*.parquet")
	submit(t, "", append(named, "--field=text", "-")...).refused(t, 1, "give the table's own folder")
	submit(t, "", "-q", "--field=text", zipOf(t, table), "-").refused(t, 1, "Delta Lake")
}

func TestOtherTablesWithALogAreRefused(t *testing.T) {
	t.Parallel()
	data := testenv.ReadFiles(t, "../../internal/reading/input/testdata")["types.parquet"]
	for kind, log := range map[string]string{"Hudi": ".hoodie/hoodie.properties", "Iceberg": "metadata/00001-5f.metadata.json"} {
		dir := testenv.Files{"t/" + log: "{}", "t/data/a.parquet": data, "other/data/a.parquet": data, "other/metadata/a.parquet": data}.Write(t)
		for _, in := range []string{"", "/t", "/t/data", "/t/**/*.parquet", "/t/data/a.parquet"} {
			submit(t, "", "--field=text", dir+in, "-").refused(t, 1, kind, "export its current rows")
		}
		wantText(t, submit(t, "", "--field=text", "--exclude=t", dir, "-").succeeded(t), "a\t2\nb\t2\n")
	}
}
