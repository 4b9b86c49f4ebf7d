package cli

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// verbatimStrings keeps arguments byte for byte. kong passes them through JSON
// otherwise, which spoils a file name that is not UTF-8.
var verbatimStrings = kong.KindMapper(reflect.String, kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	if err == nil {
		target.SetString(fmt.Sprint(token.Value))
	}
	return err
}))

// flagsFirst moves the flags ahead of the other arguments, since kong ends a
// list of arguments at the first flag.
func flagsFirst(command *kong.Application, args []string) []string {
	if !slices.ContainsFunc(command.Positional, (*kong.Value).IsCumulative) {
		return args
	}
	var flags, rest []string
	for ; len(args) > 0 && args[0] != "--"; args = args[1:] {
		arg := args[0]
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			rest = append(rest, arg)
			continue
		}
		flags = append(flags, arg)
		if slices.ContainsFunc(command.Flags, func(f *kong.Flag) bool { return "--"+f.Name == arg && !f.IsBool() }) {
			if len(args) == 1 {
				return flags // for kong to say that the value is missing
			}
			args = args[1:]
			flags[len(flags)-1] += "=" + args[0]
		}
	}
	if len(args) > 0 {
		rest = append(rest, args[1:]...)
	}
	return slices.Concat(flags, []string{"--"}, rest)
}
