package known

import "strings"

// A Role is the part that a function plays in the checks on hand-written copies.
type Role uint8

// The roles.
const (
	_ Role = iota

	Sendfile      // out, in, offset, count
	Splice        // in, its offset, out, its offset, count, flags
	CopyFileRange // as Splice
	Syscall       // takes the number of a system call, and then its arguments

	Control  // runs its argument once, with a descriptor
	Poll     // runs its argument until it returns true, and waits for the descriptor in between
	Fd       // returns a file's descriptor, in blocking mode
	Dup      // returns a socket as a file
	SetsMode // makes a descriptor blocking or not
	OpenFd   // opens a file, and returns its descriptor

	PoolGet
	PoolPut
	ReadFile  // returns all of the file that it names
	ReadAll   // returns all of a reader
	WriteFile // writes argument 1 to the file that it names
	WriteConn // writes to a socket
	Write     // writes to a file, at its offset
	WriteAt
	Seek
	Measure // tells how long a file is

	ErrorIs
	WrapError // returns an error that wraps its arguments, and is nil only if they are
	NewError  // returns an error that is never nil
	Inert     // neither moves bytes nor waits for a descriptor
)

// RoleOf returns the role of a function, whose name is "Type.Method" for a method.
func RoleOf(pkg, name string) Role {
	if pkg == "golang.org/x/sys/unix" {
		pkg = "syscall"
	}
	if role, ok := roles[pkg+"."+name]; ok {
		return role
	}
	if isInert(pkg, name) {
		return Inert
	}
	return 0
}

func isInert(pkg, name string) bool {
	switch {
	case Logs(pkg, name), pkg == "sync/atomic":
		return true
	case pkg == "net" && strings.HasSuffix(name, "Deadline"):
		return true
	case !IsStd(pkg), Waits(pkg, name):
		return false
	}
	return strings.HasSuffix(name, ".Close") || Harmless(pkg, name)
}

var roles = func() map[string]Role {
	all := map[string]Role{}
	for role, names := range map[Role]string{
		Sendfile:      "syscall.Sendfile",
		Splice:        "syscall.Splice",
		CopyFileRange: "syscall.CopyFileRange",
		Syscall:       "syscall.Syscall6 syscall.RawSyscall6",
		Control:       "syscall.RawConn.Control",
		Poll:          "syscall.RawConn.Read syscall.RawConn.Write",
		Fd:            "os.File.Fd",
		Dup:           "net.conn.File net.TCPListener.File net.UnixListener.File",
		SetsMode:      "syscall.SetNonblock syscall.FcntlInt net.FileConn net.FileListener net.FilePacketConn",
		OpenFd:        "syscall.Open syscall.Openat",
		PoolGet:       "sync.Pool.Get",
		PoolPut:       "sync.Pool.Put",
		ReadFile:      "os.ReadFile io/ioutil.ReadFile",
		ReadAll:       "io.ReadAll io/ioutil.ReadAll",
		WriteFile:     "os.WriteFile io/ioutil.WriteFile",
		WriteConn:     "net.Conn.Write net.conn.Write net/http.ResponseWriter.Write",
		Write:         "os.File.Write os.File.WriteString os.File.ReadFrom io.WriteString fmt.Fprint fmt.Fprintf fmt.Fprintln",
		WriteAt:       "os.File.WriteAt",
		Seek:          "os.File.Seek syscall.Seek",
		Measure:       "os.File.Stat os.Stat syscall.Fstat",
		ErrorIs:       "errors.Is",
		WrapError:     "os.NewSyscallError errors.Join",
		NewError:      "errors.New fmt.Errorf",
		Inert:         "cmp.Or os.Exit os.Remove os.File.Sync runtime.Gosched runtime.KeepAlive syscall.Close syscall.Errno.Error",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = role
		}
	}
	return all
}()

// Errors that have the same number on every Linux port.
const (
	EAGAIN = 11
	EXDEV  = 18
)

// CopyFileRangeNumber maps the number of splice on each Linux port to that of
// copy_file_range, which package syscall does not always have.
var CopyFileRangeNumber = map[int64]int64{76: 285, 275: 326, 283: 379, 306: 375, 313: 377, 340: 391, 4304: 4360, 5263: 5320}

// DefaultBuffer is the size of the buffer that io.Copy makes.
const DefaultBuffer = 32 << 10

// IsInherited reports whether a standard field holds files that a child process is started with.
func IsInherited(pkg, field string) bool {
	switch pkg + "." + field {
	case "os/exec.ExtraFiles", "os/exec.Stdin", "os/exec.Stdout", "os/exec.Stderr", "os.Files":
		return true
	}
	return false
}
