package analyzer

import (
	"go/token"

	"golang.org/x/tools/go/analysis"
)

// A Result is what the analyzer learned about one package. It is plain data.
type Result struct {
	Copies   []Copy                // in source order, findings or not
	Findings []analysis.Diagnostic // as reported to the driver, in source order
}

// A Copy is a place in the package that copies a stream, by itself or through
// a call into another package.
type Copy struct {
	Pos, End token.Pos
	Call     string  // what makes the copy, such as "io.Copy" or "http.ServeContent"
	Verdict  Verdict // the verdict that all cases share, or else Unknown
	Cases    []Case  // one for each pair of ends that can meet here
}

// A Case is one source meeting one destination.
type Case struct {
	Source, Destination []Part   // from the outermost wrapper to the end itself
	Assumption          string   // what is taken for granted of an open end, if any
	Steps               []string // each step of dispatch, as a sentence
	Verdict             Verdict
	Syscall             string   // "sendfile", "splice" or "copy_file_range", for Kernel
	Reason              string   // why the verdict is not Kernel
	Blockers            []string // what stands between this copy and a kernel path
	Small               bool     // bounded below 64 KiB, and so never reported
}

// A Part is a wrapper, or the end beneath the wrappers.
type Part struct {
	Description string
	Position    token.Position // where it is made; not valid if that is out of sight
}

// A Verdict says who moves the bytes of a copy.
type Verdict string

// The verdicts.
const (
	Kernel    Verdict = "kernel"
	UserSpace Verdict = "user space"
	Unknown   Verdict = "unknown"
)
