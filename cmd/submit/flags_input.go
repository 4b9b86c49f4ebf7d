package main

import (
	"github.com/wordmill/wordmill/internal/cli"
	"github.com/wordmill/wordmill/internal/client"
	"github.com/wordmill/wordmill/internal/input"
	"github.com/wordmill/wordmill/internal/job"
)

// inputFlags choose the files and say how they become text.
type inputFlags struct {
	Hidden    bool          `help:"Also read names that start with _ or . below a folder."`
	Include   []string      `placeholder:"GLOB" sep:"none" help:"Below a folder, read only the files that match. May be repeated."`
	Exclude   []string      `placeholder:"GLOB" sep:"none" help:"Below a folder, skip the files and folders that match. May be repeated."`
	OnInvalid job.OnInvalid `enum:"fail,replace" default:"fail" help:"For bytes that are not text: fail, or replace them with U+FFFD as Hadoop does."`
}

func (f inputFlags) apply(r *client.Request) error {
	r.Selection.Hidden = f.Hidden
	r.Selection.Filter = input.Filter{Include: f.Include, Exclude: f.Exclude}
	if err := r.Selection.Filter.Validate(); err != nil {
		return cli.Usagef("%w", err)
	}
	r.Reading = job.Reading{OnInvalid: f.OnInvalid}
	return nil
}
