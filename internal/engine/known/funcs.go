// Package known describes the standard library and popular routers, as tables.
// Nothing here names a third party's wrapper: those are judged from source.
package known

import "strings"

// A Func says what a function does to streams. Arguments are counted from 0,
// and a receiver is the first.
type Func struct {
	Model Model
	Arg   int    // the argument that the model is about
	Type  string // the key in Types of what it returns
}

// A Model is a kind of behaviour.
type Model uint8

// The models.
const (
	_ Model = iota

	Copy       // io.Copy
	CopyN      // io.CopyN
	CopyBuffer // io.CopyBuffer
	ReadFull   // reads from argument 0 into argument 1

	OpenFile  // opens the path Arg
	OpenFlags // opens the path Arg, with flags after it, of which summaries keep O_APPEND and the AccessMode
	AnyFile   // returns an *os.File that may be anything
	OSPipe    // os.Pipe
	PipeEnd   // returns one end of an os.Pipe
	Dial      // connects on the network Arg
	Listen    // listens on the network Arg
	Accept    // accepts from a listener of the standard library
	Value     // returns a Type that has no inner stream

	Wrap      // returns a Type around Arg
	Limit     // returns a Type around argument 0, of the length Arg
	Join      // returns a Type around the elements of argument 0
	Tee       // io.TeeReader
	ReadWrite // bufio.NewReadWriter
	Reset     // sets the receiver's inner stream
	Unwrap    // returns the receiver's inner stream
	Buffered  // returns a count that is small
	Identity  // returns Arg, or something that behaves the same
	OpenIn    // opens a file in the receiver's inner file system, and wraps it in a Type

	Put          // stores the argument Arg in the receiver, under the key before it if there is one
	Get          // returns what Put stored, under the key Arg if that is not 0
	WithValue    // context.WithValue
	ContextValue // the Value method of what that returns
	Stat         // returns the FileInfo of the file or path Arg
	IsDir        // tests a file's mode
	IsRegular    // tests a file's mode
	Format       // returns a string that starts as its format does
	Iterate      // returns an iterator over a slice; Arg is the number of values that it yields
	Backward     // slices.Backward
	Exit         // never returns

	Struct     // returns a new struct, whose field Type holds Arg if that is set
	RunCommand // copies an exec.Cmd's Stdin to a pipe
	CopyFS     // copies each file of the fs.FS Arg to a new file

	ServeContent // sends the content Arg
	ServeFile    // sends a file by its name
	ServeFileFS  // sends a file from the fs.FS Arg
	FileServer   // returns a handler for the http.FileSystem Arg
	FileServerFS // returns a handler for the fs.FS Arg
	Buffering    // returns a handler that holds the reply of Arg in memory
	Strip        // http.StripPrefix
	CallHandler  // HandlerFunc.ServeHTTP
	Serve        // serves the handler Arg on TCP
	ServeOn      // serves the handler Arg on the listener before it
	ServeTLS     // serves the handler Arg under TLS
	ServeCGI     // serves the handler Arg through a gateway, in records or on a pipe
	Hijack       // ResponseController.Hijack
	SetHeader    // sets the header key Arg
	IndexHeader  // sets the key Arg as it stands
	Flush        // writes the header
	DelHeader    // removes the header key Arg
	ReadHeader   // looks at a header
	Ask          // puts the Question Arg, with the text of argument 0
	CloneRequest // returns a copy of the request, with the context Arg
	GetContext   // returns the request's context
	NewRequest   // takes a URL, then the body Arg
	CloneStruct  // returns a copy of the receiver
	URLString    // returns a string that starts with the receiver's scheme
	AllowHTTP1   // Protocols.SetHTTP1
	WriteMessage // sends the receiver on argument 1
	Send         // sends the request Arg
	Post         // sends a URL, a content type and the body Arg, with no length

	Route   // registers the handlers from Arg on
	Use     // adds the middleware from Arg on
	Group   // returns a router under the receiver, with the middleware from Arg on
	Nest    // as Group, but passes it to the function Arg
	Next    // runs the rest of a chain of handlers
	Routing // serves a request by the receiver's routes
)

// Serves reports whether the function sends a file as a whole reply.
func (m Model) Serves() bool { return ServeContent <= m && m <= FileServerFS }

// SourceArg returns the argument that is the source of a copy, or 0 if none is.
func (f Func) SourceArg() int {
	switch f.Model {
	case Copy, CopyN, CopyBuffer:
		return 1
	case ServeContent:
		return f.Arg
	}
	return 0
}

