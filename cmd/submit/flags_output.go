package main

import "github.com/wordmill/wordmill/internal/client"

// outputFlags say which totals are written, and how.
type outputFlags struct{}

func (f outputFlags) apply(*client.Request) error { return nil }
