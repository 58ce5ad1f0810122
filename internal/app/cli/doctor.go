package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/alidade-gis/alidade/internal/assistant"
	"github.com/alidade-gis/alidade/internal/assistant/llm"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/base/settings"
	"github.com/alidade-gis/alidade/internal/clib/gdal"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
	"github.com/alidade-gis/alidade/internal/knowledge/ragflow"
	"github.com/alidade-gis/alidade/internal/ops/toolbox"
	"github.com/alidade-gis/alidade/internal/remote"
	"github.com/alidade-gis/alidade/internal/tools/dispatch"
	"github.com/alidade-gis/alidade/internal/tools/rowtext"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor",
		Short: "Check the libraries, fonts, settings, the project, the engine, the sources, " +
			"the packs and the default model",
		Args: cobra.NoArgs,
		RunE: a.withReadOnlyService(func(ctx context.Context, service *dispatch.Service, _ []string) (failed error) {
			for _, check := range []struct {
				name string
				run  func(context.Context, *dispatch.Service) (string, error)
			}{
				{"project", checkProject}, {"formats", checkFormats}, {"engine", checkEngine}, {"fonts", checkFonts},
				{"network", checkNetwork}, {"data", checkData}, {"whitebox", checkWhitebox},
				{"model", checkModel}, {"ragflow", checkRAGFlow}, {"skills", checkSkills},
			} {
				found, err := check.run(ctx, service)
				verdict := "ok"
				if err != nil {
					verdict, found, failed = "FAIL", fault.From(err).Message+" "+fault.From(err).Hint, errReported
				}
				fmt.Fprintf(a.stdout, "%-4s  %-8s %s\n", verdict, check.name, rowtext.Printable(found))
			}
			return cmp.Or(a.auditSources(ctx, service), failed)
		}),
	}
}

// auditSources has a line for each finding. Only one that stops a source or a pack from answering is a failure.
func (a *app) auditSources(ctx context.Context, service *dispatch.Service) (failed error) {
	found := service.Audit(ctx, true)
	for _, f := range found {
		verdict := "warn"
		if f.Fatal {
			verdict, failed = "FAIL", errReported
		}
		a.say("%-4s  %-8s %s (%s): %s", verdict, "sources", f.Dataset, f.Code, f.Message)
	}
	configured, _ := remote.ReadSettings()
	if found == nil {
		a.say("%-4s  %-8s %s", "ok", "sources",
			cmp.Or(strings.Join(append(configured.Names(), a.packs...), ", "),
				"none; `alidade source add` adds a PostGIS database or a Sedona cluster"))
	}
	return failed
}

func checkProject(ctx context.Context, service *dispatch.Service) (string, error) {
	var status struct {
		Project  string
		Versions map[string]string
	}
	err := ask(ctx, service, "status", nil, &status)
	var versions []string
	for _, name := range slices.Sorted(maps.Keys(status.Versions)) {
		versions = append(versions, name+" "+status.Versions[name])
	}
	if service.Roots().Temporary != "" {
		status.Project += " (no project yet)"
		const writable = 2 // W_OK in access(2)
		if syscall.Access(service.Roots().Project, writable) != nil {
			status.Project += ", where none can be kept, so give a writable folder as the first --root"
		}
	}
	return status.Project + ", with " + strings.Join(versions, ", "), err
}

func checkFormats(context.Context, *dispatch.Service) (string, error) {
	if !gdal.AtLeast(3, 6) {
		return "", fault.New(fault.Unavailable, "GDAL %s is too old.", gdal.Version()).
			WithHint("Install 3.6 or later, and build again.")
	}
	if missing := gdal.MissingDrivers(); len(missing) > 0 {
		return "", fault.New(fault.Unavailable, "GDAL lacks the drivers %s.", strings.Join(missing, ", ")).
			WithHint("Install your system's full GDAL: `make deps` does.")
	}
	return "GDAL has every driver that Alidade uses", nil
}

