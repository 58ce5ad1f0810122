// Command checkcost times one query with and without the checks for traps, turn about, and prints the times as JSON.
// Its arguments are an empty project, the folder of the data, and the SQL. checks.py runs it for each question.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"time"

	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/sql/query"
)

// report has times in seconds.
type report struct {
	// Loading is the first run, without checks, which reads the files into the cache.
	Loading float64 `json:"loading"`
	// Finding is the first run with checks, which has to find the facts about the datasets.
	Finding float64 `json:"finding"`
	// Plain and Checked are the rounds that follow.
	Plain   []float64 `json:"plain"`
	Checked []float64 `json:"checked"`
	// FindingProbes and Probes have the SQL that the checks ran the first time, and that they run each time.
	FindingProbes []string `json:"finding_probes"`
	Probes        []string `json:"probes"`
}

// runner runs SQL to its end in one way.
type runner func(call *catalog.Call, sql string) error

// checked runs SQL as run_sql does.
func checked(call *catalog.Call, sql string) error {
	q, err := call.Prepare(sql)
	if err != nil {
		return err
	}
	defer q.Close()
	_, err = q.All()
	return err
}

func plain(call *catalog.Call, sql string) error { return runWith(call, sql, nil) }

// listing runs SQL with checks, and adds the SQL of their probes to a list.
func listing(probes *[]string) runner {
	return func(call *catalog.Call, sql string) error {
		checks := call.Checks()
		prepare := checks.Prepare
		checks.Prepare = func(
			ctx context.Context, probe *query.Parsed, datasets map[string]*query.Dataset,
		) (*query.Statement, error) {
			*probes = append(*probes, probe.Text)
			return prepare(ctx, probe, datasets)
		}
		return runWith(call, sql, checks)
	}
}

func runWith(call *catalog.Call, sql string, checks *query.Checks) error {
	parsed, err := call.Parse(sql, nil)
	if err != nil {
		return err
	}
	parsed.Checks = checks
	datasets := map[string]*query.Dataset{}
	for _, name := range parsed.Datasets {
		ref, err := call.Find(name)
		if err != nil {
			return err
		}
		if datasets[name], err = call.Open(ref); err != nil {
			return err
		}
	}
	statement, err := call.Plan(parsed, datasets)
	if err != nil {
		return err
	}
	defer statement.Close()
	_, err = statement.All()
	return err
}

func measure(c *catalog.Catalog, sql string, rounds int, enough time.Duration) (r report) {
	timed := func(run runner) float64 {
		start := time.Now()
		call := c.Begin(catalog.Request{})
		must(run(call, sql))
		call.End()
		seconds := time.Since(start).Seconds()
		// A worker does this between calls.
		c.Engine().WriteSortedCopies(context.Background())
		return seconds
	}
	r.FindingProbes, r.Probes = []string{}, []string{}
	r.Loading = timed(plain)
	// This round is the first on the sorted copies, and what it warms is no cost of the checks.
	r.Plain = append(r.Plain, timed(plain))
	r.Finding = timed(listing(&r.FindingProbes))
	timed(listing(&r.Probes))
	start := time.Now()
	for round := 0; round < rounds && time.Since(start) < enough; round++ {
		if round > 0 {
			r.Plain = append(r.Plain, timed(plain))
		}
		r.Checked = append(r.Checked, timed(checked))
	}
	return r
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	rounds := flag.Int("rounds", 7, "the most rounds of each kind")
	enough := flag.Duration("enough", 4*time.Second, "no round starts after this long")
	flag.Parse()
	if flag.NArg() != 3 || *rounds < 1 {
		log.Fatal("usage: checkcost [-rounds N] [-enough TIME] PROJECT DATA SQL, with at least one round")
	}
	roots, err := project.NewRoots(flag.Args()[:2])
	must(err)
	settings, err := project.ReadSettings(roots)
	must(err)
	c, err := catalog.Open(roots, settings.Limits)
	must(err)
	defer c.Close()
	must(json.NewEncoder(os.Stdout).Encode(measure(c, flag.Arg(2), *rounds, *enough)))
}
