package spatial

import (
	"runtime"
	"sync"

	"github.com/alidade-gis/alidade/internal/base/note"
)

// Session is the state that the threads of one query share. It serves one query at a time.
type Session struct {
	mutex   sync.Mutex
	idle    []*Evaluator
	failure error
	// partitions are those of the window functions, by number.
	partitions []*Partition
	huge       hugeValues
	unions     Unions
}

// Evaluate lends an evaluator to work. The first error is kept, because DuckDB passes on only its text.
func (s *Session) Evaluate(work func(*Evaluator) error) error {
	var e *Evaluator
	s.mutex.Lock()
	if last := len(s.idle) - 1; last >= 0 {
		e, s.idle = s.idle[last], s.idle[:last]
	}
	s.mutex.Unlock()
	if e == nil {
		e = newEvaluator()
		e.huge = &s.huge
	}
	err := work(e)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.idle = append(s.idle, e)
	if s.failure == nil {
		s.failure = err
	}
	return err
}

// TakeFailure returns and forgets the first error of a function.
func (s *Session) TakeFailure() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	err := s.failure
	s.failure = nil
	return err
}

// MeasuredLonLat reports whether the query so far measured geometry that is held in degrees.
func (s *Session) MeasuredLonLat() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, e := range s.idle {
		for f := range e.findings.seen {
			if f.kind == measuredGeodesic && f.crs.IsLonLat() {
				return true
			}
		}
	}
	return false
}

// Contacts gives those of the query so far.
func (s *Session) Contacts() (all Contacts) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, e := range s.idle {
		all.PointOnBorder = all.PointOnBorder || e.contacts.PointOnBorder
		all.MayTouch = all.MayTouch || e.contacts.MayTouch
		all.StrayCentroid = all.StrayCentroid || e.contacts.StrayCentroid
		all.LineOnBorder = all.LineOnBorder || e.contacts.LineOnBorder
	}
	return all
}

// Unions are what a query's aggregate ST_Union gave. Whether they overlap is then known without uniting them again.
type Unions struct {
	values   []*Value
	vertices int
}

// maxUnionVertices bounds those that are kept.
const maxUnionVertices = 500_000

// KeepUnion adds to the query's Unions.
func (s *Session) KeepUnion(v *Value) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.unions.vertices += v.Geometry.NumPoints()
	s.unions.values = append(s.unions.values, v)
	if s.unions.vertices > maxUnionVertices {
		s.unions.values = nil
	}
}

// Unions gives those of the query so far.
func (s *Session) Unions() Unions {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.unions
}

// AreDisjoint reports whether there are some, all were kept, and no two overlap.
func (u Unions) AreDisjoint() (disjoint bool) {
	err := WithEvaluator(func(e *Evaluator) error {
		overlapping, err := e.CountOverlapping(u.values)
		disjoint = len(u.values) > 0 && overlapping == 0
		return err
	})
	return disjoint && err == nil
}

// Finish ends a query, and gives the notes on what its functions assumed.
func (s *Session) Finish() note.List {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	all := NewFindings()
	for _, e := range s.idle {
		all.Merge(&e.findings)
		e.findings = NewFindings()
		e.contacts = Contacts{}
		e.forget()
	}
	s.failure, s.partitions, s.unions = nil, nil, Unions{}
	s.huge.recent = nil
	return all.notes()
}

var (
	standalone Session
	// standaloneTurns keeps a crowd of callers to as many evaluators as there are cores.
	standaloneTurns = make(chan struct{}, runtime.NumCPU())
)

// WithEvaluator lends an evaluator outside any query, and forgets what it assumed. It is safe for concurrent use.
func WithEvaluator(work func(*Evaluator) error) error {
	standaloneTurns <- struct{}{}
	defer func() { <-standaloneTurns }()
	err := standalone.Evaluate(func(e *Evaluator) error {
		defer func() {
			e.findings = NewFindings()
			e.TrimCache()
		}()
		return work(e)
	})
	_ = standalone.TakeFailure()
	return err
}
