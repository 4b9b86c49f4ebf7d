// Command submit counts words, by itself or on a cluster of workers.
package main

import "github.com/wordmill/wordmill/internal/cli"

const description = `Count the words in IN and write Hadoop's WordCount output to OUT.

With no --nats, submit runs the queue and the workers itself. With it, submit
hands the job to the workers that listen there.

    submit books/ counts/
    cat book.txt | submit - -
    submit --nats nats://localhost --scratch s3://wordmill/scratch s3://corpus/2026 s3://corpus/counts`

func command() cli.Command {
	return cli.Command{Name: "submit", Description: description, Flags: new(flags)}
}

func main() { command().Main() }
