package remote

// UnsupportedError is the error for a connection or a become method that gplay lacks.
type UnsupportedError struct{ Message string }

func (e *UnsupportedError) Error() string { return e.Message }

// Check returns the error that starting an agent in this way would give before anything is run.
func (b Become) Check() error {
	_, err := b.wrap("")
	return err
}
