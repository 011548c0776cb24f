package engine

import (
	"bytes"
	"encoding/gob"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// Streams and ways share their tails, and may be deep. Gob would copy each once for every
// pointer to it, so they go in a [stream.Table], and each pointer becomes a reference into that.

// packed is what [Mend] needs of a result. Its streams are all in the table.
type packed struct {
	Version  dispatch.Version
	Unsafe   bool
	Copies   []stream.Sighting
	Findings []check.Finding // by their index in the Result; zero where there is no fix to plan

	Table stream.Table
	Refs  []stream.Ref // in the order of [packed.link]
}

// link calls f with each pointer to a stream, and way with each pointer to a way, always in the same order.
// It first copies whatever holds such a pointer, so that the functions may change it.
func (p *packed) link(f func(**stream.Stream), way func(**stream.Way)) {
	for i := range p.Copies {
		f(&p.Copies[i].Src)
		f(&p.Copies[i].Dst)
		way(&p.Copies[i].Callers)
	}
	for i := range p.Findings {
		finding := &p.Findings[i]
		f(&finding.Wrapper)
		finding.Evidence = slices.Clone(finding.Evidence)
		for j := range finding.Evidence {
			e := &finding.Evidence[j]
			e.Sighting, e.Loss = new(*e.Sighting), new(*e.Loss)
			f(&e.Src)
			f(&e.Dst)
			way(&e.Callers)
			f(&e.Blocker.Layer)
			e.Loss.Blockers = slices.Clone(e.Loss.Blockers)
			for k := range e.Loss.Blockers {
				f(&e.Loss.Blockers[k].Layer)
			}
		}
	}
}

// Pack encodes what [Mend] needs, for a cache. Only the same build of zcvet can [Unpack] it.
func (x *Fixes) Pack() ([]byte, error) {
	p := packed{Version: x.version, Unsafe: x.unsafe, Findings: make([]check.Finding, len(x.findings))}
	for _, s := range x.copies {
		p.Copies = append(p.Copies, *s)
	}
	for i, f := range x.findings {
		if f != nil {
			p.Findings[i] = *f
		}
	}
	p.link(
		func(s **stream.Stream) { p.Refs, *s = append(p.Refs, p.Table.Add(*s)), nil },
		func(w **stream.Way) { p.Refs, *w = append(p.Refs, p.Table.AddWay(*w)), nil },
	)
	var buf bytes.Buffer
	err := gob.NewEncoder(&buf).Encode(&p)
	return buf.Bytes(), err
}

// Unpack decodes what [Fixes.Pack] has returned. The result is good only for [Mend].
func Unpack(data []byte) (*Fixes, error) {
	var p packed
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&p); err != nil {
		return nil, err
	}
	p.Table.Link()
	p.link(
		func(s **stream.Stream) { *s, p.Refs = p.Table.At(p.Refs[0]), p.Refs[1:] },
		func(w **stream.Way) { *w, p.Refs = p.Table.WayAt(p.Refs[0]), p.Refs[1:] },
	)
	x := &Fixes{version: p.Version, unsafe: p.Unsafe, findings: make([]*check.Finding, len(p.Findings))}
	for i := range p.Copies {
		x.copies = append(x.copies, &p.Copies[i])
	}
	for i := range p.Findings {
		if p.Findings[i].Check != "" {
			x.findings[i] = &p.Findings[i]
		}
	}
	return x, nil
}
