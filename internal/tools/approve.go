package tools

// Approve records a person's approval of a map's current revision. It is for doors that know that a person is there,
// and must never become a tool.
func (s *Service) Approve(name string, revision int64, person string) error {
	ws, err := s.workspace()
	if err != nil {
		return err
	}
	return ws.Approve(name, revision, person)
}
