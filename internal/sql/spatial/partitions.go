package spatial

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"github.com/alidade-gis/alidade/internal/clib/duckdb"
)

// Partition is the rows that a window function works on together.
type Partition struct {
	rows []duckdb.Gathered

	once sync.Once
	// settings are those that the labels were made with.
	settings any
	// labels are by encoded geometry, since rows with the same geometry always get the same label.
	labels map[string]int
	err    error
}

// KeepPartition holds rows until the query ends, and gives their number for Partition.
func (s *Session) KeepPartition(rows []duckdb.Gathered) int64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.partitions = append(s.partitions, &Partition{rows: rows})
	return int64(len(s.partitions) - 1)
}

// Partition gives what KeepPartition holds.
func (s *Session) Partition(number int) *Partition {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.partitions[number]
}

// Labels gives the label of each encoded geometry that is not empty, and the settings of the first call, which alone
// runs label. That gets the values in the order of their keys and then from west to east, so that its result does not
// depend on how the rows were shared among threads.
func (p *Partition) Labels(settings any, label func([]*Value) ([]int, error)) (map[string]int, any, error) {
	p.once.Do(func() {
		p.settings = settings
		p.labels, p.err = labelRows(p.rows, label)
		p.rows = nil
	})
	return p.labels, p.settings, p.err
}

func labelRows(rows []duckdb.Gathered, label func([]*Value) ([]int, error)) (map[string]int, error) {
	encoded := make([][]byte, len(rows))
	for i, row := range rows {
		encoded[i] = row.Geometry
	}
	decoded, err := DecodeAll(encoded)
	if err != nil {
		return nil, err
	}
	var order []int
	for i, v := range decoded {
		if !v.IsEmpty() {
			order = append(order, i)
		}
	}
	if len(order) == 0 {
		return nil, nil
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := &decoded[i].Bounds, &decoded[j].Bounds
		if by := cmp.Or(bytes.Compare(rows[i].Key, rows[j].Key), cmp.Compare(a.MinX, b.MinX)); by != 0 {
			return by
		}
		return cmp.Or(cmp.Compare(a.MinY, b.MinY), bytes.Compare(encoded[i], encoded[j]))
	})
	values := make([]*Value, len(order))
	for at, i := range order {
		values[at] = decoded[i]
	}
	found, err := label(values)
	if err != nil {
		return nil, err
	}
	labels := make(map[string]int, len(order))
	for at, i := range order {
		labels[string(encoded[i])] = found[at]
	}
	return labels, nil
}
