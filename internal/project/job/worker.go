// Package job runs calls in child processes, and keeps the long ones as jobs. A call is JSON in and JSON out and all
// state is on disk, so cancelling is killing, the memory cap is a process's, and a crash in C is one failed call.
package job

import (
	"context"
	"encoding/json"
	"os"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/alidade-gis/alidade/internal/base/memory"
	"github.com/alidade-gis/alidade/internal/project"
	"github.com/alidade-gis/alidade/internal/project/access"
	"github.com/alidade-gis/alidade/internal/project/history"
)

// Request is one call for a worker.
type Request struct {
	Tool   string          `json:"tool"`
	Args   json.RawMessage `json:"args"`
	Caller string          `json:"caller"`
	// Author decides whose undo takes back what the call changes.
	Author history.Author `json:"author"`
	// Holder is the caller's token, and Area its limit.
	Holder string       `json:"holder,omitempty"`
	Area   *access.Area `json:"area,omitempty"`
	// Sources, if not nil, is the only databases and clusters that it may read.
	Sources []string `json:"sources"`
	// Allowed, if not nil, is the only tools that a script or a step may call.
	Allowed []string `json:"allowed"`
}

// Event is a message from a worker. The last one of a call has a Result.
type Event struct {
	// Doing names the step under way, and Share is how much of that step is finished.
	Doing string  `json:"doing,omitempty"`
	Share float64 `json:"share,omitempty"`
	// Output is a piece of a result that is streamed.
	Output []byte          `json:"output,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
	// RemoteOperation names work on a server, which is cancelled if the call does not reach its end.
	RemoteOperation string `json:"remote_operation,omitempty"`
	// Retire asks that the worker be given no further call.
	Retire bool `json:"retire,omitempty"`
}

// Setup is what a worker serves.
type Setup struct {
	Roots  project.Roots  `json:"roots"`
	Limits project.Limits `json:"limits"`
}

// Handler runs calls inside a worker, one at a time. It gives the last event, and may emit others from any goroutine.
type Handler interface {
	Handle(request Request, emit func(Event)) Event
	// Rest does what can wait, between calls. The context ends when the next one comes.
	Rest(ctx context.Context)
}

// setupVariable marks a process as a worker, and holds its Setup.
const setupVariable = "ALIDADE_WORKER"

// The pipes have descriptors of their own, so that nothing that a C library prints can corrupt them.
const (
	requestsDescriptor = 3
	eventsDescriptor   = 4
)

// ServeIfWorker never returns in a process that a pool started. A program that makes pools calls it first.
// stop cancels a remote operation, in whichever process is left to do so.
func ServeIfWorker(start func(Setup) Handler, stop func(handle string)) {
	cancelRemote = stop
	var setup Setup
	if json.Unmarshal([]byte(os.Getenv(setupVariable)), &setup) != nil {
		return
	}
	capMemory(setup.Limits.MemoryMB << 20)
	syscall.CloseOnExec(requestsDescriptor)
	syscall.CloseOnExec(eventsDescriptor)
	requests := make(chan Request)
	var open remoteOperations
	go func() {
		for decoder := json.NewDecoder(os.NewFile(requestsDescriptor, "requests")); ; {
			var request Request
			// The pipe closes when the parent is done or dead. Even in mid-call, nobody wants the result then.
			if decoder.Decode(&request) != nil {
				open.cancel()
				_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL)
				syscall.Exit(0)
			}
			requests <- request
		}
	}()
	var mutex sync.Mutex
	encoder := json.NewEncoder(os.NewFile(eventsDescriptor, "events"))
	encoder.SetEscapeHTML(false)
	emit := func(event Event) {
		mutex.Lock()
		defer mutex.Unlock()
		open.follow(event)
		if encoder.Encode(event) != nil {
			open.cancel()
			syscall.Exit(1)
		}
	}
	handler := start(setup)
	for request := <-requests; ; request = rest(handler, requests) {
		emit(handler.Handle(request, emit))
	}
}

// restAfter is the pause that shows that calls are not coming one on the heels of another.
const restAfter = 200 * time.Millisecond

// rest gives the next request, and lets the handler work meanwhile.
func rest(handler Handler, requests <-chan Request) Request {
	ctx, cancel := context.WithCancel(context.Background())
	var resting sync.WaitGroup
	defer resting.Wait()
	defer cancel()
	resting.Go(func() {
		select {
		case <-ctx.Done():
		case <-time.After(restAfter):
			handler.Rest(ctx)
		}
	})
	return <-requests
}

// capMemory is the backstop behind the parent's watch on resident memory. RLIMIT_DATA also counts what is reserved and
// never touched, such as thread stacks, so it is set well above the cap.
func capMemory(bytes int64) {
	debug.SetMemoryLimit(bytes / 2)
	memory.PaceCollector()
	limit := uint64(2*bytes + 4<<30)
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: limit, Max: limit})
}