// IsCopy reports whether the function makes a copy whatever it is given.
func (m Model) IsCopy() bool {
	switch m {
	case Copy, CopyN, CopyBuffer, ServeContent, ServeFile, ServeFileFS, FileServer, FileServerFS:
		return true
	}
	return m == CopyFS
}

// Copies reports whether the function makes a copy, or sets up a server that may.
func (m Model) Copies() bool {
	switch m {
	case Serve, ServeOn, ServeTLS, ServeCGI, Send, Post, WriteMessage, Route:
		return true
	}
	return m.IsCopy()
}

// Lookup returns the model of a function, whose name is "Type.Method" for a method.
func Lookup(pkg, name string) (Func, bool) {
	table := funcs[pkg]
	if table == nil {
		if router := RouterOf(pkg); router != nil {
			table = router.funcs
		}
	}
	f, ok := table[name]
	return f, ok
}

// table expands keys that list several names.
func table(rows map[string]Func) map[string]Func {
	all := map[string]Func{}
	for names, f := range rows {
		for name := range strings.FieldsSeq(names) {
			all[name] = f
		}
	}
	return all
}

// A name with a question mark is not in the library. It stands for something else that code does.
var funcs = map[string]map[string]Func{
	"io": table(map[string]Func{
		"Copy":                 {Model: Copy},
		"CopyN":                {Model: CopyN},
		"CopyBuffer":           {Model: CopyBuffer},
		"ReadFull ReadAtLeast": {Model: ReadFull},
		"LimitReader":          {Limit, 1, LimitedReader},
		"NewSectionReader":     {Limit, 2, "*io.SectionReader"},
		"NewOffsetWriter":      {Wrap, 0, "*io.OffsetWriter"},
		"NopCloser":            {Wrap, 0, NopCloser},
		"MultiReader":          {Join, 0, MultiReader},
		"MultiWriter":          {Join, 0, MultiWriter},
		"TeeReader":            {Tee, 0, TeeReader},
	}),
	"io/ioutil": table(map[string]Func{
		"NopCloser": {Wrap, 0, NopCloser},
		"TempFile":  {OpenFile, 0, ""},
	}),
	ZeroCopy: zeroCopyFuncs,
	"io/fs":  {"Sub": {Model: Identity}, "FileMode.IsDir": {Model: IsDir}, "FileMode.IsRegular": {Model: IsRegular}},
	"bufio": table(map[string]Func{
		"NewReader NewReaderSize":   {Wrap, 0, BufReader},
		"NewWriter NewWriterSize":   {Wrap, 0, BufWriter},
		"NewReadWriter":             {Model: ReadWrite},
		"Reader.Reset Writer.Reset": {Model: Reset},
		"Reader.Buffered":           {Model: Buffered},
	}),
	"os": table(map[string]Func{
		"Open Create CreateTemp OpenInRoot": {OpenFile, 0, ""},
		"Root.Open Root.Create dirFS.Open":  {OpenFile, 1, ""},
		"OpenFile":                          {OpenFlags, 0, ""},
		"Root.OpenFile":                     {OpenFlags, 1, ""},
		"File.Stat Stat Lstat":              {Model: Stat},
		"Root.Stat Root.Lstat":              {Stat, 1, ""},
		"NewFile":                           {Model: AnyFile},
		"Pipe":                              {Model: OSPipe},
		"DirFS Root.FS":                     {Value, 0, "os.dirFS"},
		"CopyFS":                            {CopyFS, 1, ""},
		"Exit":                              {Model: Exit},
	}),
	"os/exec": table(map[string]Func{
		"Cmd.StdinPipe Cmd.StdoutPipe Cmd.StderrPipe":     {Model: PipeEnd},
		"Command CommandContext":                          {Model: Struct},
		"Cmd.Run Cmd.Start Cmd.Output Cmd.CombinedOutput": {Model: RunCommand},
	}),
	"net/url": {"URL.String": {Model: URLString}},
	"embed":   {"FS.Open": {Value, 0, MemoryFile}},
	"net": table(map[string]Func{
		"Dial DialTimeout DialUnix DialTCP ListenUnixgram":  {Dial, 0, ""},
		"Dialer.Dial FileConn":                              {Dial, 1, ""},
		"Dialer.DialContext Dialer.DialUnix Dialer.DialTCP": {Dial, 2, ""},
		"Listen ListenTCP ListenUnix":                       {Listen, 0, ""},
		"FileListener":                                      {Listen, 1, ""},
		"ListenConfig.Listen":                               {Listen, 2, ""},
		"packetListener?.Accept TCPListener.Accept UnixListener.Accept TCPListener.AcceptTCP UnixListener.AcceptUnix": {Model: Accept},
	}),
	"crypto/tls": table(map[string]Func{
		"Client Server":      {Wrap, 0, TLSConn},
		"Listen NewListener": {Value, 0, "*crypto/tls.listener"},
		"listener.Accept Dial DialWithDialer Dialer.Dial Dialer.DialContext": {Value, 0, TLSConn},
		"Conn.NetConn": {Model: Unwrap},
	}),
	"compress/gzip": table(map[string]Func{
		"NewWriter NewWriterLevel":  {Wrap, 0, "*compress/gzip.Writer"},
		"NewReader":                 {Wrap, 0, "*compress/gzip.Reader"},
		"Reader.Reset Writer.Reset": {Model: Reset},
	}),
	"fmt": {"Sprintf": {Model: Format}},
	"sync": table(map[string]Func{
		"OnceValue OnceValues":               {Model: Identity},
		"Map.Store Map.Swap Map.LoadOrStore": {Put, 2, ""},
		"Map.CompareAndSwap":                 {Put, 3, ""},
		"Map.Load Map.LoadAndDelete":         {Get, 1, ""},
	}),
	"sync/atomic": table(map[string]Func{
		"Value.Store Pointer.Store Value.Swap Pointer.Swap": {Put, 1, ""},
		"Value.CompareAndSwap Pointer.CompareAndSwap":       {Put, 2, ""},
		"Value.Load Pointer.Load":                           {Model: Get},
	}),
	"context": {"WithValue": {WithValue, 0, "*context.valueCtx"}, "valueCtx.Value": {Model: ContextValue}},
	"runtime": {"Goexit": {Model: Exit}},
	"log":     table(map[string]Func{"Fatal Fatalf Fatalln Panic Panicf Panicln Logger.Fatal Logger.Fatalf Logger.Fatalln": {Model: Exit}}),
	"slices": table(map[string]Func{
		"Clone Clip Grow": {Model: Identity},
		"Values":          {Iterate, 1, ""},
		"All":             {Iterate, 2, ""},
		"Backward":        {Backward, 2, ""},
	}),
	"net/http": table(map[string]Func{
		"ServeContent":       {ServeContent, 4, ""},
		"ServeFile":          {Model: ServeFile},
		"ServeFileFS":        {ServeFileFS, 2, ""},
		"FileServer":         {Model: FileServer},
		"FileServerFS":       {Model: FileServerFS},
		"FS":                 {Wrap, 0, "net/http.ioFS"},
		"ioFS.Open":          {OpenIn, 0, IOFile},
		"Dir.Open":           {OpenFile, 1, ""},
		"StripPrefix":        {Strip, 1, ""},
		"MaxBytesReader":     {Wrap, 1, MaxBytesReader},
		"ServeMux.Handler":   {Model: Identity},
		"Transport.Clone":    {Model: CloneStruct},
		"Protocols.SetHTTP1": {AllowHTTP1, 1, ""},
		"Request.Write Request.WriteProxy Response.Write": {Model: WriteMessage},
		"CrossOriginProtection.Handler":                   {Identity, 1, ""},
		"MaxBytesHandler AllowQuerySemicolons":            {Identity, 0, ""},
		"TimeoutHandler":                                  {Model: Buffering},
		"HandlerFunc.ServeHTTP":                           {Model: CallHandler},
		"ListenAndServe":                                  {Serve, 1, ""},
		"Server.ListenAndServe":                           {Serve, 0, Server},
		"Serve":                                           {ServeOn, 1, ""},
		"Server.Serve":                                    {ServeOn, 0, Server},
		"ListenAndServeTLS":                               {ServeTLS, 3, ""},
		"ServeTLS":                                        {ServeTLS, 1, ""},
		"Server.ListenAndServeTLS Server.ServeTLS":        {ServeTLS, 0, Server},
		"NewServeMux":                                     {Value, 0, "*net/http.ServeMux"},
		"ServeMux.Handle ServeMux.HandleFunc":             {Route, 2, ""},
		"Handle HandleFunc":                               {Route, 1, DefaultMux},
		"ServeMux.ServeHTTP":                              {Model: Routing},
		"NewResponseController":                           {Wrap, 0, "*net/http.ResponseController"},
		"ResponseController.Hijack":                       {Model: Hijack},
		"Header.Set Header.Add":                           {SetHeader, 1, ""},
		"Header.index?":                                   {IndexHeader, 1, ""},
		"ResponseController.Flush":                        {Model: Flush},
		"Header.Del":                                      {DelHeader, 1, ""},
		"Header.Get Header.Values Header.Clone":           {Model: ReadHeader},
		"NewRequest":                                      {NewRequest, 2, ""},
		"NewRequestWithContext":                           {NewRequest, 3, ""},
		"Request.WithContext Request.Clone":               {CloneRequest, 1, ""},
		"method?":                                         {Ask, int(MethodIs), ""},
		"path?":                                           {Ask, int(PathIs), ""},
		"prefix?":                                         {Ask, int(PathStarts), ""},
		"rewrite?":                                        {Ask, int(Rewrite), ""},
		"test?":                                           {Ask, int(PathTest), ""},
		"Request.Context":                                 {Model: GetContext},
		"Client.Do ClientConn.RoundTrip Transport.RoundTrip RoundTripper.RoundTrip": {Send, 1, ""},
		"Post":        {Post, 2, ""},
		"Client.Post": {Post, 3, ""},
	}),
	"net/http/cgi":  {"Serve": {ServeCGI, 0, ""}},
	"net/http/fcgi": {"Serve": {ServeCGI, 1, ""}},
	"net/http/httptest": {
		"NewServer":          {Serve, 0, ""},
		"NewTLSServer":       {ServeTLS, 0, ""},
		"NewUnstartedServer": {Struct, 0, HandlerPart},
		"Server.Start":       {Serve, 0, Server},
		"Server.StartTLS":    {ServeTLS, 0, Server},
	},
}

