package featureservice

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/layer"
)

// arcGISPageSize is the most features asked for at once, and the limit of a server that states none.
const arcGISPageSize = 1000

// Download pages by ranges of object ids. Every release of the server can do that, and an edit meanwhile cannot shift
// the pages as it shifts offsets.
func (l *arcGISLayer) Download(ctx context.Context, request Request, folder string) (*Result, error) {
	request.Conditions = portable(request.Conditions, true)
	result, err := l.service.collect(request, folder, "download.json", func(all *collector) error {
		return l.downloadAll(ctx, request, all)
	})
	if err != nil {
		return nil, err
	}
	result.Title = l.Name
	return result, nil
}

func (l *arcGISLayer) downloadAll(ctx context.Context, request Request, all *collector) error {
	var query url.Values
	var counted struct{ Count *int64 }
	err := firstAccepted(request, func(try Request) error {
		query = l.query(try)
		return l.ask(ctx, &counted, query, url.Values{"returnCountOnly": {"true"}})
	})
	if err != nil {
		return err
	}
	if counted.Count == nil {
		return l.service.unreadable("no count of the layer's features")
	}
	if err := all.expect(*counted.Count); err != nil || all.expected == 0 {
		return err
	}
	ids, err := l.objectIDs(ctx, query)
	if err != nil && !isRefusal(err) {
		return err
	}
	if int64(len(ids)) != all.expected || !plainName.MatchString(l.ObjectIDField) {
		return l.downloadByOffsets(ctx, query, all)
	}
	for batch := range slices.Chunk(ids, l.pageSize()) {
		if err := l.downloadRange(ctx, query, batch, all); err != nil {
			return err
		}
	}
	return nil
}

func (l *arcGISLayer) pageSize() int {
	return min(cmp.Or(max(l.MaxRecordCount, 0), arcGISPageSize), arcGISPageSize)
}

func (l *arcGISLayer) ask(ctx context.Context, into any, params ...url.Values) error {
	return l.service.askArcGIS(ctx, l.path+"/query", into, params...)
}

// query adds a request to the user's own query.
func (l *arcGISLayer) query(request Request) url.Values {
	query := url.Values{"where": {"1=1"}, "outFields": {"*"}, "returnTrueCurves": {"true"}}
	if l.HasZ {
		query.Set("returnZ", "true")
	}
	if l.HasM {
		query.Set("returnM", "true")
	}
	maps.Copy(query, l.service.asked)
	for _, condition := range request.Conditions {
		query.Set("where", both(query.Get("where"), condition.SQL(l.operands, nil)))
	}
	if box := request.paddedBox(); box != nil && !query.Has("geometry") && l.GeometryType != "" {
		query.Set("geometry", strings.Join(box, ","))
		query.Set("geometryType", "esriGeometryEnvelope")
		query.Set("inSR", "4326")
		query.Set("spatialRel", "esriSpatialRelIntersects")
	}
	return query
}

func both(a, b string) string {
	if a == "1=1" {
		return b
	}
	return "(" + a + ") AND " + b
}

func (l *arcGISLayer) operands(c layer.Condition) (column string, values []string) {
	for _, value := range c.Values {
		switch v := value.(type) {
		case string:
			values = append(values, "'"+strings.ReplaceAll(v, "'", "''")+"'")
		case time.Time:
			values = append(values, "TIMESTAMP '"+v.Format(time.DateTime)+"'")
		default:
			values = append(values, literal(v))
		}
	}
	return l.fields[c.Field].Name, values
}

// objectIDs are in order. The server's limit on features does not hold for them.
func (l *arcGISLayer) objectIDs(ctx context.Context, query url.Values) ([]int64, error) {
	var answer struct {
		ObjectIDFieldName string
		ObjectIDs         []int64
	}
	if err := l.ask(ctx, &answer, query, url.Values{"returnIdsOnly": {"true"}}); err != nil {
		return nil, err
	}
	l.ObjectIDField = cmp.Or(answer.ObjectIDFieldName, l.ObjectIDField)
	slices.Sort(answer.ObjectIDs)
	return slices.Compact(answer.ObjectIDs), nil
}

