package format

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/buffer"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/compressed"
	"github.com/wordmill/wordmill/internal/reading/record"
	writing "github.com/wordmill/wordmill/internal/result/parquet"
)

// sample says how to write files of a format for the contract that every record.Reader must meet.
type sample struct {
	// field is the one that holds the texts, if the format has records.
	field string
	// write returns a file with one document for each text.
	write func(texts ...string) string
	// malformed is a record that can be put after such a file, if the format can skip one.
	malformed string
	// isOneDocument says that the texts come back as one, and streams that a record gives its text as a Stream.
	isOneDocument, streams bool
}

func joined(header, template string) func(...string) string {
	return func(texts ...string) string {
		file := header
		for _, text := range texts {
			file += strings.NewReplacer("TEXT", text, "SIZE", strconv.Itoa(len(text))).Replace(template)
		}
		return file
	}
}

var samples = map[job.InputFormat]sample{
	"text":         {write: joined("", "TEXT\n"), isOneDocument: true},
	"lines":        {write: joined("", "TEXT\r\n")},
	"jsonl":        {field: "a.b", write: joined("", `{"n":1,"a":{"b":"TEXT"}}`+"\n"), malformed: "{oops\n"},
	"json":         {field: "a", write: joined("", "{\n \"a\": [\"TEXT\"]\n}\n"), malformed: "7\n"},
	"csv":          {field: "a", write: joined("n,a\n", "1,\"TEXT\"\n"), malformed: "1,2,3\n"},
	"tsv":          {field: "a", write: joined("n\ta\n", "1\tTEXT\n"), malformed: "1\t2\t3\n"},
	"unquoted-tsv": {field: "a", write: joined("n\ta\n", "\"\tTEXT\n"), malformed: "1\t2\t3\n"},
	"wet":          {field: "text", write: joined("", "WARC/1.0\r\nWARC-Type: conversion\r\nContent-Length: SIZE\r\n\r\nTEXT\r\n\r\n"), streams: true},
	"parquet":      {field: "word", write: writeParquet},
}

func writeParquet(texts ...string) string {
	var file strings.Builder
	w, err := writing.NewWriter(&file, writing.Options{})
	for _, text := range texts {
		err = cmp.Or(err, w.Add("", []byte(text), 1))
	}
	if err = cmp.Or(err, w.Close()); err != nil {
		panic(err)
	}
	return file.String()
}

var texts = []string{"red fox", "词 and 😀", "the end"}

// subject is a format under test.
type subject struct {
	*Format
	sample
	reading job.Reading
	// through, if set, stands between the file and the reader.
	through func(io.Reader) io.Reader
}

// open reads the piece of a file from start to end. It asks for the sample's field, and for one that no record has.
func (s subject) open(file string, start, end int) (record.Reader, error) {
	src := record.NewSource(context.Background(), s.reading, buffer.NewBudget(1<<30))
	src.Piece = job.Piece{File: job.File{Location: "file", Size: int64(len(file))}, Start: int64(start), End: int64(end)}
	if src.Fields, src.Counted = []string{s.field}, 1; s.HasRecords {
		src.Fields = append(src.Fields, "missing")
	}
	src.Open = func(offset, length int64) (io.ReadCloser, error) {
		stored := io.Reader(strings.NewReader(file[offset:][:length]))
		if s.through != nil {
			stored = s.through(stored)
		}
		return io.NopCloser(stored), nil
	}
	text, _ := src.Open(src.Start, src.End-src.Start)
	src.Text.Reset(text)
	return s.Open(src)
}

// read returns the values of a piece, without the ends of their lines, and "skipped" for each record that was.
func (s subject) read(file string, start, end int) (values []string, _ error) {
	r, err := s.open(file, start, end)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	take := func(value *record.Value) (err error) {
		if value.Stream != nil {
			value.Text, err = io.ReadAll(value.Stream)
		}
		values = append(values, strings.FieldsFunc(string(value.Text), func(r rune) bool { return r == '\n' })...)
		return err
	}
	for err == nil {
		if err = r.Next(); err == nil {
			err = r.Read(0, take)
		} else if errors.Is(err, record.ErrSkipped) {
			values, err = append(values, "skipped"), nil
		}
	}
	if err == io.EOF { //nolint:errorlint // An error that wraps io.EOF is not the end.
		return values, nil
	}
	return values, err
}

