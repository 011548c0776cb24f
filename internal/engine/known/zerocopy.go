package known

import (
	"path"
	"slices"

	"github.com/zcvet/zcvet/internal/engine/ir"
	"github.com/zcvet/zcvet/internal/engine/stream"
)

// ZeroCopy is the import path of package zerocopy. Summaries use it for the
// copying functions of a module's own copy of that package too.
const ZeroCopy = "github.com/zcvet/zcvet/zerocopy"

// The functions of package zerocopy that move or limit bytes. Its Reply and Handler build on them, and are analysed like any other code.
var zeroCopyFuncs = map[string]Func{
	"Copy":        {Model: Copy},
	"CopyN":       {Model: CopyN},
	"CopyBuffer":  {Model: CopyBuffer},
	"Move":        {Model: Copy},
	"LimitWriter": {Limit, 1, LimitedReader}, // which only zerocopy looks into
}

// CopyOp returns the way in which a function with the model Copy, CopyN or CopyBuffer starts its copy.
func CopyOp(fn ir.Ref) stream.Op {
	switch {
	case fn.Pkg != ZeroCopy:
		return stream.IOCopy
	case fn.Name == "Move":
		return stream.Move
	}
	return stream.ZeroCopy
}

// AccessMode is O_WRONLY|O_RDWR, on every system.
const AccessMode = 3

// CreatesFile reports whether a function with the model OpenFile opens for writing. Package zerocopy does not send such a file.
func CreatesFile(fn ir.Ref) bool {
	return slices.Contains([]string{"Create", "CreateTemp", "Root.Create", "TempFile"}, fn.Name)
}

// IsOptIn reports whether a wrapper opts in to package zerocopy by a method of this name.
func IsOptIn(method string) bool {
	return method == stream.Source.OptIn() || method == stream.Destination.OptIn()
}

// IsMeter reports whether t is what zerocopy.MeterReader or zerocopy.MeterWriter returns.
// A module may keep its own copy of the package, in a folder of that name.
func IsMeter(t ir.Ref) bool {
	return path.Base(t.Pkg) == path.Base(ZeroCopy) && (t.Name == "meteredReader" || t.Name == "meteredWriter")
}
