// Command jobctl sets a cluster up, and watches and cancels its jobs.
package main

import "github.com/wordmill/wordmill/internal/cli"

const description = `Set a Wordmill cluster up, and watch and cancel its jobs.`

type flags struct {
	cli.Common
	cli.Services `group:"Cluster"`

	Init initCommand `cmd:"" help:"Make the streams, the consumers and the scratch bucket, unless they exist."`
}

// output is the flag of each command that prints.
type output struct {
	JSON bool `name:"json" help:"Print JSON on standard output."`
}

func command() cli.Command {
	return cli.Command{Name: "jobctl", Description: description, Flags: new(flags)}
}

func main() { command().Main() }
