package remedy

import (
	"slices"

	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// The ways to take each kind of obstacle out of a copy.

// A rewriting is the key of a remedy that rewrites the code at a site.
type rewriting struct {
	how string
	at  stream.Site
}

func (p *Planner) replaceLoop(at stream.Site) decision {
	return p.once(rewriting{"loop", at}, func() (*Remedy, *Refusal) {
		copies := p.sightings.byCopy[p.span(at)]
		if slices.ContainsFunc(copies, func(s *stream.Sighting) bool { return s.InTransfer }) {
			return nil, Recursion.Refuse()
		}
		return p.source.ReplaceLoop(at, copies)
	})
}

func (p *Planner) setLength(s *stream.Sighting) decision {
	return p.once(rewriting{"length", s.At}, func() (*Remedy, *Refusal) { return p.source.SetLength(s) })
}

// unblock returns the ways to get past one layer. Taking it out is better than
// adding to it, and the refusal of the last way is the most telling.
func (p *Planner) unblock(s *stream.Sighting, b dispatch.Blocker) []decision {
	made, layer, name := p.maker(b.Layer), b.Layer.Layer, b.Layer.Name
	refuse := func(no *Refusal) []decision { return []decision{{no: no}} }
	switch {
	case layer == nil:
		return []decision{p.once(rewriting{"merge", made}, func() (*Remedy, *Refusal) { return p.source.MergeLimits(made) })}
	case layer.Std && b.Layer.Inner.Layer != nil && b.Layer.Inner.Layer.Positional, layer.Package == "io" && layer.TypeName == "SectionReader":
		return refuse(Section.Of(name))
	case layer.Std && b.Side == stream.Source && layer.Package == "net/http":
		if !made.IsValid() {
			made = s.At
		}
		return []decision{p.once(rewriting{"folder", made}, func() (*Remedy, *Refusal) { return p.source.ServeDir(made) })}
	}

	drop := p.drop(made, name)
	if drop.no != nil && b.Layer.PutOn != made && p.span(b.Layer.PutOn).Pos.IsValid() {
		drop = p.drop(b.Layer.PutOn, name) // the constructor has other callers, but this call may go
	}
	slot, named := p.slot(b.Side, b.Layer)
	switch {
	case drop.no == nil && (!named || drop.remedy.DeletesType):
		return []decision{drop}
	case b.Side == stream.Source && s.Dst.Kind == stream.Request && layer.Std:
		return refuse(UploadBody.Refuse())
	case layer.Std:
		return []decision{drop}
	case layer.Module != "" && b.Layer.HTTP() != nil:
		return refuse(Framework.Of(name))
	case layer.Module != "":
		return refuse(Dependency.Of(name))
	case !named && layer.TypeName != "":
		return refuse(Elsewhere.Refuse())
	case !named:
		return []decision{p.once(rewriting{"expose", made}, func() (*Remedy, *Refusal) { return p.source.Expose(made) })}
	}

	// Beneath a limit, and over a Unix socket, only the descriptor is asked for.
	limited := s.Src.Find(func(part *stream.Stream) bool { return part == b.Layer || part.Kind == stream.Limit }) != b.Layer
	descriptor := slot
	descriptor.Descriptor = true
	if b.Side == stream.Source && (limited || s.Dst.Kind == stream.Request) || b.Side == stream.Destination && b.Layer.End().Kind == stream.Unix {
		return []decision{drop, p.addMethod(descriptor)}
	}
	return []decision{drop, p.addMethod(slot)}
}

func (p *Planner) drop(made stream.Site, name string) decision {
	return p.once(rewriting{"drop", made}, func() (*Remedy, *Refusal) {
		at := p.span(made)
		if p.sightings.inTransfer[at] || slices.ContainsFunc(p.sightings.byMade[at], func(through Passage) bool { return !isIdle(through) }) {
			return nil, InUse.Of(name)
		}
		return p.source.Drop(made, name)
	})
}

// isIdle reports whether the analysis saw a layer do nothing, and have no purpose in hiding a method.
func isIdle(through Passage) bool {
	layer := through.Layer.Layer
	if layer == nil || through.InTransfer || through.OwnBuffer && layer.Mask {
		return false
	}
	return layer.Std || layer.Use == stream.Forwards && (layer.Transfer == nil || layer.Transfer.Promoted)
}

func (p *Planner) addMethod(slot Slot) decision {
	key := slot
	if slot.Descriptor {
		key.Side = stream.Source // one method serves both sides
	}
	return p.once(key, func() (*Remedy, *Refusal) {
		if p.sightings.inTransfer[slot] {
			return nil, Recursion.Refuse()
		}
		var risks Risk
		passages := p.passages(slot)
		for _, through := range passages {
			layer := through.Layer.Layer
			if through.OwnBuffer && layer.Mask {
				risks |= OnPurpose // it is there to force that buffer
			}
			skipped := func(skip dispatch.Skip) bool { return skip.Wrapper == through.Layer }
			if layer.Use != stream.Forwards && layer.SyscallConn != nil && slices.ContainsFunc(p.version.Simulate(through.Copy).Skips, skipped) {
				return nil, Bypasses.Of(through.Layer.Name) // its work is not done today, and would start to be
			}
		}
		r, no := p.source.AddMethod(slot, passages)
		if no == nil {
			r.Risks |= risks
		}
		return r, no
	})
}
