package fix

import (
	"go/types"
	"iter"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// A planner has the program and its copies. A change to a call or a type reaches every copy that is made there, or goes through it.
type planner struct {
	*program
	version   dispatch.Version
	bySite    map[stream.Site][]*stream.Sighting
	byType    map[typeKey][]*stream.Sighting
	byValue   map[typeKey]bool // some copy has it as a value, and not as a pointer
	decisions map[task]decision
}

// A typeKey names a type as a [stream.Layer] does.
type typeKey struct{ pkg, name string }

func keyOfLayer(l *stream.Layer) typeKey { return typeKey{l.Package, l.TypeName} }
func keyOfType(t *types.Named) typeKey   { return typeKey{t.Obj().Pkg().Path(), t.Obj().Name()} }

func newPlanner(src Source, version dispatch.Version, copies []*stream.Sighting) *planner {
	p := &planner{
		program:   newProgram(src),
		version:   version,
		bySite:    map[stream.Site][]*stream.Sighting{},
		byType:    map[typeKey][]*stream.Sighting{},
		byValue:   map[typeKey]bool{},
		decisions: map[task]decision{},
	}
	for _, s := range copies {
		p.bySite[s.At] = append(p.bySite[s.At], s)
		for layer := range layers(s.Copy) {
			if layer.Layer != nil {
				key := keyOfLayer(layer.Layer)
				p.byType[key] = append(p.byType[key], s)
				p.byValue[key] = p.byValue[key] || !strings.HasPrefix(layer.Name, "*")
			}
		}
	}
	return p
}

func (p *planner) copiesAt(at stream.Site) []*stream.Sighting { return p.bySite[at] }
func (p *planner) through(t *types.Named) []*stream.Sighting  { return p.byType[keyOfType(t)] }
func (p *planner) isSeenByValue(t *types.Named) bool          { return p.byValue[keyOfType(t)] }

// layers yields all that lies over the two ends of a copy.
func layers(c stream.Copy) iter.Seq[*stream.Stream] {
	return func(yield func(*stream.Stream) bool) {
		for _, s := range []*stream.Stream{c.Src, c.Dst} {
			for ; s.Inner != nil; s = s.Inner {
				if !yield(s) {
					return
				}
			}
		}
	}
}

// A task is one change that may be made: to the code at a site, or to a type.
type task struct {
	change change
	at     stream.Site
	of     *types.TypeName
	side   stream.Side // of a new method
}

// A change is a kind of remedy.
type change uint8

const (
	dropWrapper change = iota
	mergeLimits
	replaceLoop
	addForwarder
	addSyscallConn
	serveDir
	setLength

	// By package zerocopy:
	addOptIn
	nameStruct
	replaceTee
	redirectCall
	addMove
)

// once returns the decision on a task. Findings that need the same change thus share one remedy, which is laid out once.
func (p *planner) once(t task, decide func() (*remedy, *Refusal)) decision {
	d, ok := p.decisions[t]
	if !ok {
		p.decisions[t] = refused(NoGain.Refuse()) // for a type that wraps itself
		d.remedy, d.no = decide()
		p.decisions[t] = d
	}
	return d
}

// editAt is like once, for a change to the code at a site. It refuses unless that may be edited, and the new code can stand there.
func (p *planner) editAt(what change, at stream.Site, decide func(cursor, *file) (*remedy, *Refusal)) decision {
	return p.once(task{change: what, at: at}, func() (*remedy, *Refusal) {
		c, f, no := p.open(at)
		if no != nil {
			return nil, no
		}
		r, no := decide(c, f)
		if no != nil {
			return nil, no
		}
		return r, p.localize(r, f)
	})
}
