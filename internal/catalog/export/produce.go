package export

import (
	"cmp"
	"io"
	"os"
	"path/filepath"

	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/project/history"
)

// File publishes one file that is not a dataset, under the rules of an export. write may add notes to the step.
func File(c *catalog.Call,
	path string, extensions []string, overwrite bool, step *history.Step, inputs []*catalog.Ref,
	write func(io.Writer) error,
) error {
	return Files(c, path, extensions, overwrite, step, inputs, func(file *os.File) error { return write(file) })
}

// Files is File for one that may have sidecars, which write puts beside it.
func Files(c *catalog.Call,
	path string, extensions []string, overwrite bool, step *history.Step, inputs []*catalog.Ref,
	write func(*os.File) error,
) error {
	return produce(c, path, extensions, overwrite, step, func(staged string) ([]*catalog.Ref, error) {
		return inputs, create(staged, write)
	})
}

func create(path string, write func(*os.File) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return cmp.Or(write(file), file.Close())
}

// Compose is Produce for a file whose inputs are known only once it is written.
func Compose(c *catalog.Call,
	path string, extensions []string, overwrite bool, step *history.Step, write func(io.Writer) ([]*catalog.Ref, error),
) error {
	return produce(c, path, extensions, overwrite, step, func(staged string) (inputs []*catalog.Ref, err error) {
		err = create(staged, func(file *os.File) (err error) {
			inputs, err = write(file)
			return err
		})
		return inputs, err
	})
}

// Folder is Produce for a folder of files, by their paths in it.
func Folder(c *catalog.Call, path string, overwrite bool, step *history.Step, files map[string][]byte) error {
	return produce(c, path, []string{""}, overwrite, step, func(staged string) (_ []*catalog.Ref, err error) {
		for name, content := range files {
			file := filepath.Join(staged, name)
			err = cmp.Or(err, os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, content, 0o644))
		}
		return nil, err
	})
}

func produce(c *catalog.Call,
	path string, extensions []string, overwrite bool, step *history.Step,
	write func(staged string) ([]*catalog.Ref, error),
) error {
	to, err := findDestination(c, path, extensions, overwrite)
	if err != nil {
		return err
	}
	staging, err := c.NewFolder()
	if err != nil {
		return err
	}
	step.Output = to.label
	inputs, err := write(filepath.Join(staging, filepath.Base(to.file)))
	if err := cmp.Or(err, c.CompleteStep(step, step.Rows, inputs)); err != nil {
		return err
	}
	return c.History.Publish(staging, to.file, to.layer, to.earlier, false, *step)
}
