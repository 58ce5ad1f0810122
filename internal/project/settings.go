package project

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/pelletier/go-toml/v2"

	"github.com/alidade-gis/alidade/internal/fault"
)

// SettingsFile is the optional file of settings in a project. No tool writes it.
const SettingsFile = "alidade.toml"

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

// ReadLimits reads a project's settings, with defaults for what they leave out.
func ReadLimits(roots Roots) (Limits, error) {
	settings := struct {
		Limits Limits `toml:"limits"`
	}{Limits{MemoryMB: 4096, SpillMB: 8192, Seconds: 1800, JobAfterSeconds: 20, Workers: max(2, min(4, runtime.NumCPU()))}}
	path, err := roots.Confine(filepath.Join(roots.Project, SettingsFile))
	if err != nil {
		return Limits{}, err
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return settings.Limits, nil
	}
	if err == nil {
		err = toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\uFEFF")))).DisallowUnknownFields().Decode(&settings)
	}
	var unknown *toml.StrictMissingError
	if errors.As(err, &unknown) {
		err = errors.New("there is no setting " + filepath.Base(filepath.Join(unknown.Errors[0].Key()...)))
	}
	if l := settings.Limits; err == nil && (l.MemoryMB < 256 || l.MemoryMB > 1<<24 || l.SpillMB < 0 || l.SpillMB > 1<<28 || !(l.Seconds > 0 && l.Seconds < 1e7) || !(l.JobAfterSeconds > 0 && l.JobAfterSeconds < 1e7) || l.Workers < 1 || l.Workers > 64) {
		err = errors.New("a limit is out of range")
	}
	if err != nil {
		return Limits{}, fault.New(fault.InvalidArgument, "%s cannot be used: %v.", SettingsFile, err).
			WithHint("Its [limits] may have memory_mb (256 or more), spill_mb, seconds, job_after_seconds and workers (1 to 64).")
	}
	return settings.Limits, nil
}
