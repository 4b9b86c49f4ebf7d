package worker

// Mappers says which of the user's programs a worker may run. The zero value allows none.
type Mappers struct {
	// AnyPath is for the worker inside submit, which runs as the user who named the program.
	AnyPath bool
}
