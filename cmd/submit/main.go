// Command submit counts words, by itself or on a cluster of workers.
package main

import "github.com/wordmill/wordmill/internal/presenting/cli"

const description = `Count the words in IN and write Hadoop's WordCount output to OUT.

Without --nats, submit does all the work in its own process. With --nats, it
sends the job to the workers that are connected to that NATS server.

    submit books/ counts/
    cat book.txt | submit - -
    submit --nats nats://localhost --scratch s3://wordmill/scratch s3://corpus/2026 s3://corpus/counts`

func command() cli.Command {
	return cli.Command{Name: "submit", Description: description, Flags: new(flags), UsageJSON: usageAsJSON, Advise: adviseHadoopUser, Options: valueOptions()}
}

func main() { command().Main() }
