package web

import (
	"maps"
	"net/url"
	"strconv"
)

// pager cuts a list into pages. A parameter of the address says how many items to skip.
type pager struct {
	// Things names the items, and is also the ID of the element that shows them.
	Things string
	Total  int

	query      url.Values
	parameter  string
	skip, size int
}

// newPager leaves it to the caller to set Total.
func newPager(query url.Values, parameter, things string, size int) pager {
	skip, _ := strconv.Atoi(query.Get(parameter))
	return pager{Things: things, query: query, parameter: parameter, skip: max(skip, 0), size: size}
}

// start is the index of the first item on this page.
func (p pager) start() int { return min(p.skip, p.Total) }

// First is the number of the first item on this page, counted from 1.
func (p pager) First() int { return p.start() + 1 }

// Last is the number of the last.
func (p pager) Last() int { return min(p.start()+p.size, p.Total) }

// Turned reports whether the reader has asked for a particular page.
func (p pager) Turned() bool { return p.query.Has(p.parameter) }

// Needed reports whether there are other pages.
func (p pager) Needed() bool { return p.start() > 0 || p.Last() < p.Total }

// Controls lists the links to the pages on either side. They keep the rest of the address.
func (p pager) Controls() []control {
	button := func(label string, skip int) control {
		query := maps.Clone(p.query)
		query.Set(p.parameter, strconv.Itoa(skip))
		return control{Label: label, Link: "?" + query.Encode() + "#" + p.Things, Idle: skip == p.start()}
	}
	next := p.Last()
	if next == p.Total {
		next = p.start()
	}
	return []control{button("Previous", max(0, p.start()-p.size)), button("Next", next)}
}
