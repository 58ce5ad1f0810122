package catalog

import (
	"maps"
	"strings"

	"github.com/alidade-gis/alidade/internal/base/fault"
	"github.com/alidade-gis/alidade/internal/project/history"
)

// Scope gives names another meaning for a step of a workflow, and hears what the step reads.
type Scope struct {
	// Aliases go from a name in lower case to the dataset that it stands for. "" is an input that was left out.
	// The step adds to it what it saves.
	Aliases map[string]string
	// Consumer, if set, is the workflow or pack whose step it is. Other names mean what they did when that was set up.
	Consumer *history.Consumer
	// Read is told of each dataset that is found, by the name that was asked for, and may refuse it.
	Read func(name string, ref *Ref) error
	// Parameters are what each $name in SQL stands for.
	Parameters map[string]any
	// Volatile, if set, is told of a function or a clause in SQL that reads the clock or is random, and may refuse it.
	Volatile func(name string) error
	// Map, if set, gives the map that a document means by a name.
	Map func(name string) string
}

// WithParameters derives a call that has more parameters, or other values for some. It ends with its receiver.
func (c *Call) WithParameters(values map[string]any) *Call {
	scope := c.scope
	scope.Parameters = map[string]any{}
	maps.Copy(scope.Parameters, c.scope.Parameters)
	maps.Copy(scope.Parameters, values)
	return c.WithScope(scope)
}

// Parameters are what each $name in the call's SQL stands for.
func (c *Call) Parameters() map[string]any { return c.scope.Parameters }

// Find resolves a name, by way of the scope's aliases.
func (c *Call) Find(name string) (*Ref, error) {
	ref, err := c.findInScope(name)
	if err != nil {
		return nil, err
	}
	return ref, c.noteRead(name, ref)
}

func (c *Call) findInScope(name string) (*Ref, error) {
	meant, aliased := c.scope.Aliases[strings.ToLower(name)]
	switch {
	case aliased && meant == "":
		return nil, fault.New(fault.NotFound, "The optional input %.100s was not given.", name).
			WithHint("Name a dataset for it in run_workflow's inputs.")
	case aliased:
		return c.find(meant)
	case c.scope.Consumer != nil:
		return c.FindBound(*c.scope.Consumer, name)
	}
	return c.find(name)
}

// MapName gives the map that a document means by a name.
func (c *Call) MapName(name string) string {
	if c.scope.Map == nil {
		return name
	}
	return c.scope.Map(name)
}

func (c *Call) noteRead(name string, ref *Ref) error {
	c.asked[name] = ref.Label
	if c.scope.Read == nil {
		return nil
	}
	return c.scope.Read(name, ref)
}

// InWorkflow reports whether the call is that of a workflow's step.
func (c *Call) InWorkflow() bool { return c.scope.Consumer != nil }
