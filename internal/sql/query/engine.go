package query

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/alidade-gis/alidade/internal/base/note"
	"github.com/alidade-gis/alidade/internal/clib/duckdb"
	"github.com/alidade-gis/alidade/internal/sql/functions"
	"github.com/alidade-gis/alidade/internal/sql/join"
	"github.com/alidade-gis/alidade/internal/sql/spatial"
)

// Config says where an Engine may work, and with what.
type Config struct {
	// Folders are all that DuckDB may read, and therefore all that it could write.
	Folders []string
	// Spill is where DuckDB puts what does not fit in Memory.
	Spill string
	// Cache, if set, is the one of Folders that keeps Hilbert-sorted copies. They are written beside Spill first.
	Cache string
	// SortFrom is the number of vertices from which a dataset may get a copy.
	SortFrom int64
	// AheadFrom is as for plan.Planner.
	AheadFrom int
	// MaxSpill caps the bytes in Spill, so that a runaway query cannot fill the disk.
	MaxSpill int64
	// Memory is DuckDB's budget in bytes. The process may take up to three times as much.
	Memory int64
}

// Engine is one DuckDB database with Alidade's functions. It runs one call at a time.
type Engine struct {
	config  Config
	db      *duckdb.DB
	session *spatial.Session
	joins   *join.Registry
	views   map[viewKey]string
	names   int
	broken  bool
	// volatile is nil until a query is checked for those functions.
	volatile map[string]bool
	// keptSides has the one used last at its end.
	keptSides []keptSide
	// wanted has the Hilbert-sorted copies that queries have missed, by file. Those that could not be made are nil.
	wanted map[string]*Dataset
	// statistics are those of the file that was last asked about.
	statistics statistics
	// heldBytes is the memory of all heldPoints.
	heldBytes int64

	// mutex guards what the functions' threads share with the engine.
	mutex   sync.Mutex
	columns []*storedColumn
	survey  *spatial.Survey
	// windows are those of the running query.
	windows []*window
	// holding is set while a survey is to hold the points that it meets.
	holding *heldPoints
}

// Open starts an engine.
func Open(config Config) (*Engine, error) {
	db, err := duckdb.Open(map[string]string{
		"autoinstall_known_extensions": "false",
		"autoload_known_extensions":    "false",
		"memory_limit":                 strconv.FormatInt(config.Memory, 10) + "B",
		"temp_directory":               config.Spill,
		// The system caches files already, and this cache would count against the memory limit.
		"enable_external_file_cache": "false",
	})
	if err != nil {
		return nil, err
	}
	e := &Engine{
		config:  config,
		wanted:  map[string]*Dataset{},
		db:      db,
		session: &spatial.Session{},
		joins:   &join.Registry{},
		views:   map[viewKey]string{},
	}
	if err := e.setUp(config); err != nil {
		db.Close()
		return nil, err
	}
	return e, nil
}

func (e *Engine) setUp(config Config) error {
	err := cmp.Or(e.db.RegisterType(duckdb.Geometry), e.db.RegisterProbe(), e.db.RegisterTables(),
		functions.RegisterTimes(e.db))
	if err != nil {
		return err
	}
	if err := functions.Register(e.db, e.session, e.joins); err != nil {
		return err
	}
	if err := e.registerStorage(); err != nil {
		return err
	}
	folders := ""
	for _, folder := range config.Folders {
		folders += duckdb.Text(folder+"/") + ","
	}
	return e.db.Exec(fmt.Sprintf(`
		SET max_temp_directory_size = '%dB'; SET TimeZone = 'UTC'; SET enable_geoparquet_conversion = false;
		SET parquet_metadata_cache = true;
		SET enable_progress_bar = true; SET enable_progress_bar_print = false; SET progress_bar_time = 200;
		SET allowed_configs = ['memory_limit'];
		SET allowed_directories = [%s]; SET enable_external_access = false; SET lock_configuration = true`,
		config.MaxSpill, folders))
}

// Close frees the engine.
func (e *Engine) Close() { e.db.Close() }

// Progress is the share of the running statement that is done, or negative when unknown. Any goroutine may ask.
func (e *Engine) Progress() float64 { return e.db.Progress() }

// Broken reports whether DuckDB has failed in a way that needs a new engine.
func (e *Engine) Broken() bool { return e.broken }

// Interruptible does some work, whose statements fail once the context has ended.
func (e *Engine) Interruptible(ctx context.Context, work func()) {
	done, stopped := make(chan struct{}), make(chan struct{})
	defer func() {
		close(done)
		<-stopped
	}()
	go func() {
		defer close(stopped)
		for {
			select {
			case <-done:
				return
			case <-ctx.Done():
				// An interruption between two statements is lost.
				e.db.Interrupt()
				time.Sleep(time.Millisecond)
			}
		}
	}()
	work()
}

// finish ends a query, and gives the notes on what its functions assumed.
func (e *Engine) finish() note.List {
	e.joins.Clear()
	e.windows = nil
	return e.session.Finish()
}

func (e *Engine) newName(kind string) string {
	e.names++
	return fmt.Sprintf("%s%s_%d", functions.Prefix, kind, e.names)
}

func (e *Engine) drop(table string) { _ = e.db.Exec("DROP TABLE IF EXISTS " + table) }
