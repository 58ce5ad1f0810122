package dispatch

import (
	"context"
	"sync"
	"time"

	"github.com/alidade-gis/alidade/internal/carto/mapsource"
	"github.com/alidade-gis/alidade/internal/catalog"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/project/job"
	"github.com/alidade-gis/alidade/internal/remote/sedona"
	"github.com/alidade-gis/alidade/internal/tools"
)

// ServeIfWorker never returns in a worker process. A program that makes a Service calls it first.
func ServeIfWorker() {
	job.ServeIfWorker(func(setup job.Setup) job.Handler {
		c, err := catalog.Open(setup.Roots, setup.Limits)
		return &handler{catalog: c, limits: setup.Limits, failure: err}
	}, sedona.CloseAbandoned)
}

// handler is a worker process's side of a call. It lives as long as the process.
type handler struct {
	catalog *catalog.Catalog
	limits  project.Limits
	memory  mapsource.Memory
	// failure is why the project could not be opened.
	failure error
}

func (h *handler) Handle(request job.Request, emit func(job.Event)) job.Event {
	if h.failure != nil {
		return job.Event{Result: job.Failure(h.failure), Retire: true}
	}
	meter := &meter{}
	stop := meter.start(h.catalog.Engine().Progress, emit)
	defer stop()
	call := h.catalog.Begin(catalog.Request{
		Caller:    request.Caller,
		Author:    request.Author,
		Area:      request.Area,
		Sources:   request.Sources,
		Progress:  meter.set,
		OnSession: func(session string) { emit(job.Event{RemoteOperation: session}) },
	})
	defer call.End()
	work := &tools.Work{Catalog: call, Request: request, Limits: h.limits, Emit: emit, Memory: &h.memory}
	value, err := tools.Find(request.Tool).InWorker(work, request.Args)
	result := job.Encode(value)
	if err != nil {
		result = job.Failure(err)
	}
	return job.Event{Result: result, Retire: h.catalog.Engine().Broken()}
}

func (h *handler) Rest(ctx context.Context) {
	if h.failure == nil {
		h.catalog.Rest(ctx)
	}
	if ctx.Err() == nil {
		catalog.ReleaseMemory()
	}
}

// meter passes progress on at a steady pace. A step that does not report its own share gets the engine's.
type meter struct {
	mutex sync.Mutex
	doing string
	share float64
}

func (m *meter) set(share float64, doing string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.share, m.doing = share, doing
}

func (m *meter) start(engine func() float64, emit func(job.Event)) (stop func()) {
	done := make(chan struct{})
	var group sync.WaitGroup
	group.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(progressInterval / 2):
			}
			m.mutex.Lock()
			event := job.Event{Doing: m.doing, Share: m.share}
			m.mutex.Unlock()
			if event.Share <= 0 {
				event.Share = max(0, engine())
			}
			emit(event)
		}
	})
	return func() {
		close(done)
		group.Wait()
	}
}
