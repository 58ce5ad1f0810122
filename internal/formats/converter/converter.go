// Package converter runs the programs that read what no library here does: DWG, LAZ and Access. Each works on a copy in
// a folder of its own, with none of the user's environment, and within the limits of an archive.
package converter

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/formats/driver"
)

// Program is a converter, which is looked for on the PATH.
type Program struct {
	Name string
	// Advice says how to get it, or to do without.
	Advice string
}

// The programs.
var (
	DWG = Program{"dwg2dxf", "Install LibreDWG, which conda-forge and Homebrew have, or save the drawing as DXF."}
	LAZ = Program{"laszip", "Install LASzip, which conda-forge has in lastools, or save the points as LAS."}
	// MDBSchema comes with MDBExport.
	MDBSchema = Program{"mdb-schema", "Install mdbtools, or export the layers to a File Geodatabase in ArcMap."}
	MDBExport = Program{"mdb-export", MDBSchema.Advice}
)

const (
	maxTime = 30 * time.Minute
	// printed and complaints are the files that take a program's two streams.
	printed, complaints = "printed.txt", "complaints.txt"
)

// Check gives the error for a file whose converter is not installed.
func (p Program) Check(s *driver.Source) error {
	if _, err := exec.LookPath(p.Name); err != nil {
		return fault.New(
			fault.Unavailable,
			"%s is read with the program %s, which is not on the PATH.",
			s.Name,
			p.Name,
		).
			WithHint(
				"%s",
				p.Advice,
			)
	}
	return nil
}

// Job is a folder with a copy of a source. It lasts as long as the source does.
type Job struct {
	source *driver.Source
	folder string
	limit  int64
}

// NewJob copies a source under a name.
func NewJob(s *driver.Source, name string) (*Job, error) {
	file, size, err := driver.OpenSized(s.Path)
	if err != nil {
		return nil, s.ReadError(err)
	}
	defer driver.CloseQuietly(file)
	path, err := s.WriteTemp(name, file)
	return &Job{source: s, folder: filepath.Dir(path), limit: size + driver.MaxExpanded(size)}, err
}

// Path is that of a file in the job's folder.
func (j *Job) Path(name string) string { return filepath.Join(j.folder, name) }

// Run runs a program in the folder. It gives the path of what the program printed, and the start of its complaints.
func (j *Job) Run(p Program, args ...string) (output, said string, err error) {
	s := j.source
	if err := p.Check(s); err != nil {
		return "", "", err
	}
	stdout, outErr := os.Create(j.Path(printed))
	stderr, errErr := os.Create(j.Path(complaints))
	defer driver.CloseQuietly(stdout)
	defer driver.CloseQuietly(stderr)
	if err := errors.Join(outErr, errErr); err != nil {
		return "", "", fault.From(err)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	go j.watch(ctx, cancel)
	command := exec.CommandContext(ctx, p.Name, args...)
	command.Dir, command.Env = j.folder, []string{"LC_ALL=C.UTF-8", "TZ=UTC"}
	command.Stdout, command.Stderr = stdout, stderr
	err = command.Run()
	head, _, _ := driver.ReadHead(stderr.Name(), 1<<12)
	said = strings.TrimSpace(string(head))
	switch {
	case ctx.Err() != nil:
		return "", "", context.Cause(ctx)
	case err != nil:
		firstLine, _, _ := strings.Cut(said, "\n")
		return "", "", s.Damaged("%s could not read it (%v). %s", p.Name, err, firstLine)
	}
	return stdout.Name(), said, nil
}

// watch stops a program that runs or writes without end, as one may on a damaged file.
func (j *Job) watch(ctx context.Context, cancel context.CancelCauseFunc) {
	deadline := time.Now().Add(maxTime)
	for {
		select {
		case <-ctx.Done():
			return
		case <-j.source.Options.Stop:
			cancel(context.Canceled)
		case <-time.After(200 * time.Millisecond):
		}
		if j.size() > j.limit || time.Now().After(deadline) {
			cancel(
				fault.New(
					fault.Limit,
					"Converting %s takes more than %d MB or %v.",
					j.source.Name,
					j.limit>>20,
					maxTime,
				).
					WithHint(
						"If it is not damaged, convert it yourself and use the result.",
					),
			)
		}
	}
}

func (j *Job) size() (total int64) {
	entries, _ := os.ReadDir(j.folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			total += info.Size()
		}
	}
	return total
}
