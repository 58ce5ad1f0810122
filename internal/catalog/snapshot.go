package catalog

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/geo/layer"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/project/history"
)

// attachment is the kind of a snapshot that is no dataset.
const attachment = "file"

func (c *Call) findSnapshot(id int64) (*Ref, error) {
	s, err := c.History.Snapshot(id)
	if s == nil || s.Kind == attachment {
		return nil, err
	}
	return snapshotRef(s), nil
}

func snapshotRef(s *history.Snapshot) *Ref {
	return &Ref{Label: s.String(), Kind: layer.Kind(s.Kind), Snapshot: s, File: s.File}
}

// Pin gives a dataset that will always read as this one does now: its version, or else a snapshot.
func (c *Call) Pin(ref *Ref) (*Ref, error) {
	// What a limited caller puts on a map must be the same for whoever looks at it.
	if (ref.Version != nil || ref.Snapshot != nil) && c.area == nil {
		return ref, nil
	}
	if err := c.checkReadable(ref); err != nil {
		return nil, err
	}
	source, err := c.Input(ref)
	if err != nil {
		return nil, err
	}
	if c.area != nil {
		source.Dataset += " inside " + c.area.Name + " (" + c.area.ID + ")"
	}
	s, err := c.History.SnapshotOf(source)
	if s == nil && err == nil {
		s, err = c.takeSnapshot(ref, source)
	}
	if err != nil {
		return nil, err
	}
	return snapshotRef(s), nil
}

func (c *Call) takeSnapshot(ref *Ref, source history.Input) (*history.Snapshot, error) {
	folder, err := c.NewFolder()
	if err != nil {
		return nil, err
	}
	s := history.Snapshot{Kind: string(ref.Kind), Of: source}
	fingerprinted := ref.stamp
	if ref.Kind == layer.Raster {
		s.File = filepath.Join(folder, "copy.tif")
		err = c.copyRaster(ref, s.File)
	} else {
		s.File = filepath.Join(folder, "copy.parquet")
		s.Meta, err = c.copyRows(ref, s.File)
	}
	if err == nil && fingerprinted != "" {
		err = c.unchanged(ref.File, fingerprinted)
	}
	if err != nil {
		return nil, err
	}
	return c.History.KeepSnapshot(s)
}

func (c *Call) copyRaster(ref *Ref, to string) error {
	c.Report("Copying " + ref.Label)
	r, err := c.OpenRaster(ref)
	if err != nil {
		return err
	}
	defer r.Close()
	if r.CanCopy() {
		return r.CopyTo(to)
	}
	cells, _, err := AssignRasterCRS(ref.Label, r, nil)
	if err != nil {
		return err
	}
	stored, err := c.Work.Store(cells)
	if err != nil {
		return err
	}
	return stored.SaveCOG(to, false)
}

func (c *Call) copyRows(ref *Ref, to string) (json.RawMessage, error) {
	d, err := c.Load(ref)
	// A converted file is replaced and never rewritten, so a link is as good as a copy.
	if err == nil && os.Link(d.File, to) != nil {
		err = project.Copy(d.File, to)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(d.Meta)
}

// Attach keeps bytes that a map needs and that are no dataset, such as an overlay's picture. It gives their number.
func (c *Call) Attach(label string, data []byte) (int64, error) {
	ref, err := c.FromBytes(label, "attachment", data)
	if err != nil {
		return 0, err
	}
	s, err := c.History.KeepSnapshot(history.Snapshot{Kind: attachment, File: ref.File, Of: *ref.download})
	if err != nil {
		return 0, err
	}
	return s.ID, nil
}

// Attachment reads what Attach kept.
func (c *Call) Attachment(id int64) ([]byte, error) {
	s, err := c.History.Snapshot(id)
	if err == nil && s == nil {
		err = fault.New(fault.Unreadable, "A file that the map needs is missing from %s.", project.StateFolder).
			WithHint("Restore the folder from a backup.")
	}
	if err == nil {
		err = checkStored(s.Of.Dataset, s.File)
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(s.File)
}
