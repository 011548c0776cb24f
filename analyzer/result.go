package analyzer

import "github.com/zcvet/zcvet/internal/engine"

type (
	// A Result is what the analyzer learned about one package: its Findings
	// and its Copies, as plain data.
	Result = engine.Result
	// A Subject is what a finding is about, in terms that outlast an edit.
	Subject = engine.Subject
	// A Spoilt is a copy that a Subject names.
	Spoilt = engine.Spoilt
	// An Entrance is where a module brings in a Subject from another.
	Entrance = engine.Entrance
	// A Repeat is a finding that another package reports.
	Repeat = engine.Repeat
	// A Copy is a place in the package that copies a stream.
	Copy = engine.Copy
	// A Case is one source meeting one destination at a Copy.
	Case = engine.Case
	// An Obstacle is one thing that stands between a Case and a kernel path.
	Obstacle = engine.Obstacle
	// A Stage is where in a copy an Obstacle lies.
	Stage = engine.Stage
	// A Part is a wrapper, or the end beneath the wrappers.
	Part = engine.Part
	// A Role is the sort of a Part.
	Role = engine.Role
	// A Verdict says who moves the bytes of a copy.
	Verdict = engine.Verdict
	// A Doubt says why a verdict is Unknown.
	Doubt = engine.Doubt
)

// The roles.
const (
	RoleWrapper = engine.RoleWrapper
	RoleLimit   = engine.RoleLimit // an *io.LimitedReader
	RoleHTTP    = engine.RoleHTTP  // net/http's ResponseWriter, or a request's body
	RoleFile    = engine.RoleFile
	RoleSocket  = engine.RoleSocket
	RoleMemory  = engine.RoleMemory // an end that is no file or stream socket
	RoleOpen    = engine.RoleOpen   // an end whose kind is assumed
	RoleUnknown = engine.RoleUnknown
)

// The stages, in the order in which the bytes meet them.
const (
	StageSource      = engine.StageSource
	StageLoop        = engine.StageLoop
	StageDestination = engine.StageDestination
	StageLength      = engine.StageLength
)

// The verdicts.
const (
	Kernel    = engine.Kernel
	UserSpace = engine.UserSpace
	Unknown   = engine.Unknown
)

// The doubts.
const (
	Mixed      = engine.Mixed      // each case is known, but they differ
	OutOfSight = engine.OutOfSight // a value comes from code that zcvet does not see
	Undecided  = engine.Undecided  // a wrapper may reach the copy, which zcvet can neither confirm nor refute
	CutShort   = engine.CutShort   // one of zcvet's bounds was reached
)
