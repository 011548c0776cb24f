// Package bound holds each number at which the analysis of a copy stops, with its reason and what the user then sees.
//
// All are counts, so results never depend on the machine. Each is for one copy by itself, so unrelated code changes
// none. A step is an instruction of a summary, or about as much other work.
package bound

import "fmt"

// Reached words the reason for a value that is unknown because of a bound.
func Reached(format string, bounds ...any) string {
	return fmt.Sprintf(format, bounds...) + ", which is zcvet's bound"
}

// Past these the verdict is unknown, and zcvet explain names the bound. A pin fails.
const (
	Layers        = 12     // wrappers on one end: each is probed over all that lie beneath it
	SuppliedDepth = 6      // those of them that the graph supplies, which lets them wrap each other without end
	Stacks        = 48     // that the graph supplies for one value: n optional wrappers make 2ⁿ
	OuterLayers   = 2      // that a strict run keeps as they are in each of more stacks; it takes the deeper ones one by one
	Wrappers      = 192    // that are looked into for those stacks
	TypeTests     = 6      // assertions in one WriteTo or ReadFrom: each doubles its branches
	DescribeSteps = 40_000 // for describing one end
	DispatchSteps = 400    // of one simulation, whose methods may branch at every layer

	// Packages that have a part in a copy whose streams the analysed package never handles. In a
	// wider slice the graph has merged nearly all streams, and a run would only repeat its guesses.
	Packages = 96

	// The steps of all strict runs for the copies of one function: some seconds for a pin, and less for a verdict that is only shown.
	PinSteps     = 3_000_000
	VerdictSteps = 500_000

	// The steps of one call without its callees. It gets more for each instruction, so only a tangle of paths uses them up.
	FrameSteps         = 2_000
	FrameStepsPerInstr = 60
)

// Past these the value graph answers in place of a run. No wrapper is lost, but one may be
// undecided: the check possible reports it in place of hidden, and the verdict is unknown.
const (
	Options   = 32 // things that one value can be: each operation visits them all
	Pointers  = 4  // addresses among those, since each load through them multiplies
	Elements  = 64 // of one container, which are searched in a list
	Rounds    = 24 // of a loop that is unrolled: enough for a chain of middleware
	CallDepth = 64 // of a run, where each middleware takes two or three
	Resumes   = 2  // of a goroutine that waits on a channel: what it is sent may come from another that waits
	Recursion = 3  // calls of one function on the stack
	Targets   = 8  // of a call whose callee the graph supplies: each is run
	Suppliers = 4  // of such a call, if it is run only for its result

	// A function's first call in a slice pays for itself. So only repeated calls use these up, and the work is linear in the slice.
	RunSteps        = 20_000 // from one root
	SliceSteps      = 80_000 // from all roots
	StepsPerInstr   = 12     // what each instruction of a function adds to both
	AsideDiscount   = 4      // describing an end has its own bound, and takes only this part of its steps from them
	ConstructorSize = 64     // instructions of a function that is run for its result even past them

	HelperSteps    = 400    // for one call outside the slice, with its callees
	AllHelperSteps = 25_000 // for all of them
	StrictFactor   = 8      // times as many for both in a strict run, where one that is not run may cost the verdict

	// Functions of one package that copy in one slice, and copies of one function
	// that are run with the graph's answers. Each would repeat the work for all the others.
	Copiers = 40

	Context       = 48  // functions that a slice takes only for the flags and instances that they supply
	NearbyContext = 12  // the same, if the graph brings the copy no file or socket on one side,
	NearbyNodes   = 256 // and how many variables its streams are then traced through

	MakerFuncs = 8  // between the user's call and the dependency's function that makes a wrapper
	MakerCalls = 32 // of those functions, in the run that shows what the wrapper is put around

	BuildDepth = 3  // of the calls that are searched for a store, between a store and its load
	TextLength = 64 // of a constant: enough for a network, a header key or the start of a path
)

// Past these a condition is replaced by a plainer one, since decision diagrams grow with each test that they
// keep apart. Two tests that agree may then seem independent, which brings a wrapper to a copy that it cannot reach.
const (
	TangleSlack   = 24 // the weight that a diagram may have beyond that of a plain conjunction
	PathDepth     = 12 // branches on a path, after which an ordinary run passes over early returns
	TestDepth     = 10 // branches that one test is tied to, after which it is tied to none,
	KeptTypeTests = 16 // but for so many of the latest type assertions
	ComparedCases = 2  // pairs of atoms that a comparison with an unknown value is tied to
	Doubts        = 16 // separate sets of paths on which a reply may have lost its length
)

// Past these a wrapper is taken to need its bytes, so hidden is silent on it.
const (
	ProbeSteps  = 3_000 // for one of its methods, with its callees
	ProbeDepth  = 3     // of the helpers of a Read or Write: a deeper one is a codec
	HeavyMethod = 600   // steps of one that passes on other bytes, from which it is run once for its whole type
	Dominators  = 32    // of a block, that are searched for a test which switches it off: a long function stays linear
	Terms       = 64    // of an offset or a size in a loop, each of which is looked for among its stores
)

// Past these zcvet explain lists fewer cases. Each wrapper is still in one of them.
const (
	PlainStacks = 16 // of one end, after which each wrapper keeps its plainest stack
	Pairs       = 64 // of a source and a destination,
	Partners    = 3  // after which each stream meets only the plainest few at the other end; also, like stacks in a list that is cut short
	Callers     = 3  // above a copy, by which two ways to it with the same streams are told apart
)

// VastFuncs is the number of functions past which a dependency's package is read only if a stream goes
// there. What it registers in init is then missed. Nearly all such are the generated clients of cloud services.
const VastFuncs = 3_000

// Past these the checks on hand-written system calls and buffers are unsure, and so silent.
const (
	DeclarationSize = 32 << 10 // bytes of source: a variable's stores are looked through at each of its uses
	SyntaxDepth     = 4        // calls or variables that a value is followed through, and callers above a system call
	CallChains      = 16       // ways to reach one system call, each of which is explored by itself
	PathSteps       = 3_000    // on all paths from one supposed result,
	AllPathSteps    = 200_000  // and from those of a whole package, which is the one bound that is not for one copy
)
