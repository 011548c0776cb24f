//go:build go1.22

package zerocopy

import (
	"io"
	"math"
	"reflect"
	"runtime"
	"slices"
)

// A Source is a reader that wraps another, and does not need to see the bytes.
type Source interface {
	// ZeroCopySource is called before each move. That is of up to 256 KiB, or
	// a sixteenth of what the copy has done so far, but never over 1 MiB. A copy
	// never calls it until a Read of its source and a Write to its destination
	// have succeeded.
	//
	// self is the receiver. It shows that the method was not merely promoted
	// to a type that embeds this one, and whose Read may do anything.
	//
	// beneath is the wrapped reader, or nil while Read must see the bytes. An
	// [io.LimitReader] round it bounds the move.
	//
	// moved, unless nil, is told of the bytes that went past Read, in counts of
	// 1 to 32 KiB. It does with them what Read does with its own count.
	ZeroCopySource() (self any, beneath io.Reader, moved func(n int64))
}

// A Destination is a writer that wraps another, and does not need to see the
// bytes.
type Destination interface {
	// ZeroCopyDestination is to Write as [Source]'s method is to Read. A
	// [LimitWriter] round beneath bounds the move.
	ZeroCopyDestination() (self any, beneath io.Writer, moved func(n int64))
}

// LimitWriter returns a writer that passes at most n bytes to w, and then fails
// with [io.ErrShortWrite]. It is how a [Destination] states a quota.
func LimitWriter(w io.Writer, n int64) io.Writer { return &limitedWriter{w, n} }

type limitedWriter struct {
	w    io.Writer
	left int64
}

func (l *limitedWriter) Write(p []byte) (int, error) {
	fits := min(int64(len(p)), max(l.left, 0))
	n, err := l.w.Write(p[:fits])
	l.left -= int64(n)
	if n < len(p) && err == nil {
		err = io.ErrShortWrite
	}
	return n, err
}

// maxLayers ends the descent through a wrapper that names itself as beneath.
const maxLayers = 1000

// A stack is one side of a copy, as its layers describe it at one moment.
type stack struct {
	end     any           // the first layer that cannot be seen through; nil for "not now"
	limit   int64         // the least of the limits on the way
	moved   []func(int64) // outermost first
	optedIn bool          // some layer is a Source or a Destination

	hasNopCloser bool
}

// A depth says whether a stack goes on beneath the wrappers, which takes a call
// of each one's opt-in method.
type depth bool

const askNone, askAll depth = false, true

func sourceStack(r io.Reader, d depth) stack {
	s := stack{limit: math.MaxInt64}
	for range maxLayers {
		if l, ok := r.(*io.LimitedReader); ok {
			s.addLimit(&l.N)
			r = l.R
		} else if inner, ok := underNopCloser(r); ok {
			s.hasNopCloser = true
			r = inner
		} else if d == askNone {
			break
		} else if beneath, moved, ok := ask(r, Source.ZeroCopySource); ok {
			s.addWrapper(moved)
			r = beneath
		} else {
			break
		}
	}
	s.end = unmask(r)
	return s
}

func destinationStack(w io.Writer, d depth) stack {
	s := stack{limit: math.MaxInt64}
	for range maxLayers {
		if l, ok := w.(*limitedWriter); ok {
			s.addLimit(&l.left)
			w = l.w
		} else if d == askNone {
			break
		} else if beneath, moved, ok := ask(w, Destination.ZeroCopyDestination); ok {
			s.addWrapper(moved)
			w = beneath
		} else {
			break
		}
	}
	s.end = unmask(w)
	return s
}

// underNopCloser returns the argument of io.NopCloser, if r is its result.
func underNopCloser(r io.Reader) (inner io.Reader, ok bool) {
	embedded, ok := lastField(r, "io.nopCloser", "io.nopCloserWriterTo")
	inner, _ = embedded.(io.Reader)
	return inner, ok
}

// unmask returns the file or connection that end stands for, if it is the type
// in which their own WriteTo and ReadFrom pass them on. That is how the file of
// io.Copy(Reply(w), file) arrives.
func unmask(end any) any {
	embedded, ok := lastField(end, "os.fileWithoutWriteTo", "os.fileWithoutReadFrom",
		"net.tcpConnWithoutWriteTo", "net.tcpConnWithoutReadFrom")
	if ok {
		return embedded
	}
	return end
}

// lastField returns what v embeds last, if it is one of the named structs of the
// standard library.
func lastField(v any, types ...string) (embedded any, ok bool) {
	s := reflect.ValueOf(v)
	if s.Kind() != reflect.Struct || s.NumField() == 0 {
		return nil, false
	}
	last := s.Field(s.NumField() - 1)
	if !last.CanInterface() || !slices.Contains(types, s.Type().PkgPath()+"."+s.Type().Name()) {
		return nil, false
	}
	return last.Interface(), true
}

// ask calls a layer's opt-in method, and reports whether the layer has one of
// its own.
func ask[Wrapper, End any](layer End, method func(Wrapper) (any, End, func(int64))) (beneath End, moved func(int64), ok bool) {
	wrapper, has := any(layer).(Wrapper)
	if !has {
		return beneath, nil, false
	}
	// A method that is promoted through a nil field panics, where the layer's
	// own Read or Write may never touch that field.
	defer func() {
		r := recover()
		if _, isFault := r.(runtime.Error); r != nil && !isFault {
			panic(r)
		}
	}()
	self, beneath, moved := method(wrapper)
	// After raw, _ := c.(*net.TCPConn), a nil pointer means what nil does.
	if v := reflect.ValueOf(beneath); v.Kind() == reflect.Pointer && v.IsNil() {
		var none End
		beneath = none
	}
	return beneath, moved, baseType(self) == baseType(layer)
}

// baseType returns T for both a T and a *T.
func baseType(v any) reflect.Type {
	t := reflect.TypeOf(v)
	if t != nil && t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func (s *stack) addLimit(left *int64) {
	s.limit = min(s.limit, *left)
	s.moved = append(s.moved, func(n int64) { *left -= n })
}

func (s *stack) addWrapper(moved func(int64)) {
	s.optedIn = true
	if moved != nil {
		s.moved = append(s.moved, moved)
	}
}

// mayOpen reports whether the stack ends in a descriptor, or may do so later.
func (s stack) mayOpen() bool { return s.end == nil || isDescriptor(s.end) }

// report tells the layers of a move as a loop of Reads and Writes would have:
// a buffer at a time, the source first, and each side from the inside out.
func report(from, to stack, taken, sent int64) {
	for ; taken > 0; taken, sent = taken-bufferSize, sent-bufferSize {
		from.tell(min(taken, bufferSize))
		to.tell(min(sent, bufferSize))
	}
}

func (s stack) tell(n int64) {
	if n <= 0 {
		return
	}
	for i := len(s.moved) - 1; i >= 0; i-- {
		s.moved[i](n)
	}
}
