package mapview

import (
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/graphics/paint"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/project/access"
)

// pictureFolder is where, in the cache, the pictures of recent replies are.
const pictureFolder = "pictures"

// pictureSuffix ends the name of each picture that was drawn for a token, or for the owner.
func pictureSuffix(holder string) string { return "." + cmp.Or(holder, "owner") + ".png" }

// KeepPicture writes a picture where an interface can pick it up for a token's holder, and gives its path in the
// project.
func KeepPicture(p *project.Project, picture *paint.Page, holder string) (string, error) {
	folder := filepath.Join(p.Cache(), pictureFolder)
	project.Prune(folder, time.Hour)
	file, err := os.Create(filepath.Join(folder, project.NewID()+pictureSuffix(holder)))
	if err != nil {
		return "", err
	}
	return p.Roots.Show(file.Name()), cmp.Or(picture.PNG(file), file.Close())
}

// KeptPicture reads what Keep wrote. A picture shows whatever its caller may see, so a token gets only its own.
func KeptPicture(p *project.Project, path string, reader *access.Grant) ([]byte, error) {
	gone := fault.New(fault.NotFound, "The picture has been cleared away, or was drawn for someone else.").
		WithHint("Show the map again.")
	name := filepath.Base(path)
	if reader.Holder() != "" && !strings.HasSuffix(name, pictureSuffix(reader.Holder())) {
		return nil, gone
	}
	data, err := os.ReadFile(filepath.Join(p.Cache(), pictureFolder, name))
	if err != nil || http.DetectContentType(data) != "image/png" {
		return nil, gone
	}
	return data, nil
}
