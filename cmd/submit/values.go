package main

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/wordmill/wordmill"
	"github.com/wordmill/wordmill/internal/counting/words"
	"github.com/wordmill/wordmill/internal/job"
	"github.com/wordmill/wordmill/internal/protocol/settings"
	"github.com/wordmill/wordmill/internal/protocol/setup"
)

// valueOptions tell kong what the tags of wordmill.Job refer to.
func valueOptions() []kong.Option {
	return []kong.Option{kong.Vars(settings.Choices()), number("reducers", parseReducers), number("size", parseSize)}
}

// number declares a type of flag whose text stands for an integer.
func number(name string, parse func(text string) (int64, error)) kong.Option {
	return kong.NamedMapper(name, kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
		var text string
		if err := ctx.Scan.PopValueInto("value", &text); err != nil {
			return err
		}
		value, err := parse(text)
		target.SetInt(value)
		return err
	}))
}

func parseReducers(text string) (int64, error) {
	if text == "auto" {
		return wordmill.AutoReducers, nil
	}
	count, err := strconv.ParseInt(text, 10, 0)
	if err != nil || count < 1 || count > job.MaxReducers {
		return 0, fmt.Errorf("%q is not a number from 1 to %d, or auto", text, job.MaxReducers)
	}
	return count, nil
}

func parseSize(text string) (int64, error) {
	var size setup.Size
	err := size.UnmarshalText([]byte(text))
	return int64(size), err
}

// nGramLengths is the value of --ngram: one number, or a range.
type nGramLengths struct{ shortest, longest int }

func (l *nGramLengths) UnmarshalText(text []byte) error {
	from, to, isRange := strings.Cut(string(text), "-")
	if !isRange {
		to = from
	}
	// What is not a number gives a value that is out of range.
	l.shortest, _ = strconv.Atoi(from)
	l.longest, _ = strconv.Atoi(to)
	if l.shortest < 1 || l.shortest > l.longest || l.longest > words.MaxNGram {
		return fmt.Errorf("%q is not a number from 1 to %d, or a range of them such as 1-3", text, words.MaxNGram)
	}
	return nil
}
