package worker

import (
	"fmt"

	"github.com/wordmill/wordmill/internal/counting/mapper"
	"github.com/wordmill/wordmill/internal/job"
)

// Mappers says which of the user's programs a worker may run. The zero value allows none.
type Mappers struct {
	// AnyPath is for the worker inside submit, which runs as the user who named the program.
	AnyPath bool
	// Dir holds the programs that a job may name.
	Dir string
}

// missingMapperError means that this worker cannot run a job's mapper. Another one may.
type missingMapperError struct{ error }

// findMapper gives the job's program, if this worker may run it.
func (a *attempt) findMapper() (program mapper.Program, err error) {
	switch name := a.spec.Counting.Mapper; {
	case a.Mappers.AnyPath:
		program, err = mapper.OfCommand(name)
	case a.Mappers.Dir == "":
		err = fmt.Errorf("the worker runs no mappers: start it with a --mapper-dir that holds %q", name)
	default:
		if program, err = mapper.InFolder(a.Mappers.Dir, name); err != nil {
			err = fmt.Errorf("in the worker's --mapper-dir: %w", err)
		}
	}
	if err != nil {
		return program, missingMapperError{err}
	}
	program.Timeout, program.FirstRelease = a.spec.Counting.MapperTimeout, a.spec.Rules == job.FirstRules
	return program, nil
}
