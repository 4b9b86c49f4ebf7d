package input

import (
	"errors"
	"io"

	"golang.org/x/text/transform"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/format/warc"
)

// A page has these two fields, and one for each of its WARC headers.
const (
	pageText = "text"
	pageURL  = "url"
)

// readWET reads the pages that Common Crawl has converted to text. With no --field, it counts that text.
func (t *task) readWET(text io.Reader) error {
	t.records.Reset(text)
	pages := warc.NewReader(t.records)
	for {
		err := pages.Next()
		if errors.Is(err, io.EOF) {
			return t.endRecords()
		}
		if err == nil {
			err = t.countPage(pages)
		}
		if isA[warc.MalformedError](err) {
			return recordError{"a malformed WARC record", pages.Offset, err}
		} else if err != nil {
			return lineError(pages.Offset, err)
		}
	}
}

func pageHeader(page *warc.Reader, field string) (value string, ok bool) {
	if field == pageURL {
		field = "WARC-Target-URI"
	}
	return page.Header(field)
}

func (t *task) countPage(page *warc.Reader) error {
	switch kind, _ := page.Header("WARC-Type"); kind {
	case "conversion":
	case "response", "request":
		return wrongKindError("holds raw HTTP messages and not the text of pages: count the crawl's WET files")
	default:
		return nil // The record describes the file or the crawl.
	}
	fields := t.fields
	if len(fields) == 0 {
		fields = []string{pageText}
	}
	hasText := false
	for i, field := range fields {
		if _, ok := pageHeader(page, field); ok || field == pageText {
			hasText = true
			t.noteField(i)
		}
	}
	if !hasText || len(fields) > 1 {
		err := t.sampleFields(page.Offset, func(see func(string)) {
			see(pageText)
			see(pageURL)
			for name := range page.Headers() {
				see(name)
			}
		})
		if err != nil {
			return err
		}
	}
	if !hasText {
		t.counters.SkippedRecords++
		return nil
	}
	return t.addPage(page, fields)
}

func (t *task) addPage(page *warc.Reader, fields []string) (err error) {
	var group []byte
	if t.reading.GroupField != "" {
		value, _ := pageHeader(page, t.reading.GroupField)
		if group, err = t.keepGroup(readOnlyBytes(value), page.Offset); err != nil {
			return err
		}
	}
	if err := t.beginRecord(group); err != nil {
		return err
	}
	for _, field := range fields {
		if field == pageText {
			err = t.addPageText(page)
		} else if value, ok := pageHeader(page, field); ok {
			err = t.addValidText(readOnlyBytes(value), page.Offset)
		}
		if err != nil {
			return err
		}
	}
	return t.endDocument()
}

// addPageText streams a page's text, which may be larger than the memory.
func (t *task) addPageText(text io.Reader) error {
	if t.reading.OnInvalid == job.ReplaceInvalid {
		text = transform.NewReader(text, charset.UTF8.Replacing())
	}
	return t.feeder.feedAt(t.records.Offset(), text)
}
