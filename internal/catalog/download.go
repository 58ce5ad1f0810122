package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/base/fetch"
	"github.com/alidade-gis/alidade/internal/base/redact"
	"github.com/alidade-gis/alidade/internal/base/settings"
	"github.com/alidade-gis/alidade/internal/formats"
	"github.com/alidade-gis/alidade/internal/formats/rasterfile"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/project/history"
	"github.com/alidade-gis/alidade/internal/remote/featureservice"
)

// Fetcher makes a fetcher under the user's settings as they are now.
func Fetcher() (*fetch.Fetcher, error) {
	user, err := settings.ReadUser()
	return fetch.New(fetch.PolicyOf(user)), err
}

// FindOrFetch is Find that also takes a URL. A service is asked for little more than is wanted, and it is for the
// caller to select from what comes.
func (c *Call) FindOrFetch(name string, wanted layer.Selection) (*Ref, error) {
	if !fetch.IsURL(name) {
		return c.Find(name)
	}
	fetcher, err := Fetcher()
	if err != nil {
		return nil, err
	}
	defer fetcher.Close()
	return c.fetchURL(fetcher, name, wanted)
}

// Download reads a selection from a URL into a dataset that lasts until the end of the call.
func (c *Call) Download(fetcher *fetch.Fetcher, address string, selection layer.Selection) (*Ref, error) {
	ref, err := c.fetchURL(fetcher, address, selection)
	if err != nil {
		return nil, err
	}
	return c.selectFrom(ref, selection)
}

// fetchURL reads a file or a service. A fragment names a layer.
func (c *Call) fetchURL(fetcher *fetch.Fetcher, address string, wanted layer.Selection) (*Ref, error) {
	parsed, err := fetch.Parse(address)
	if err = cmp.Or(err, checkSelectionBox(wanted.Box)); err != nil {
		return nil, err
	}
	c.Report("Downloading from " + parsed.Host)
	shown, _, _ := strings.Cut(redact.URL(address), "#")
	service, err := featureservice.Connect(context.Background(), fetcher, parsed)
	if err != nil {
		return nil, err
	}
	if service == nil {
		ref, fileErr := c.downloadFile(fetcher, address, parsed, shown)
		// A service may have no page for people.
		_, hasStatus := errors.AsType[*fetch.StatusError](fileErr)
		if !fault.Is(fileErr, fault.Unreadable) && !hasStatus || path.Ext(parsed.Path) != "" {
			return ref, fileErr
		}
		if service, err = featureservice.Discover(context.Background(), fetcher, parsed); service == nil {
			return nil, cmp.Or(err, fileErr)
		}
	}
	return c.downloadLayer(service, shown, parsed.Fragment, wanted)
}

func (c *Call) downloadFile(fetcher *fetch.Fetcher, address string, parsed *url.URL, shown string) (*Ref, error) {
	folder, err := c.NewFolder()
	if err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(folder, "partial"))
	if err != nil {
		return nil, err
	}
	headers, err := fetcher.Copy(context.Background(), file, address, fetch.File, nil)
	if err = cmp.Or(err, file.Close()); err != nil {
		return nil, err
	}
	name := downloadName(parsed, headers)
	if name == "" {
		return nil, fault.New(fault.Unreadable, "%.200s gave %.60q, which is not a kind of data that Alidade reads.",
			shown, headers.Get("Content-Type")).
			WithHint("Give the URL of the file itself, such as a .geojson, .csv, .gpkg or a zipped shapefile, " +
				"or of a FeatureServer or an OGC API. That of a WFS needs service=WFS.")
	}
	name = filepath.Join(folder, name)
	if err := os.Rename(file.Name(), name); err != nil {
		return nil, err
	}
	entries, err := formats.List(name, layer.ReadOptions{DefaultEncoding: c.DefaultEncoding()})
	if err != nil {
		return nil, err
	}
	ref, err := pickAmong(entries, name, parsed.Fragment, func(entry layer.Entry) string {
		return strings.TrimSuffix(shown+"#"+entry.Name, "#")
	})
	if err != nil {
		return nil, err
	}
	return ref, ref.markDownloaded()
}

func (ref *Ref) markDownloaded() (err error) {
	ref.download = &history.Input{Dataset: ref.Label}
	ref.download.Fingerprint, err = project.Fingerprint(ref.File)
	return err
}

// downloadName takes only an extension from the server, and gives nothing if that is not one of data.
func downloadName(address *url.URL, headers http.Header) string {
	_, disposition, _ := mime.ParseMediaType(headers.Get("Content-Disposition"))
	kind, _, _ := mime.ParseMediaType(headers.Get("Content-Type"))
	candidates := []string{path.Ext(address.Path), path.Ext(disposition["filename"]), formats.ExtensionOf(kind)}
	for _, extension := range candidates {
		if known, _ := formats.Recognise("download"+extension, false); known && kind != "text/html" {
			return "download" + extension
		}
	}
	return ""
}

// FromBytes makes bytes a vector dataset that lasts until the end of the call. The file name gives their format.
func (c *Call) FromBytes(label, fileName string, data []byte) (*Ref, error) {
	folder, err := c.NewFolder()
	if err != nil {
		return nil, err
	}
	ref := &Ref{Label: label, Kind: layer.Vector, File: filepath.Join(folder, fileName)}
	if err := os.WriteFile(ref.File, data, 0o644); err != nil {
		return nil, err
	}
	return ref, ref.markDownloaded()
}

// Remote stands in lineage for something that was read from a server.
func Remote(label, fingerprint string) *Ref {
	return &Ref{Label: label, download: &history.Input{Dataset: label, Fingerprint: fingerprint}}
}

// OpenRemote opens a GeoTIFF by ranges, until the end of the call. Its fingerprint is that of its size and its header.
func (c *Call) OpenRemote(fetcher *fetch.Fetcher, address string) (*rasterfile.Raster, *Ref, error) {
	label, _, _ := strings.Cut(redact.URL(address), "?")
	if c.area != nil {
		return nil, nil, c.refuseInArea(label, "is a raster")
	}
	remote, err := fetcher.Open(context.Background(), address)
	if err != nil {
		return nil, nil, err
	}
	file, err := rasterfile.OpenCOG(label, remote, remote.Size)
	if err != nil {
		return nil, nil, err
	}
	c.Work.Defer(file.Close)
	header := make([]byte, min(remote.Size, 64<<10))
	_, err = remote.ReadAt(header, 0)
	return file, Remote(label, fmt.Sprintf("header:%x", sha256.Sum256(fmt.Append(header, remote.Size)))), err
}
