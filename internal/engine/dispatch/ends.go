package dispatch

import "github.com/zcvet/zcvet/internal/engine/stream"

// The methods of the standard library's own ends. Each names the source that it mirrors.

// fileWriteTo is File.WriteTo: os/zero_copy_linux.go writeTo.
func (s *simulation) fileWriteTo(dst, src *stream.Stream) Verdict {
	to, skips := s.descriptor(stream.Destination, dst)
	if to == stream.Unknown {
		return unknown(dst.End().Name)
	}
	if to.IsSocket() && s.isRegular(src) {
		s.step("It reaches a socket through the SyscallConn method of %s, and calls sendfile.", dst.Name)
		return s.direct("sendfile", skips)
	}
	s.step("It would call sendfile from a regular file to a socket, but sees no such pair. It hides its WriteTo and calls io.Copy.")
	return s.copy(dst, masked(src))
}

// fileReadFrom is File.ReadFrom: os/zero_copy_linux.go readFrom.
func (s *simulation) fileReadFrom(dst, src *stream.Stream) Verdict {
	to := s.kind(stream.Destination, dst)
	if to == stream.AppendFile {
		s.step("The file is open with O_APPEND, which rules out a kernel copy.")
		return userSpace("the destination is open with O_APPEND")
	}
	bare := s.unlimit(src)
	if s.isRegular(bare) && to == stream.File {
		s.step("It sees a regular file on each side, and calls copy_file_range.")
		return kernel("copy_file_range")
	}
	switch from, skips := s.descriptor(stream.Source, bare); {
	case from == stream.Unknown:
		return unknown(bare.End().Name)
	case from.IsSocket():
		s.step("It reaches a socket through the SyscallConn method of %s, and calls splice.", bare.Name)
		return s.direct("splice", skips)
	}
	s.step("It has no kernel path from %s. It hides its ReadFrom and calls io.Copy.", bare.Name)
	return s.copy(masked(dst), src)
}

// tcpWriteTo is TCPConn.WriteTo: net/splice_linux.go spliceTo.
func (s *simulation) tcpWriteTo(dst, src *stream.Stream) Verdict {
	if s.kind(stream.Destination, dst) == stream.Unix {
		s.step("It sees a bare Unix socket, and calls splice.")
		return kernel("splice")
	}
	s.step("It splices only to a bare Unix socket. It hides its WriteTo and calls io.Copy.")
	return s.copy(dst, masked(src))
}

// tcpReadFrom is TCPConn.ReadFrom: net/splice_linux.go spliceFrom, then net/sendfile.go sendFile.
func (s *simulation) tcpReadFrom(dst, src *stream.Stream) Verdict {
	bare := s.unlimit(src)
	if s.kind(stream.Source, bare).IsSocket() {
		s.step("It sees a bare socket, and calls splice.")
		return kernel("splice")
	}
	switch from, skips := s.descriptor(stream.Source, bare); {
	case from == stream.Unknown:
		return unknown(bare.End().Name)
	case from != stream.File && from != stream.AppendFile:
	case s.version.sendfileWantsBareFile() && (bare.Masked || bare.Inner != nil):
		s.step("Before Go 1.25 it calls sendfile only for exactly an *os.File.")
	default:
		s.step("It reaches a file through %s, and calls sendfile.", bare.Name)
		return s.direct("sendfile", skips)
	}
	s.step("It has no kernel path from %s. It hides its ReadFrom and calls io.Copy.", bare.Name)
	return s.copy(masked(dst), src)
}

// responseReadFrom is net/http/server.go response.ReadFrom.
func (s *simulation) responseReadFrom(dst, src *stream.Stream) Verdict {
	conn := dst.Inner
	if conn.Kind != stream.Unknown && !s.hasTransfer(stream.Destination, conn) {
		s.step("The connection, %s, has no ReadFrom method to pass the source to.", conn.Name)
		return userSpace("the server's connection, " + conn.Name + ", has no ReadFrom method")
	}
	return s.ifLengthSet(dst, func() Verdict {
		s.step("It sends the first 512 bytes itself, and passes the rest to the connection.")
		if s.version.replyLimitsSource() && src.Kind != stream.Limit {
			s.step("From Go 1.27 it puts a limit on the source, to stop at the declared length.")
			src = stream.Limited(src)
		}
		return s.transfer(stream.Destination, stream.Copy{Dst: conn, Src: src})
	})
}

// sendBody is net/http/transfer.go writeBody.
func (s *simulation) sendBody(dst, src *stream.Stream) Verdict {
	return s.ifLengthSet(dst, func() Verdict {
		if src.Kind == stream.Limit || src.Kind == stream.Wrapper && !src.Layer.Closer {
			s.step("%s has no Close method, so the request puts io.NopCloser around it.", src.Name)
			src = &stream.Stream{Kind: stream.Wrapper, Name: "io.NopCloser", Inner: src, Layer: new(stream.Layer)}
		}
		s.step("The transport puts a limit on the body and copies it to the connection.")
		return s.copy(dst.Inner, stream.Limited(src))
	})
}

func (s *simulation) ifLengthSet(message *stream.Stream, send func() Verdict) Verdict {
	if message.Length == stream.LengthMissing {
		s.step("No Content-Length is set before the first write, so the body is cut into chunks in user space.")
		return userSpace("the body has no Content-Length, and is chunked")
	}
	got := send()
	if message.Length == stream.LengthUnknown && got.Outcome == Kernel {
		return unknown("a Content-Length may or may not be set out of sight")
	}
	return got
}

// unlimit takes off the one limit that a ReadFrom sees through.
func (s *simulation) unlimit(src *stream.Stream) *stream.Stream {
	if src.Kind != stream.Limit {
		return src
	}
	s.step("It takes one *io.LimitedReader off the source.")
	return src.Inner
}

func (s *simulation) isRegular(src *stream.Stream) bool {
	kind := s.kind(stream.Source, src)
	return kind == stream.File || kind == stream.AppendFile
}

// direct is the verdict of a system call on a descriptor that was reached past skips.
func (s *simulation) direct(syscall string, skips []Skip) Verdict {
	s.skips = append(s.skips, skips...)
	return kernel(syscall)
}

func masked(end *stream.Stream) *stream.Stream {
	c := *end
	c.Masked = true
	return &c
}
