package engine

import (
	"bytes"
	"encoding/gob"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/zcvet/zcvet/internal/engine/check"
	"github.com/zcvet/zcvet/internal/engine/dispatch"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// packed is what [Mend] needs of a result. Its streams are all in the table.
type packed struct {
	Version  dispatch.Version
	Unsafe   bool
	Copies   []stream.Sighting
	Findings []check.Finding // by their index in the Result; zero where there is no fix to plan

	Table stream.Table
	Refs  []stream.Ref // in the order of [packed.link]
}

// link calls f with each pointer to a stream and way with each to a way, in copies of whatever holds one.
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

// Pack encodes what [Mend] needs of the result, for a cache. Only the same build of zcvet can [Unpack] it.
func (r *Result) Pack() ([]byte, error) {
	p := packed{Version: r.repairs.version, Unsafe: r.repairs.unsafe, Findings: make([]check.Finding, len(r.Findings))}
	for _, s := range r.repairs.copies {
		p.Copies = append(p.Copies, *s)
	}
	for i, d := range r.Findings {
		if f := r.repairs.findings[findingKey{d.Pos, d.Message}]; f != nil {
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

// Unpack decodes what [Result.Pack] has returned. The result is good only for [Mend].
func Unpack(data []byte) (*Result, error) {
	var p packed
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&p); err != nil {
		return nil, err
	}
	p.Table.Link()
	p.link(
		func(s **stream.Stream) { *s, p.Refs = p.Table.At(p.Refs[0]), p.Refs[1:] },
		func(w **stream.Way) { *w, p.Refs = p.Table.WayAt(p.Refs[0]), p.Refs[1:] },
	)
	r := &Result{repairs: repairs{version: p.Version, unsafe: p.Unsafe, findings: map[findingKey]*check.Finding{}}}
	for i := range p.Copies {
		r.repairs.copies = append(r.repairs.copies, &p.Copies[i])
	}
	for i := range p.Findings {
		d := analysis.Diagnostic{Pos: token.Pos(i)} // only to tell them apart
		if r.Findings = append(r.Findings, d); p.Findings[i].Check != "" {
			r.repairs.findings[findingKey{pos: d.Pos}] = &p.Findings[i]
		}
	}
	return r, nil
}
