package warc

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/transform"

	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/reading/charset"
	"github.com/wordmill/wordmill/internal/reading/record"
)

// A page has these two fields, and one for each of its WARC headers.
const (
	PageText = "text"
	pageURL  = "url"
)

// ErrNotWET is for the other files of a crawl.
var ErrNotWET = record.FileErrorf("is a WARC or WAT file, which holds raw HTTP messages or metadata and not the text of pages: count the crawl's WET files")

// HasSignature reports whether a text starts as any WARC file does.
func HasSignature(head []byte) bool {
	return bytes.HasPrefix(head, []byte("WARC/")) && bytes.Contains(head, []byte("\nWARC-Type:"))
}

// IsWET reports whether a text starts as a WET file does.
func IsWET(head []byte) bool {
	return bytes.HasPrefix(head, []byte("WARC/1.")) && bytes.Contains(head, []byte("\r\nWARC-Type: conversion\r\n"))
}

// pages is a record.Reader of the pages that Common Crawl has converted to text.
type pages struct {
	src  *record.Source
	warc warcReader
}

// OpenWET reads a WET file.
func OpenWET(src *record.Source) (record.Reader, error) {
	return &pages{src, warcReader{input: src.Text}}, nil
}

func (p *pages) Next() error {
	for {
		if err := p.warc.next(); err != nil {
			return p.explain(err)
		}
		// Any other type of record describes the file or the crawl. In WAT, each page has become metadata in JSON.
		content, _ := p.warc.headerValue("Content-Type")
		switch kind, _ := p.warc.headerValue("WARC-Type"); {
		case kind == "conversion":
			return nil
		case kind == "response", kind == "request", kind == "resource", kind == "revisit", kind == "metadata" && strings.Contains(content, "json"):
			return ErrNotWET
		}
	}
}

func (p *pages) explain(err error) error {
	if _, malformed := errors.AsType[malformedError](err); malformed {
		return record.Error{What: "a malformed WARC record", Offset: p.warc.offset, Cause: err}
	}
	return record.AtOffset(p.warc.offset, err)
}

func (p *pages) header(field int) (value string, ok bool) {
	name := p.src.Fields[field]
	if strings.EqualFold(name, pageURL) {
		name = "WARC-Target-URI"
	}
	return p.warc.headerValue(name)
}

func (p *pages) Has(field int) record.Presence {
	if _, ok := p.header(field); ok || strings.EqualFold(p.src.Fields[field], PageText) && p.warc.header != "" {
		return record.Filled
	}
	return record.Absent
}

func (p *pages) Read(field int, take func(*record.Value) error) error {
	if strings.EqualFold(p.src.Fields[field], PageText) {
		// The text is streamed, since it may be larger than the memory.
		text := io.Reader(&p.warc)
		if p.src.Reading.OnInvalid == job.ReplaceInvalid {
			text = transform.NewReader(text, charset.UTF8.Replacing())
		}
		return p.explain(take(&record.Value{Stream: text, Offset: p.src.Text.Offset()}))
	}
	value, ok := p.header(field)
	text, err := p.src.Valid([]byte(value), p.warc.offset)
	if !ok || err != nil {
		return err
	}
	return take(p.src.Value(text, p.warc.offset))
}

func (p *pages) ListFields(see func(name string)) {
	see(PageText)
	see(pageURL)
	for name := range p.warc.headers() {
		see(name)
	}
}

func (*pages) Close() error { return nil }