func (s subject) wantValues(t *testing.T, file string, want ...string) {
	t.Helper()
	if got, err := s.read(file, 0, len(file)); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestEveryFormatMeetsTheContract(t *testing.T) {
	t.Parallel()
	for _, f := range Formats {
		if f.Open == nil {
			continue // Package result tests the rows of an earlier result.
		}
		s, ok := samples[f.Name]
		if !ok {
			t.Errorf("the format %s has no sample", f.Name)
			continue
		}
		for name, test := range map[string]func(*testing.T, subject){
			"values":    valuesArriveInOrder,
			"fields":    fieldsAreDescribed,
			"pieces":    piecesHoldEachValueOnce,
			"invalid":   invalidBytesAreRefusedOrReplaced,
			"malformed": malformedRecordsAreRefusedOrSkipped,
			"cut short": damageIsExplained,
			"failure":   aFailureIsNotTheEnd,
			"identity":  theRowIsFound,
		} {
			t.Run(string(f.Name)+"/"+name, func(t *testing.T) { test(t, subject{Format: f, sample: s}) })
		}
	}
}

func valuesArriveInOrder(t *testing.T, s subject) {
	long := strings.Repeat("long ", 100_000) + "one"
	s.wantValues(t, s.write(long, "next"), long, "next")
	for _, s.through = range []func(io.Reader) io.Reader{nil, iotest.OneByteReader, iotest.DataErrReader} {
		s.wantValues(t, s.write(texts...), texts...)
		s.wantValues(t, s.write())
	}
}

// fieldsAreDescribed also holds that a record need not be read before the next one.
func fieldsAreDescribed(t *testing.T, s subject) {
	file := s.write(texts...)
	r, err := s.open(file, 0, len(file))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	records, want := 0, len(texts)
	for ; r.Next() == nil && records <= want; records++ {
		if r.Has(0) != record.Filled {
			t.Errorf("record %d lacks its field", records)
		}
		if s.HasRecords && (r.Has(1) != record.Absent || r.Read(1, func(*record.Value) error { return errors.New("a value") }) != nil) {
			t.Errorf("record %d has a field that the file lacks", records)
		}
	}
	if s.isOneDocument {
		want = 1
	}
	if records != want {
		t.Errorf("got %d records, want %d", records, want)
	}

	// A reader that is asked for no field offers the one that the file has.
	src := record.NewSource(context.Background(), s.reading, buffer.NewBudget(1<<30))
	src.Size, src.End = int64(len(file)), int64(len(file))
	src.Open = func(offset, length int64) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(file[offset:][:length])), nil
	}
	src.Text.Reset(strings.NewReader(file))
	if r, err = s.Open(src); err != nil {
		t.Fatal(err)
	}
	offered := map[string]bool{}
	for more := true; more; more = r.Next() == nil {
		r.ListFields(func(name string) { offered[name] = true })
	}
	if offered[s.field] != s.HasRecords {
		t.Errorf("the fields %v are offered", offered)
	}
}

func piecesHoldEachValueOnce(t *testing.T, s subject) {
	file := s.write(texts...)
	for cut := 1; cut < len(file); cut++ {
		if !s.ReadsRanges && !strings.Contains(s.Cuts.Separators, file[cut-1:cut]) {
			continue
		}
		first, firstErr := s.read(file, 0, cut)
		second, secondErr := s.read(file, cut, len(file))
		if err := cmp.Or(firstErr, secondErr); err != nil || !slices.Equal(slices.Concat(first, second), texts) {
			t.Errorf("a cut at %d gives %q, %q and %v", cut, first, second, err)
		}
	}
}

func invalidBytesAreRefusedOrReplaced(t *testing.T, s subject) {
	file := s.write("caf\xe9", "tea")
	// Whoever reads a stream checks it, so there the bytes may also pass as they are.
	got, err := s.read(file, 0, len(file))
	if invalid, ok := errors.AsType[charset.InvalidError](err); s.HasRecords && !s.streams && (!ok || invalid.Byte != 0xe9) {
		t.Errorf("got %q and %v", got, err)
	}
	if s.reading.OnInvalid = job.ReplaceInvalid; s.HasRecords {
		s.wantValues(t, file, "caf\uFFFD", "tea")
	}
}

func malformedRecordsAreRefusedOrSkipped(t *testing.T, s subject) {
	if s.CanSkip != (s.malformed != "") {
		t.Fatal("the sample must have a malformed record if, and only if, the format can skip one")
	} else if !s.CanSkip {
		return
	}
	before := s.write("first")
	file := before + s.malformed + strings.TrimPrefix(s.write("first", "last"), before)
	_, err := s.read(file, 0, len(file))
	if bad, ok := errors.AsType[record.Error](err); !ok || bad.Offset != int64(len(before)) {
		t.Errorf("got %#v, want an error at offset %d", err, len(before))
	}
	s.reading.SkipBadRecords = true
	s.wantValues(t, file, "first", "skipped", "last")
}

// damageIsExplained holds that an error is of a kind to which package input can add the file's name.
func damageIsExplained(t *testing.T, s subject) {
	file := s.write(texts...)
	for size := range len(file) {
		_, err := s.read(file[:size], 0, size)
		_, inFile := errors.AsType[record.FileError](err)
		_, inRecord := errors.AsType[record.Error](err)
		if _, invalid := errors.AsType[charset.InvalidError](err); err != nil && !inFile && !inRecord && !invalid {
			t.Errorf("the first %d bytes give %#v", size, err)
		}
	}
}

func aFailureIsNotTheEnd(t *testing.T, s subject) {
	file := s.write(texts...)
	for size := range int64(len(file)) {
		s.through = func(stored io.Reader) io.Reader {
			return io.MultiReader(io.LimitReader(stored, size), iotest.ErrReader(errors.New("the store is gone")))
		}
		if got, err := s.read(file, 0, len(file)); err == nil && !slices.Equal(got, texts) {
			t.Errorf("a failure after %d bytes gives %q and no error", size, got)
		}
	}
}

func theRowIsFound(t *testing.T, s subject) {
	file := s.write(texts...)
	head := Head{Read: func(compressed.Format) ([]byte, error) { return []byte(file), nil }}
	ways := map[string]job.Reading{"file": {InputFormat: s.Name}}
	for _, suffix := range s.Suffixes {
		ways["file"+strings.ToUpper(suffix)] = job.Reading{Field: s.field}
	}
	for name, reading := range ways {
		if k, err := NewIdentifier(job.Spec{Reading: reading}).Identify(job.File{Location: job.Location(name)}, head); err != nil || k.Format != s.Format {
			t.Errorf("%s is read as %s (%v)", name, k.Name, err)
		}
	}
	for _, other := range Formats {
		if other.Signature != nil && other.Signature([]byte(file)) != (other == s.Format) {
			t.Errorf("the signature of %s is wrong about this file", other.Name)
		}
	}
}
