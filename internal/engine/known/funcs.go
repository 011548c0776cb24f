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
	"log": table(map[string]Func{
		"Fatal Fatalf Fatalln Panic Panicf Panicln": {Model: Exit},
		"Logger.Fatal Logger.Fatalf Logger.Fatalln": {Model: Exit},
	}),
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
