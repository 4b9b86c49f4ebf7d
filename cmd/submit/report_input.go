package main

import (
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/wordmill/wordmill/internal/cli"
)

func describeInput(o outcome) string {
	text := row("input", cli.Count(o.Spec.Files, "file")+", "+humanize.Bytes(uint64(o.Spec.InputBytes)))
	if o.skipped > 0 {
		names := strings.Join(o.firstSkipped, ", ")
		if more := o.skipped - int64(len(o.firstSkipped)); more > 0 {
			names += " and " + cli.Commas(more) + " more"
		}
		text += row("skipped", names+" (--hidden reads names that start with _ or .)")
	}
	return text
}
