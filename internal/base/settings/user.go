// Package settings reads and edits the user's own settings, which hold keys and are kept outside any project.
package settings

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/alidade-gis/alidade/internal/base/fault"
)

// User is the user's settings. They are kept outside any project, since they hold keys and decide what may be reached.
type User struct {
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
	Overpass struct {
		// URL is that of a server's interpreter.
		URL string `toml:"url"`
	} `toml:"overpass"`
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

// File is the path of a file or folder beside the user's settings.
func File(name string) string {
	if Path() == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(Path()), name)
}

// Path is $ALIDADE_SETTINGS, or else alidade/settings.toml in the user's configuration folder.
func Path() string {
	if path := os.Getenv("ALIDADE_SETTINGS"); path != "" {
		return path
	}
	folder, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(folder, "alidade", "settings.toml")
}

// ReadUser reads the user's settings, which need not exist.
func ReadUser() (user User, err error) {
	err = ReadTOML(Path(), &user)
	if err == nil && !slices.Contains([]string{"", "tavily", "searxng"}, user.Web.Search) {
		err = errors.New("web.search is neither tavily nor searxng")
	}
	if err != nil {
		return user, fault.New(fault.InvalidArgument, "The user's settings.toml cannot be used: %v.", err).
			WithHint("Its [network] may have allow_hosts and offline, its [keys] tianditu, its [embedding] url, " +
				"model and key, its [ragflow] url, key and datasets, " +
				"its [assistant] tools, read_only and withhold_samples, its [web] search, url, key and read_pages, " +
				"its [stac.NAME] url, collection, sign_url and token, " +
				"its [geocoder] service, url and key, its [overpass] url, and its [whitebox] path. " +
				"`alidade doctor` shows where it is.")
	}
	return user, nil
}
