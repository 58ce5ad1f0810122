package osmpbf

import (
	"cmp"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
)

// tagList has keys and values in turn. It is valid only during a visit.
type tagList []string

func (t tagList) get(key string) string {
	for i := 0; i < len(t); i += 2 {
		if t[i] == key {
			return t[i+1]
		}
	}
	return ""
}

func (t tagList) keep(wanted func(key string) bool) map[string]string {
	kept := map[string]string{}
	for i := 0; i < len(t); i += 2 {
		if wanted(t[i]) {
			kept[t[i]] = t[i+1]
		}
	}
	return kept
}

// The types of a relation's members.
const (
	nodeMember     = 0
	wayMember      = 1
	relationMember = 2
)

type member struct {
	kind, id int64
	role     string
}

// visitor is told of a file's elements. Those without a function are not decoded.
type visitor struct {
	node     func(id int64, lonLat [2]float64, tags tagList)
	way      func(id int64, nodes []int64, tags tagList)
	relation func(members []member, tags tagList)
}

// block is a PrimitiveBlock being read.
type block struct {
	decoder
	visitor
	strings                           []string
	granularity, latOffset, lonOffset int64
	tagBuffer                         tagList
}

func scan(file *io.SectionReader, v visitor) error {
	return eachDataBlob(file, func(blob *io.SectionReader) error {
		data, err := inflate(blob)
		if err != nil {
			return err
		}
		b := &block{visitor: v}
		m := b.message(data)
		for _, f := range b.message(m.bytes(1)) {
			b.strings = append(b.strings, string(f.data))
		}
		b.granularity = cmp.Or(m.integer(17), 100)
		b.latOffset, b.lonOffset = m.integer(19), m.integer(20)
		for _, f := range m {
			if f.number == 2 {
				b.readGroup(b.message(f.data))
			}
		}
		return b.err
	})
}

func (b *block) readGroup(group message) {
	for _, f := range group {
		switch {
		case f.number == 1 && b.node != nil:
			m := b.message(f.data)
			signed := func(n protowire.Number) int64 { return protowire.DecodeZigZag(uint64(m.integer(n))) }
			b.node(signed(1), b.lonLat(signed(9), signed(8)), b.tags(m))
		case f.number == 2 && b.node != nil:
			b.readDenseNodes(b.message(f.data))
		case f.number == 3 && b.way != nil:
			m := b.message(f.data)
			b.way(m.integer(1), b.deltas(m, 8), b.tags(m))
		case f.number == 4 && b.relation != nil:
			b.readRelation(b.message(f.data))
		}
	}
}

func (b *block) lonLat(lon, lat int64) [2]float64 {
	return [2]float64{float64(b.lonOffset+b.granularity*lon) / 1e9, float64(b.latOffset+b.granularity*lat) / 1e9}
}

func (b *block) text(index int64) string {
	if index < 0 || index >= int64(len(b.strings)) {
		b.err = errMalformed
		return ""
	}
	return b.strings[index]
}

func (b *block) tags(element message) tagList {
	keys, values := b.integers(element, 2), b.integers(element, 3)
	b.tagBuffer = b.tagBuffer[:0]
	for i := range min(len(keys), len(values)) {
		b.tagBuffer = append(b.tagBuffer, b.text(keys[i]), b.text(values[i]))
	}
	return b.tagBuffer
}

func (b *block) readDenseNodes(m message) {
	ids, lats, lons := b.deltas(m, 1), b.deltas(m, 8), b.deltas(m, 9)
	if len(lats) != len(ids) || len(lons) != len(ids) {
		b.err = errMalformed
		return
	}
	// Each node's keys and values come in turn, and then a 0.
	words := b.integers(m, 10)
	for i, id := range ids {
		b.tagBuffer = b.tagBuffer[:0]
		for len(words) > 1 && words[0] != 0 {
			b.tagBuffer = append(b.tagBuffer, b.text(words[0]), b.text(words[1]))
			words = words[2:]
		}
		words = words[min(1, len(words)):]
		b.node(id, b.lonLat(lons[i], lats[i]), b.tagBuffer)
	}
}

func (b *block) readRelation(m message) {
	roles, ids, kinds := b.integers(m, 8), b.deltas(m, 9), b.integers(m, 10)
	if len(roles) != len(ids) || len(kinds) != len(ids) {
		b.err = errMalformed
		return
	}
	members := make([]member, len(ids))
	for i, id := range ids {
		members[i] = member{kinds[i], id, b.text(roles[i])}
	}
	b.relation(members, b.tags(m))
}
