package load

import (
	"slices"
	"strings"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/shape"
)

// Index returns what importing packages need to know of the selection.
func (s *Selection) Index() *ir.Index {
	index := &ir.Index{Transports: s.transports}
	for _, d := range s.Decls {
		isInitializer := d.Func == nil || d.Func.Name() == "init"
		if isInitializer && d.Built && d.handsOut {
			index.Registers = true
		}
		if d.Func == nil || !d.Func.Exported() {
			continue
		}
		if !d.Built && !d.Waits { // one that leads to a copy is built
			continue
		}
		name := shape.RefOf(d.Func).Name
		if d.Built {
			index.Built = append(index.Built, name)
		}
		if d.Waits {
			index.Waits = append(index.Waits, name)
		}
		if d.Leads {
			index.Leads = append(index.Leads, name)
			if recv, _, ok := strings.Cut(name, "."); ok {
				index.Leads = append(index.Leads, recv)
			}
		}
	}
	slices.Sort(index.Built)
	slices.Sort(index.Waits)
	slices.Sort(index.Leads)
	index.Leads = slices.Compact(index.Leads)
	return index
}