// checkEngine asks a worker for two figures that are known by definition, through DuckDB, PROJ's database and GEOS.
func checkEngine(ctx context.Context, service *dispatch.Service) (string, error) {
	var result struct{ Rows [][2]float64 }
	err := ask(ctx, service, "run_sql", map[string]any{"sql": `SELECT ST_X(ST_Transform(ST_Point(117, 30, 4326),
		32650)),
		ST_Area(ST_Intersection(ST_MakeEnvelope(5e5, 3e6, 500200, 3000100, 32650), ST_MakeEnvelope(500100, 3e6, 500300,
		3000100, 32650)))`}, &result)
	if err == nil && (math.Abs(result.Rows[0][0]-5e5) > 1e-3 || math.Abs(result.Rows[0][1]-1e4) > 1e-3) {
		err = fault.New(fault.Internal, "A known calculation gave %v.", result.Rows[0]).
			WithHint("Reinstall PROJ and GEOS, check PROJ_DATA, and build again.")
	}
	return "a worker transforms, overlays and measures correctly", err
}

func checkWhitebox(context.Context, *dispatch.Service) (string, error) {
	all, err := toolbox.Whitebox()
	if all == nil {
		return "not installed; docs/guides/rasters.md says how it adds hydrology and LiDAR", err
	}
	return note.Count(len(all), "tool") + " of WhiteboxTools are among the operations", nil
}

func checkFonts(context.Context, *dispatch.Service) (string, error) {
	if paint.Set("图例", 12, false).Missing != nil {
		return "", fault.New(fault.Unavailable, "No font has Chinese characters, so maps would show boxes for them.").
			WithHint("Install fonts-noto-cjk: `make deps` does.")
	}
	return "Latin and Chinese text can be drawn", nil
}

func checkNetwork(context.Context, *dispatch.Service) (string, error) {
	user, err := settings.ReadUser()
	reach := append([]string{"public addresses"}, user.Network.AllowHosts...)
	if user.Network.Offline {
		reach[0] = "no public address"
	}
	return fmt.Sprintf("URLs may reach %s; the settings are in %s",
		strings.Join(reach, ", "), settings.Path()), err
}

func checkData(ctx context.Context, service *dispatch.Service) (string, error) {
	var list struct {
		Datasets, Unreadable []struct{ Path string }
		NextOffset           int `json:"next_offset"`
	}
	err := ask(ctx, service, "list_data", nil, &list)
	found := fmt.Sprintf("%d datasets", len(list.Datasets))
	if list.NextOffset > 0 {
		found = "more than " + found
	}
	for _, file := range list.Unreadable {
		found += "; " + file.Path + " cannot be read (list_data says why)"
	}
	return found, err
}

func checkModel(ctx context.Context, _ *dispatch.Service) (string, error) {
	profiles, err := llm.ReadProfiles()
	if err != nil {
		return "", err
	}
	p, err := profiles.Choose("")
	if errors.Is(err, llm.ErrNotSetUp) {
		return "none, so the assistant is off; `alidade models add --help` says how to set one up", nil
	} else if err != nil {
		return "", err
	}
	return llm.Probe(ctx, p)
}

func checkRAGFlow(ctx context.Context, _ *dispatch.Service) (string, error) {
	if user, err := settings.ReadUser(); err != nil || user.RAGFlow.URL == "" {
		return "none, so only the project's own documents are searched; " +
			"docs/guides/knowledge.md says how to add a server", err
	}
	state := ragflow.Check(ctx)
	if !state.OK {
		return "", state.Problem
	}
	documents := 0
	for _, dataset := range state.Datasets {
		documents += dataset.Documents
	}
	return fmt.Sprintf("the server has %s in %s",
		note.Count(documents, "document"), note.Count(len(state.Datasets), "dataset")), nil
}

func checkSkills(_ context.Context, service *dispatch.Service) (string, error) {
	return assistant.DescribeLibrary(service.Roots().Project)
}
