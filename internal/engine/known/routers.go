package known

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/ir"
)

// A Router is a package whose routing tree is too much to follow, so that its
// registering methods are modelled instead. The rest of it, its wrappers above
// all, is analysed like any other code.
type Router struct {
	Style Style
	// Context is the type that its handlers take in place of a ResponseWriter.
	Context string
	// NewContext is the method that makes one from a request and a writer. Without it, the
	// method SetWriter of its field WriterField is given the writer, and then Reset is called.
	NewContext, SetWriter, WriterField, Reset string
	// Entry is the method through which a request comes in.
	Entry string
	// FallbackField holds the handler of the requests that no route takes, if a field does.
	FallbackField string
	// Matchers says that methods which are not modelled narrow its routes.
	Matchers   bool
	anyMethod  string // the registering methods whose routes take every HTTP method
	funcs      map[string]Func
	placements map[string]Placement
}

// TakesAnyMethod reports whether a route that the named method registers takes every HTTP method.
func (r *Router) TakesAnyMethod(name string) bool {
	return slices.Contains(strings.Fields(r.anyMethod), name)
}

// A Placement says where in a routing tree a method puts what it is given.
type Placement uint8

// The placements.
const (
	InOrder     Placement = iota
	Fallback              // a route that takes what no other does
	LaterRoutes           // middleware that covers only the routes which are added after it
	Early                 // middleware that runs before the other, whenever that was added
)

// PlacementOf returns that of a registering function.
func PlacementOf(fn ir.Ref) Placement {
	if r := RouterOf(fn.Pkg); r != nil {
		return r.placements[fn.Name]
	}
	return InOrder
}

// A Style is the way in which middleware runs.
type Style uint8

// The styles.
const (
	// Wrapping middleware takes the next handler and returns a handler.
	Wrapping Style = iota
	// Chained middleware is a handler, and shares one context with those after it.
	Chained
)

// RouterOf returns the router at an import path, in any major version, or nil.
func RouterOf(path string) *Router {
	end := len(path)
	for end > 0 && '0' <= path[end-1] && path[end-1] <= '9' {
		end--
	}
	if unversioned, ok := strings.CutSuffix(path[:end], "/v"); ok {
		path = unversioned
	}
	return routers[path]
}

var routers = map[string]*Router{
	"github.com/go-chi/chi": {
		anyMethod: "Handle HandleFunc Mount NotFound", Entry: "Mux.ServeHTTP",
		placements: map[string]Placement{"Mux.NotFound": Fallback, "Mux.MethodNotAllowed": Fallback},
		funcs: table(map[string]Func{
			`Mux.Handle Mux.HandleFunc Mux.Mount Mux.Connect Mux.Delete Mux.Get Mux.Head Mux.Options
		Mux.Patch Mux.Post Mux.Put Mux.Query Mux.Trace`: {Route, 2, ""},
			"Mux.Method Mux.MethodFunc":         {Route, 3, ""},
			"Mux.NotFound Mux.MethodNotAllowed": {Route, 1, ""},
			"Mux.Use":                           {Use, 1, ""},
			"Mux.With":                          {Group, 1, ""},
			"Mux.Group":                         {Nest, 1, ""},
			"Mux.Route":                         {Nest, 2, ""},
			"Mux.ServeHTTP":                     {Model: Routing},
		}),
	},
	"github.com/gorilla/mux": {
		FallbackField: "NotFoundHandler", Matchers: true, Entry: "Router.ServeHTTP",
		funcs: table(map[string]Func{
			"Router.Handle Router.HandleFunc": {Route, 2, ""},
			"Route.Handler Route.HandlerFunc": {Route, 1, ""},
			"Router.Use":                      {Use, 1, ""},
			"Route.Subrouter":                 {Group, 1, ""},
			"Router.ServeHTTP":                {Model: Routing},
			`Router.NewRoute Router.Name Router.Path Router.PathPrefix Router.Methods Router.Host Router.Headers
		Router.Queries Router.Schemes Router.MatcherFunc Route.Name Route.Path Route.PathPrefix Route.Methods
		Route.Host Route.Headers Route.Queries Route.Schemes Route.MatcherFunc`: {Model: Identity},
		}),
	},
	"github.com/gin-gonic/gin": {
		anyMethod: "Any NoRoute", Entry: "Engine.ServeHTTP", Style: Chained, Context: "Context",
		SetWriter: "responseWriter.reset", WriterField: "writermem", Reset: "Context.reset",
		placements: map[string]Placement{
			"Engine.NoRoute": Fallback, "Engine.NoMethod": Fallback, "Engine.Use": LaterRoutes, "RouterGroup.Use": LaterRoutes,
		},
		funcs: table(map[string]Func{
			`RouterGroup.GET RouterGroup.HEAD RouterGroup.POST RouterGroup.PUT RouterGroup.PATCH RouterGroup.DELETE
		RouterGroup.OPTIONS RouterGroup.Any`: {Route, 2, ""},
			"RouterGroup.Handle RouterGroup.Match": {Route, 3, ""},
			"Engine.NoRoute Engine.NoMethod":       {Route, 1, ""},
			"RouterGroup.Use Engine.Use":           {Use, 1, ""},
			"RouterGroup.Group":                    {Group, 2, ""},
			`Context.Abort Context.AbortWithStatus Context.AbortWithError
		Context.AbortWithStatusJSON Context.AbortWithStatusPureJSON`: {Model: Abort},
			"Context.Next":     {Model: Next},
			"Engine.ServeHTTP": {Model: Routing},
		}),
	},
	"github.com/labstack/echo": {
		anyMethod: "Any RouteNotFound", Entry: "Echo.ServeHTTP", NewContext: "Echo.NewContext", Context: "Context",
		placements: map[string]Placement{"Echo.Pre": Early, "Group.Use": LaterRoutes},
		funcs: table(map[string]Func{
			`Echo.GET Echo.HEAD Echo.POST Echo.PUT Echo.PATCH Echo.DELETE Echo.OPTIONS Echo.CONNECT Echo.TRACE
		Echo.Any Echo.RouteNotFound Group.GET Group.HEAD Group.POST Group.PUT Group.PATCH Group.DELETE
		Group.OPTIONS Group.CONNECT Group.TRACE Group.Any Group.RouteNotFound`: {Route, 2, ""},
			"Echo.Add Echo.Match Group.Add Group.Match": {Route, 3, ""},
			"Echo.Use Echo.Pre Group.Use":               {Use, 1, ""},
			"Echo.Group Echo.Host Group.Group":          {Group, 2, ""},
			"Echo.ServeHTTP":                            {Model: Routing},
		}),
	},
}
