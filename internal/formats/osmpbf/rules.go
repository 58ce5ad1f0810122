package osmpbf

import (
	"io"
	"slices"
	"strings"
)

// The fields of a layer of lines that hold each way's Barriers and Restrictions, as JSON.
const (
	BarriersField     = "barrier_nodes"
	RestrictionsField = "turn_restrictions"
)

// Barrier is a node of a road that has a barrier tag or an access tag.
type Barrier struct {
	LonLat [2]float64        `json:"at"`
	Tags   map[string]string `json:"tags"`
}

// Restriction is a turn restriction, as seen from its from way. It has either ViaNode or ViaWays.
type Restriction struct {
	// ViaNode is a longitude and a latitude.
	ViaNode []float64         `json:"via_node,omitempty"`
	ViaWays []int64           `json:"via_ways,omitempty"`
	To      []int64           `json:"to"`
	Tags    map[string]string `json:"tags"`
}

// Rules are what a file says of travel along its ways, beside their own tags. Both are keyed by the way's id.
type Rules struct {
	Barriers     map[int64][]Barrier
	Restrictions map[int64][]Restriction
}

var (
	barrierKeys = []string{"barrier", "access", "vehicle", "motor_vehicle", "motorcar", "bicycle", "foot", "locked"}
	// detailKeys make exceptions to those.
	detailKeys = []string{"highway", "bollard", "kerb", "sensory", "maxheight"}
)

// relation is a turn restriction whose via node has yet to be found.
type relation struct {
	Restriction
	from, viaNodes []int64
}

// ReadRules reads the file twice, since a relation comes after the nodes that it names, and keeping all of those
// would take as much memory as the file.
func ReadRules(file *io.SectionReader) (Rules, error) { return readRules(file, scan) }

func readRules(file *io.SectionReader, scan func(*io.SectionReader, visitor) error) (Rules, error) {
	rules := Rules{map[int64][]Barrier{}, map[int64][]Restriction{}}
	barriers, viaNodes := map[int64]Barrier{}, map[int64][]float64{}
	var relations []relation
	err := scan(file, visitor{
		node: func(id int64, lonLat [2]float64, tags tagList) {
			if len(tags) > 0 && slices.ContainsFunc(barrierKeys, func(key string) bool { return tags.get(key) != "" }) {
				barriers[id] = Barrier{lonLat, tags.keep(describesBarrier)}
			}
		},
		relation: func(members []member, tags tagList) {
			if strings.HasPrefix(tags.get("type"), "restriction") {
				relations = append(relations, readRestriction(members, tags))
			}
		},
	})
	if err != nil || len(barriers)+len(relations) == 0 {
		return rules, err
	}
	for _, r := range relations {
		for _, id := range r.viaNodes {
			viaNodes[id] = nil
		}
	}
	err = scan(file, visitor{
		node: func(id int64, lonLat [2]float64, _ tagList) {
			if _, wanted := viaNodes[id]; wanted {
				viaNodes[id] = []float64{lonLat[0], lonLat[1]}
			}
		},
		way: func(id int64, nodes []int64, tags tagList) {
			if tags.get("highway") == "" {
				return
			}
			for _, node := range nodes {
				if barrier, ok := barriers[node]; ok {
					rules.Barriers[id] = append(rules.Barriers[id], barrier)
				}
			}
		},
	})
	for _, r := range relations {
		if len(r.viaNodes) == 1 && r.ViaWays == nil {
			r.ViaNode = viaNodes[r.viaNodes[0]]
		}
		// The edge of an extract may have cut members off.
		if r.To == nil || r.ViaNode == nil && r.ViaWays == nil {
			continue
		}
		for _, way := range r.from {
			rules.Restrictions[way] = append(rules.Restrictions[way], r.Restriction)
		}
	}
	return rules, err
}

func describesBarrier(key string) bool {
	return slices.Contains(barrierKeys, key) || slices.Contains(detailKeys, key)
}

func readRestriction(members []member, tags tagList) (r relation) {
	r.Tags = tags.keep(func(key string) bool {
		return key == "type" || key == "except" || strings.HasPrefix(key, "restriction")
	})
	for _, m := range members {
		switch {
		case m.role == "from" && m.kind == wayMember:
			r.from = append(r.from, m.id)
		case m.role == "to" && m.kind == wayMember:
			r.To = append(r.To, m.id)
		case m.role == "via" && m.kind == wayMember:
			r.ViaWays = append(r.ViaWays, m.id)
		case m.role == "via" && m.kind == nodeMember:
			r.viaNodes = append(r.viaNodes, m.id)
		}
	}
	return r
}