// IsStdName reports whether people would take a package of this name for a standard one.
func IsStdName(name string) bool { return IsStd(name) || name == "http" }

// IsStd reports whether an import path lies in the standard library's name space.
func IsStd(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return stdRoots[first]
}

var stdRoots = func() map[string]bool {
	roots := map[string]bool{}
	for root := range strings.FieldsSeq(`archive bufio bytes cmp compress container context crypto database debug embed
		encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin
		reflect regexp runtime simd slices sort strconv strings structs sync syscall testing text time unicode unique
		unsafe uuid vendor weak`) {
		roots[root] = true
	}
	return roots
}()

// Pure reports whether a call matters only through its result.
func (m Model) Pure() bool {
	switch m {
	case OpenFile, OpenFlags, AnyFile, OSPipe, PipeEnd, Dial, Listen, Accept, Value, Wrap, Limit, Join, Tee,
		ReadWrite, Unwrap, Buffered, Identity, Format, Iterate, Backward, ReadHeader, NewRequest, CloneRequest, GetContext, Struct, CloneStruct, URLString,
		Stat, IsDir, IsRegular, Get, WithValue:
		return true
	}
	return false
}

// Harmless reports whether a wrapper that calls a standard function does nothing by that alone.
func Harmless(pkg, name string) bool {
	switch pkg {
	case "", "errors", "math", "strconv", "strings", "sync":
		return true
	case "time":
		return name != "Timer.Stop"
	case "context":
		return waits.of(pkg, name) // it only looks
	case "fmt":
		return name == "Errorf" || strings.HasPrefix(name, "Sprint")
	}
	return strings.HasSuffix(name, ".Name") || strings.HasSuffix(name, "Addr") || strings.HasSuffix(name, ".String")
}

