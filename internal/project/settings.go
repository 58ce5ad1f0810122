package project

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/alidade-gis/alidade/internal/base/charset"
	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/settings"
)

// SettingsFile is the optional file of settings in a project. No tool writes it.
const SettingsFile = "alidade.toml"

// Settings are a project's own. They hold no secret and open no address, since the folder may be a stranger's.
type Settings struct {
	Limits Limits `toml:"limits"`
	Files  struct {
		// Encoding is that of the files that declare none. Without it, each one's is guessed.
		Encoding string `toml:"encoding"`
	} `toml:"files"`
	Maps struct {
		// RequireReview allows only approved revisions to be exported.
		RequireReview bool `toml:"require_review"`
	} `toml:"maps"`
	Workflows struct {
		// DeliverTo is a folder, a GeoPackage or a File Geodatabase in the project.
		DeliverTo string `toml:"deliver_to"`
	} `toml:"workflows"`
	Packs  map[string]PackSettings `toml:"packs"`
	Places struct {
		// Aliases go from what people call a place to its name in the data.
		Aliases map[string]string `toml:"aliases"`
	} `toml:"places"`
}

// PackSettings say where a pack's datasets are in this project.
type PackSettings struct {
	// Source is the database that has them. Without it they are files.
	Source string `toml:"source"`
	// Enable names the optional tools that are offered.
	Enable   []string `toml:"enable"`
	Datasets map[string]struct {
		Table string `toml:"table"`
		// Invalid, if given, replaces what the pack says becomes of invalid geometry.
		Invalid string `toml:"invalid"`
		// Columns go from the pack's names to the table's. "" says that the table has no such column.
		Columns map[string]string `toml:"columns"`
		// Codes give, for a column by the pack's name, the word that each stored value stands for.
		Codes map[string]map[string]string `toml:"codes"`
		// Usable and Unusable add statuses to the pack's.
		Usable   []string `toml:"usable"`
		Unusable []string `toml:"unusable"`
	} `toml:"datasets"`
}

// Limits are the [limits] of the settings file.
type Limits struct {
	// MemoryMB caps each worker process.
	MemoryMB int64 `toml:"memory_mb" json:"memory_mb"`
	// SpillMB caps what each worker puts on the disk when a query does not fit in memory.
	SpillMB int64 `toml:"spill_mb" json:"spill_mb"`
	// Seconds caps each call.
	Seconds float64 `toml:"seconds" json:"seconds"`
	// JobAfterSeconds is how long a call may keep its caller waiting before it becomes a job.
	JobAfterSeconds float64 `toml:"job_after_seconds" json:"job_after_seconds"`
	// Workers is how many calls run at once.
	Workers int `toml:"workers" json:"workers"`
}

func (l Limits) inRange() bool {
	return l.MemoryMB >= 256 && l.MemoryMB <= 1<<24 && l.SpillMB >= 0 && l.SpillMB <= 1<<28 && l.Seconds > 0 &&
		l.Seconds < 1e7 &&
		l.JobAfterSeconds > 0 && l.JobAfterSeconds < 1e7 && l.Workers >= 1 && l.Workers <= 64
}

// ReadSettings reads a project's settings, with defaults for what they leave out.
func ReadSettings(roots Roots) (Settings, error) {
	read := Settings{
		Limits: Limits{
			MemoryMB:        4096,
			SpillMB:         8192,
			Seconds:         1800,
			JobAfterSeconds: 20,
			Workers:         max(2, min(4, runtime.NumCPU())),
		},
	}
	path, err := roots.Confine(filepath.Join(roots.Project, SettingsFile))
	if err != nil {
		return read, err
	}
	if err = settings.ReadTOML(path, &read); err == nil && !read.Limits.inRange() {
		err = errors.New("a limit is out of range")
	}
	if name := read.Files.Encoding; err == nil && name != "" {
		if _, unknown := charset.Lookup(name); unknown != nil {
			err = fmt.Errorf("the encoding %q is not known", name)
		}
	}
	if err != nil {
		return read, fault.New(fault.InvalidArgument, "%s cannot be used: %v.", SettingsFile, err).
			WithHint("Its [limits] may have memory_mb (256 or more), spill_mb, seconds, " +
				"job_after_seconds and workers (1 to 64), its [maps] require_review, its [workflows] deliver_to, " +
				"its [files] encoding, its [packs.NAME] source, enable and datasets, and its [places] aliases. " +
				"Models, sources and [network] are in the user's own settings.")
	}
	return read, nil
}
