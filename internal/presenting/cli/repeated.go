package cli

import (
	"errors"
	"reflect"

	"github.com/alecthomas/kong"
)

// The values are not quoted, since they may be secrets.
var errTwoValues = errors.New("this flag takes one value, but it was given two different ones")

// oneValueEach refuses a second, different value for any flag that is not a
// list. kong would keep the last one and drop the others silently.
var oneValueEach = kong.PostBuild(func(parser *kong.Kong) error {
	return kong.Visit(parser.Model, func(node kong.Visitable, next kong.Next) error {
		if flag, ok := node.(*kong.Flag); ok && !flag.IsCumulative() {
			flag.Mapper = &oneValue{Mapper: flag.Mapper}
		}
		return next(nil)
	})
})

// oneValue decodes a flag, and remembers the value that the command line gave it.
type oneValue struct {
	kong.Mapper
	given any
}

// Decode compares decoded values, so 1KiB and 1024 are the same.
func (m *oneValue) Decode(ctx *kong.DecodeContext, target reflect.Value) error {
	// kong decodes a variable or a default straight into the field, and the command line into a copy.
	if target.Addr().Equal(ctx.Value.Target.Addr()) {
		return m.Mapper.Decode(ctx, target)
	}
	target.SetZero()
	if err := m.Mapper.Decode(ctx, target); err != nil {
		return err
	}
	if m.given != nil && !reflect.DeepEqual(m.given, target.Interface()) {
		return errTwoValues
	}
	m.given = target.Interface()
	return nil
}
