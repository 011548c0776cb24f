// Package ir is the summary of a package: the part of each function that can
// affect a copy, as flat tables that travel in facts. Package lower writes it,
// package graph follows values through it, and package interp runs it.
//
// A function is in SSA form, with numbered registers. The parameters come first, so
//
//	func send(c net.Conn, f *os.File) { io.Copy(c, &counter{r: f}) }
//
// has c in r1 and f in r2, and one block:
//
//	r3 = Alloc           the counter
//	r4 = FieldOf r3      the address of its r
//	r5 = Box r2          f as an io.Reader
//	     Store r4, r5
//	r6 = Box r3          the counter as an io.Reader
//	     Call io.Copy r1, r6
//
// Errors, floats and most byte slices get no register. Their operand is 0, which stands for any value.
package ir

// A Ref names a function, type or variable. A method's Name is "Type.Method".
type Ref struct{ Pkg, Name string }

// A Unit is the summary of one package.
type Unit struct {
	Path, Name string
	Module     string
	Files      []string
	Funcs      []*Func
	Types      []*Type  // Types[0] stands for a type that does not matter
	Fields     []*Field // of structs, and package variables
	Spans      []Span   // Spans[0] is nowhere
	Ignores    []Ignore
	Sizes      []int32 // of the parsed files, in bytes
	Boxings    []Boxing
	NamesHTTPS bool // it has constant URLs, and all of them use TLS

	byName map[string]*Func
	users  func() map[string][]*Func // by the name of the function that they use
}

// An Ignore is a //zcvet:ignore, or a generated file.
type Ignore struct {
	File             string // of the comment, as people see it
	Line             int
	Source, From, To int      // the bytes that it covers, in a parsed file
	Types            []string // declared there
	Checks           []string // none for all
}

// A Boxing says that the package stores Type in its own interface type Interface.
type Boxing struct {
	Interface string
	Type      int32
}

// A Span is a range of source text.
type Span struct {
	File, Line, Column  int32 // as people see it, with File an index into Unit.Files
	Source, Offset, End int32 // as parsed: a file of the package, and bytes in it
}

// A Func is a function, a method or a function literal.
type Func struct {
	Name    string
	Decl    string // the declaration that it is or lies in, as in "(*Server).serve"
	Span    int32
	Params  []int32 // their types; the receiver is first. They fill the registers from 1 on.
	Free    int32   // the number of captured variables, which fill the next registers
	Results int32
	Regs    int32
	Traced  []bool   // by register: the graph follows what it holds
	Escapes []Escape // by register; nil if none does
	Consts  []Const
	Blocks  []Block // in an order in which only loops jump backwards
	Require int32   // the span of its //zcvet:require

	Exported  bool // code in other packages can call it
	Literal   bool
	LoopBody  bool // it is the body of a range over a function
	Handler   bool // its parameters are those of an HTTP handler
	Transfer  bool // it is a WriteTo or ReadFrom
	Detailed  bool // it keeps every effect, since a Read or Write may reach it
	Streams   bool // it takes or returns a stream, or returns something that holds one
	Plain     bool // no parameter or result can hold a stream, though its receiver may
	Recovers  bool // a call that it defers may stop a panic
	Construct bool // it only builds a value around a stream that it is given

	unit *Unit
}

// A Block is straight-line code that ends in a jump or a return.
type Block struct {
	Instrs  []Instr
	Cond    Reg    // with two edges: the first is taken if it is true
	Edges   []Edge // none after a Return, or a call that never returns
	Guard   string // a setting that must not be zero for it to run, as a timeout is
	Unusual bool   // it runs only for an HTTP reply that is an error, or has no type
	Test    Test   // what Cond asks, in a method of a wrapper that opts in to package zerocopy
	LoopEnd int32  // for the head of a loop: the index after its last block
}

// A Test names a condition on a method's receiver, so that two methods can be seen to ask the same
// even where summaries do not follow the answer. Both len(p.head) > 0 and len(p.head) == 0 have the
// Text "0 < len(.head)", and the second is Negated. The zero Test is for any other condition.
type Test struct {
	Text    string
	Negated bool
}

// Not returns the test that holds where t does not.
func (t Test) Not() Test { return Test{t.Text, t.Text != "" && !t.Negated} }

// An Edge leads to a block, and sets that block's φ registers.
type Edge struct {
	To    int32
	Moves []Move
	Exit  Exit

	// Errors are not followed as values. These two, with the flags Tested and Forwarded, tie a callee's failure to its caller's test.
	Failing   bool // each return beyond it gives an error
	Succeeded bool // the block's Tested call has given none
}

// An Exit says whether an edge leads straight out of the function, with no copy and no stream.
type Exit uint8

// The sorts of edges.
const (
	Stays Exit = iota
	Returns
	Fails // returns an error
)

// A Move sets a φ register.
type Move struct{ Dst, Src Reg }

// A Reg is an operand: a register if positive, Consts[^r] if negative, and a
// value that is not followed if zero.
type Reg int32

// A Const is a constant operand.
type Const struct {
	Kind ConstKind
	Int  int64  // for Bool, Int; for Global, an index into Unit.Fields
	Text string // for String
	Ref  Ref    // for Function
}