// InMemory reports whether the streams that a standard package returns are never bare files or sockets.
func InMemory(pkg string) bool {
	first, _, _ := strings.Cut(pkg, "/")
	return first == "compress" || first == "encoding" || first == "hash" || first == "crypto" || first == "archive"
}

// SoundsLikeWaiting reports whether a method that cannot be followed is named
// as rate limiters name theirs. It can only silence a finding.
func SoundsLikeWaiting(method string) bool {
	method = strings.ToLower(method)
	for _, verb := range []string{"wait", "take", "acquire", "sleep", "throttle", "limit", "pace", "reserve"} {
		if strings.HasPrefix(method, verb) {
			return true
		}
	}
	return false
}

// SoundsLikeConstructor reports whether a function that cannot be followed is named as
// those are that never return nil. It can only silence a finding.
func SoundsLikeConstructor(name string) bool { return strings.HasPrefix(name, "New") }

// SoundsLikeStatus reports whether a field or method is named as the status of an HTTP reply is.
func SoundsLikeStatus(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "status") || strings.HasSuffix(name, "code")
}

// FollowedMethod reports whether a method of a standard interface matters, though the interface is no stream.
func FollowedMethod(pkg, name string) bool {
	switch pkg {
	case "net/http":
		return name == "Flusher.Flush" || name == "RoundTripper.RoundTrip"
	case "context":
		return name == "Context.Value"
	case "io/fs":
		return name == "FileInfo.IsDir" || name == "FileInfo.Mode" || name == "FileInfo.Size"
	}
	return false
}
