package stats

import (
	"github.com/alidade-gis/alidade/internal/ops"
)

func init() {
	ops.Define(Statistics, clusterPoints, ops.Operation{
		Name:   "cluster_points",
		Order:  1,
		ArcGIS: "Density-based Clustering",
		QGIS:   "DBSCAN clustering",
		Summary: "Group points that lie close together, by DBSCAN. Each gets a cluster number, " +
			"or NULL if it is noise.",
		Chinese: "点聚类（DBSCAN）：把彼此靠近的点分成若干簇并编号，孤立的点记为噪声。",
		Words: "find natural groups, clumps or bunches of nearby dense points and isolated outliers; 密度聚类 分组 扎堆 " +
			"成团 成片 聚在一起 挨得近 离群",
		Example: `{"input": "villages", "distance": "2 km", "min_points": 3}`,
	})
}

type clusterPointsParams struct {
	Input     *ops.Dataset `is:"geometry" doc:"Lines and polygons are measured from edge to edge."`
	Distance  ops.Distance `is:"positive" doc:"How near a neighbour is."`
	MinPoints int          `or:"5" range:"1 1000000" doc:"How many points within that distance, itself included, make a point the core of a cluster."`
}

func clusterPoints(r *ops.Run, p *clusterPointsParams) (ops.Output, error) {
	if _, err := p.Input.RequireCRS(); err != nil {
		return nil, err
	}
	labelled, err := r.Materialize(`
		SELECT __row AS n, ST_ClusterDBSCAN(geom, %s, %d) OVER (ORDER BY __row) + 1 AS cluster
		FROM %s
		WHERE NOT ST_IsEmpty(geom)`,
		ops.Double(p.Distance), p.MinPoints, p.Input)
	if err != nil {
		return nil, err
	}
	err = r.ForEach("SELECT count(DISTINCT cluster), count(*) - count(cluster) FROM "+labelled.String(),
		func(row []any) error {
			r.Values["clusters"] = int(row[0].(int64))
			r.Values["noise"] = int(row[1].(int64))
			return nil
		})
	if err != nil {
		return nil, err
	}
	fields := ops.DeclareFields("cluster BIGINT", "cluster_size BIGINT")
	return r.Materialize(`
		SELECT %s
		FROM %s a
		LEFT JOIN (
			SELECT n, cluster, count(*) OVER (PARTITION BY cluster) AS cluster_size FROM %s WHERE cluster IS NOT NULL
		) t ON t.n = a.__row
		ORDER BY a.__row`,
		r.SelectList(p.Input.SelectAll("a"), ops.ComputedFrom("t", fields)), p.Input, labelled)
}