// A ConstKind is the sort of a Const.
type ConstKind uint8

// The sorts of constants.
const (
	Zero ConstKind = iota // nil, or a zero struct
	Bool
	Int
	String
	Function
	Global // the address of a package variable
)

// An Instr sets Dst, and the registers after it if it has more results.
type Instr struct {
	Op       Op
	Operator Operator // of a Binary
	Flags    Flags
	Dst      Reg
	N        int32 // see Op
	Type     int32
	Span     int32
	Args     []Reg
	Ref      Ref
}

// An Op is an operation.
type Op uint8

// The operations.
const (
	Fresh     Op = iota // a value that is not followed, but equal to itself; with N set, it is not nil
	Alloc               // a new variable, to which a Type points if that matters
	Make                // a new slice of length Args[0], or a map or channel
	FieldOf             // the address of Fields[N] in Args[0]
	Elem                // the address of Args[0][Args[1]], of Type
	Load                // *Args[0]
	Store               // *Args[0] = Args[1]; a Type points to a standard stream that is overwritten as a whole
	Slice               // Args[0][Args[1]:Args[2]]; N is an array's length, or -1
	Append              // append(Args[0], Args[1]...)
	CopyElems           // copy(Args[0], Args[1])
	Len                 // len(Args[0])
	Binary              // Args[0] Operator Args[1]; N is the IntRange of the result
	Narrow              // Args[0] as an integer of the IntRange N, which it may not fit
	Not                 // !Args[0]
	Box                 // Args[0] as an interface that holds Type; with no Type, what the standard function Ref returns
	Assert              // Args[0].(Type), and whether it holds
	Closure             // Ref with the captured variables Args
	Bind                // the method Ref of Args[0]; with no Ref.Pkg, of an interface
	Call                // Ref(Args...), with N results
	Dynamic             // Args[0](Args[1:]...)
	Invoke              // Args[0].Ref.Name(Args[1:]...)
	Opaque              // a call of Ref, which has no summary
	Defers              // run the deferred calls
	Return              // return Args
	Forget              // code out of sight may change what Args[0] points to
	Lend                // code with no summary may write to the streams that Args[0] holds
	Overwrite           // it may also replace the streams there, as N says
	Pump                // a loop that reads from Args[1] and writes to Args[0]; N is its stream.Use, for the reason Ref.Name
	Inspect             // looks at, or changes, the bytes Args[0]
	Fill                // copies other bytes into Args[0]
	Count               // adds to the variable Ref
	Latch               // sets the variable Ref to a constant
	Hook                // calls, for its effect, a function that the variable Ref holds
	Unset               // deletes the key Ref from a header
	Notify              // changes some other state
	Wait                // may hold up a copy, for the reason Ref.Name; N is the stream.Use of that
)

// An Operator is that of a Binary instruction.
type Operator uint8

// The operators.
const (
	OtherOperator Operator = iota // its result is never computed
	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	Add
	Subtract
	Multiply
	ShiftLeft
	Or
	And
	AndNot
	Min // the built-in function
)

// IsComparison reports whether the result of op is a Boolean.
func (op Operator) IsComparison() bool { return Equal <= op && op <= GreaterOrEqual }

// What an Overwrite may put in place of a stream.
const (
	ByAnything int32 = iota
	ByNil
	BySibling // another element of the same slice
)

// Flags qualify an instruction.
type Flags uint32

// The flags.
const (
	Go        Flags = 1 << iota // a go statement
	Defer                       // a defer statement
	Std                         // the callee is in the standard library
	Fallible                    // the callee returns something, so it may refuse
	Handed                      // an argument can name or hold a file
	Joins                       // an argument other than the receiver can hold a stream
	Required                    // under a //zcvet:require, whose span is Type
	Storing                     // Elem: the address is stored to
	Checked                     // Assert: it has the comma-ok form
	Outlives                    // the result is used after the loop that sets it
	Trims                       // Slice: it has an upper bound; Pump: it stops after some number of bytes
	AtOffset                    // Pump: it uses ReadAt or WriteAt
	ArgSpans                    // a span for each of Args follows Span
	Opens                       // the callee returns a stream
	Dials                       // the callee is given an address, or is an Accept, and returns a net.Conn
	Late                        // Store: it changes a variable that was made elsewhere; Append: it may overwrite elements
	Cancels                     // Wait: it checks a context
	IfKnown                     // it runs only if some size is not zero or negative
	Unread                      // Count, Latch: no code reads the variable
	Whole                       // Load, Store: of a struct or an array
	SetOnce                     // Alloc: the variable never changes once it has its first value
	Guessed                     // Fresh: only the name of a function says that it is not nil
	Converts                    // Box: the program makes this interface, so a nil pointer in it is not nil
	AsAny                       // Box: a function or a handler becomes a value of type any
	CallsBack                   // Opaque: it is given a function
	Tested                      // a call: the block ends with the test of its error
	Forwarded                   // a call: the block returns its error
	Tally                       // Count: it adds a constant
)

// IsCall reports whether the operation is a call whose results are followed.
func (op Op) IsCall() bool { return op == Call || op == Dynamic || op == Invoke }
