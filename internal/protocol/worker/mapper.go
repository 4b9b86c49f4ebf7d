package worker

import (
	"fmt"

	"github.com/wordmill/wordmill/internal/counting/mapper"
)

// missingMapperError means that this worker cannot run a job's mapper. Another one may.
type missingMapperError struct{ error }

// findMapper gives the job's program, if this worker may run it.
func (a *attempt) findMapper() (program mapper.Program, err error) {
	switch name := a.spec.Counting.Mapper; {
	case a.system.Embedded != nil:
		program, err = mapper.OfCommand(name)
	case a.MapperDir == "":
		err = fmt.Errorf("the worker runs no mappers: start it with a --mapper-dir that holds %q", name)
	default:
		if program, err = mapper.InFolder(a.MapperDir, name); err != nil {
			err = fmt.Errorf("in the worker's --mapper-dir: %w", err)
		}
	}
	if err != nil {
		return program, missingMapperError{err}
	}
	program.Timeout = a.spec.Counting.MapperTimeout
	return program, nil
}
