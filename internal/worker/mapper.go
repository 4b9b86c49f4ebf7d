package worker

// Mappers says which of the user's programs a worker may run.
type Mappers struct{}
