package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/alidade-gis/alidade/internal/fault"
)

// SettingsFile is the optional file of settings in a project. No tool writes it.
const SettingsFile = "alidade.toml"

// Settings are a project's own. They hold no secret and open no address, since the folder may be a stranger's.
type Settings struct {
	Limits Limits `toml:"limits"`
	Maps   struct {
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
	return l.MemoryMB >= 256 && l.MemoryMB <= 1<<24 && l.SpillMB >= 0 && l.SpillMB <= 1<<28 && l.Seconds > 0 && l.Seconds < 1e7 &&
		l.JobAfterSeconds > 0 && l.JobAfterSeconds < 1e7 && l.Workers >= 1 && l.Workers <= 64
}

// ReadSettings reads a project's settings, with defaults for what they leave out.
func ReadSettings(roots Roots) (Settings, error) {
	settings := Settings{Limits: Limits{MemoryMB: 4096, SpillMB: 8192, Seconds: 1800, JobAfterSeconds: 20, Workers: max(2, min(4, runtime.NumCPU()))}}
	path, err := roots.Confine(filepath.Join(roots.Project, SettingsFile))
	if err != nil {
		return settings, err
	}
	if err = ReadTOML(path, &settings); err == nil && !settings.Limits.inRange() {
		err = errors.New("a limit is out of range")
	}
	if err != nil {
		return settings, fault.New(fault.InvalidArgument, "%s cannot be used: %v.", SettingsFile, err).
			WithHint("Its [limits] may have memory_mb (256 or more), spill_mb, seconds, job_after_seconds and workers (1 to 64), its [maps] require_review, its [workflows] deliver_to, its [packs.NAME] source, enable and datasets, and its [places] aliases.")
	}
	return settings, nil
}

// UserSettings are kept outside any project, since they hold keys and decide what may be reached.
type UserSettings struct {
	Network struct {
		// AllowHosts may be fetched although their addresses are private. Each is a host, or host:port.
		AllowHosts []string `toml:"allow_hosts"`
		// Offline refuses every other host.
		Offline bool `toml:"offline"`
	} `toml:"network"`
	Keys struct {
		Tianditu string `toml:"tianditu"`
	} `toml:"keys"`
	// Embedding is a server that speaks OpenAI's embeddings API, for searching by meaning.
	Embedding struct {
		URL   string `toml:"url"`
		Model string `toml:"model"`
		Key   string `toml:"key"`
	} `toml:"embedding"`
	RAGFlow   RAGFlow `toml:"ragflow"`
	Assistant struct {
		// Tools is all that the assistant may call. Left out it is every tool, and empty it is none.
		Tools    *[]string `toml:"tools"`
		ReadOnly bool      `toml:"read_only"`
		// WithholdSamples keeps from the model the rows and values that it did not ask for in SQL.
		WithholdSamples bool `toml:"withhold_samples"`
	} `toml:"assistant"`
	Web      Web                  `toml:"web"`
	STAC     map[string]Catalogue `toml:"stac"`
	Geocoder struct {
		// Service is nominatim, amap, tianditu, or empty for none.
		Service string `toml:"service"`
		URL     string `toml:"url"`
		Key     string `toml:"key"`
	} `toml:"geocoder"`
	Whitebox struct {
		// Path is that of whitebox_tools, if it is not on the PATH.
		Path string `toml:"path"`
	} `toml:"whitebox"`
}

// RAGFlow is a server that is searched together with the project's documents.
type RAGFlow struct {
	URL string `toml:"url"`
	Key string `toml:"key"`
	// Datasets are names. None means all that the key may see.
	Datasets []string `toml:"datasets"`
}

// Catalogue is a STAC API.
type Catalogue struct {
	URL string `toml:"url"`
	// Collection is the one that is searched by default.
	Collection string `toml:"collection"`
	// SignURL turns an asset's address into one that can be read, as Planetary Computer's does.
	SignURL string `toml:"sign_url"`
	Token   string `toml:"token"`
}

// Web is how far the assistant may use the web.
type Web struct {
	// Search is tavily, searxng, or empty for none.
	Search    string `toml:"search"`
	URL       string `toml:"url"`
	Key       string `toml:"key"`
	ReadPages bool   `toml:"read_pages"`
}

// UserFile is the path of a file or folder beside the user's settings.
func UserFile(name string) string {
	if UserSettingsPath() == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(UserSettingsPath()), name)
}

// UserSettingsPath is $ALIDADE_SETTINGS, or else alidade/settings.toml in the user's configuration folder.
func UserSettingsPath() string {
	if path := os.Getenv("ALIDADE_SETTINGS"); path != "" {
		return path
	}
	folder, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(folder, "alidade", "settings.toml")
}

// ReadUserSettings reads the user's settings, which need not exist.
func ReadUserSettings() (settings UserSettings, err error) {
	if err = ReadTOML(UserSettingsPath(), &settings); err == nil && !slices.Contains([]string{"", "tavily", "searxng"}, settings.Web.Search) {
		err = errors.New("web.search is neither tavily nor searxng")
	}
	if err != nil {
		return settings, fault.New(fault.InvalidArgument, "The user's settings.toml cannot be used: %v.", err).
			WithHint("Its [network] may have allow_hosts and offline, its [keys] tianditu, its [embedding] url, model and key, its [ragflow] url, key and datasets, " +
				"its [assistant] tools, read_only and withhold_samples, its [web] search, url, key and read_pages, its [stac.NAME] url, collection, sign_url and token, " +
				"its [geocoder] service, url and key, and its [whitebox] path. `alidade doctor` shows where it is.")
	}
	return settings, nil
}

// ReadTOML reads a file that need not exist, and refuses settings that it does not know.
func ReadTOML(path string, into any) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\uFEFF")))).DisallowUnknownFields().Decode(into)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		return errors.New("there is no setting " + strings.Join(unknown.Errors[0].Key(), "."))
	}
	// The library's own words name Go's types, and may quote a key.
	if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := wrong.Position()
		return fmt.Errorf("line %d is not valid TOML, or its value is of the wrong type", line)
	}
	return err
}