// downloadRange halves a range that is too much for the server, which also limits the bytes of an answer.
func (l *arcGISLayer) downloadRange(ctx context.Context, query url.Values, ids []int64, all *collector) error {
	inRange := fmt.Sprintf("%[1]s >= %[2]d AND %[1]s <= %[3]d", l.ObjectIDField, ids[0], ids[len(ids)-1])
	p, isPart, err := l.readPage(ctx, query, url.Values{"where": {both(query.Get("where"), inRange)}})
	isTooMuch := isRefusal(err) || fault.Is(err, fault.Limit) || err == nil && isPart && len(p.features) < len(ids)
	if isTooMuch && len(ids) > 1 {
		if err := l.downloadRange(ctx, query, ids[:len(ids)/2], all); err != nil {
			return err
		}
		return l.downloadRange(ctx, query, ids[len(ids)/2:], all)
	}
	if err != nil {
		return err
	}
	_, err = all.add(p)
	return err
}

// downloadByOffsets is for a layer that does not list its ids.
func (l *arcGISLayer) downloadByOffsets(ctx context.Context, query url.Values, all *collector) error {
	for offset := 0; all.isShort(); {
		paging := url.Values{}
		if all.expected > int64(l.pageSize()) || offset > 0 {
			paging.Set("resultOffset", strconv.Itoa(offset))
			paging.Set("resultRecordCount", strconv.Itoa(l.pageSize()))
			if plainName.MatchString(l.ObjectIDField) {
				paging.Set("orderByFields", l.ObjectIDField)
			}
		}
		p, _, err := l.readPage(ctx, query, paging)
		if err != nil {
			return err
		}
		added, err := all.add(p)
		if err != nil || added == 0 {
			return err
		}
		offset += len(p.features)
	}
	return nil
}

// readPage also says whether the server held features back.
func (l *arcGISLayer) readPage(ctx context.Context, params ...url.Values) (p *page, isPart bool, err error) {
	var members map[string]json.RawMessage
	if err := l.ask(ctx, &members, params...); err != nil {
		return nil, false, err
	}
	var texts []json.RawMessage
	if json.Unmarshal(members["features"], &texts) != nil {
		return nil, false, l.service.unreadable("no list of features")
	}
	var fields []map[string]any
	// Without them, those of the layer's description serve.
	_ = json.Unmarshal(members["fields"], &fields)
	hasID := slices.ContainsFunc(fields, func(f map[string]any) bool { return f["name"] == l.ObjectIDField })
	p = l.page(members, fields)
	for _, text := range texts {
		p.features = append(p.features, feature{text: text, hasID: hasID})
	}
	return p, string(members["exceededTransferLimit"]) == "true", nil
}

// page frames the features of an answer, which says less of its fields than the layer's description does.
func (l *arcGISLayer) page(answer map[string]json.RawMessage, answered []map[string]any) *page {
	fields := slices.DeleteFunc(slices.Clone(l.Described), func(f map[string]any) bool {
		return f["type"] == "esriFieldTypeGeometry"
	})
	for i, field := range answered {
		name, _ := field["name"].(string)
		if at := slices.IndexFunc(fields, func(f map[string]any) bool { return f["name"] == name }); at >= 0 {
			answered[i] = fields[at]
		}
	}
	if len(answered) > 0 {
		fields = answered
	}
	members := map[string]json.RawMessage{"fieldAliases": json.RawMessage("{}")}
	// They came from JSON, and so go back into it.
	members["fields"], _ = json.Marshal(fields)
	if l.GeometryType != "" && !strings.EqualFold(l.service.asked.Get("returnGeometry"), "false") {
		members["geometryType"], _ = json.Marshal(l.GeometryType)
		members["spatialReference"] = l.Extent.SpatialReference
	}
	for _, name := range []string{"geometryType", "spatialReference", "hasZ", "hasM"} {
		if answer[name] != nil && members["geometryType"] != nil {
			members[name] = answer[name]
		}
	}
	return jsonPage(members, nil)
}
