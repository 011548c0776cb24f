package misuse

import (
	"bufio"
	"io"
	"net"
	"os"
	"syscall"
)

func Overwrites(conn *net.TCPConn, dir string, batches [][]byte) {
	f, _ := os.CreateTemp(dir, "")
	for _, batch := range batches {
		_, _ = f.Seek(0, io.SeekStart)
		_, _ = f.Write(batch) // want `overwrite: the file is written again after io.Copy \(overwrite.go:17\)`
		_, _ = f.Seek(0, io.SeekStart)
		_, _ = io.Copy(conn, f)
	}
}

func Truncates(conn *net.TCPConn, dir string, batches [][]byte) {
	f, _ := os.CreateTemp(dir, "")
	for _, batch := range batches {
		_ = f.Truncate(0)
		_, _ = f.WriteAt(batch, 0)
		_, _ = f.Seek(0, io.SeekStart)
		_, _ = io.Copy(conn, f)
	}
}

type spool struct {
	file *os.File
	conn *net.TCPConn
}

func (s *spool) stage(batch []byte) {
	_, _ = s.file.WriteAt(batch, 0) // want `overwrite`
}

func (s *spool) flush(n int) {
	_, _ = s.file.Seek(0, io.SeekStart)
	_, _ = io.Copy(s.conn, io.LimitReader(s.file, int64(n)))
}

func OverwritesInHelpers(conn *net.TCPConn, dir string, batches chan []byte) {
	f, _ := os.CreateTemp(dir, "")
	s := &spool{f, conn}
	for batch := range batches {
		s.stage(batch)
		s.flush(len(batch))
	}
}

func OverwritesByHand(conn *net.TCPConn, f *os.File, batches [][]byte) {
	raw, _ := conn.SyscallConn()
	for _, batch := range batches {
		_, _ = f.WriteAt(batch, 0) // want `after syscall.Sendfile`
		var offset int64
		_ = raw.Write(func(fd uintptr) bool {
			_, err := syscall.Sendfile(int(fd), int(f.Fd()), &offset, len(batch)-int(offset))
			return err != nil && err != syscall.EAGAIN || int(offset) == len(batch)
		})
	}
}

func Echoes(conn *net.TCPConn, dir string) {
	f, _ := os.CreateTemp(dir, "")
	for range 2 {
		_, _ = f.Seek(0, io.SeekStart)
		_, _ = io.CopyN(f, conn, 1<<20)
		_, _ = f.Seek(0, io.SeekStart)
		_, _ = io.Copy(conn, f)
	}
}

func WaitsForAnAnswer(conn *net.TCPConn, dir string, batches [][]byte) {
	f, _ := os.CreateTemp(dir, "")
	answers := bufio.NewReader(conn)
	for _, batch := range batches {
		_, _ = f.WriteAt(batch, 0)
		_, _ = f.Seek(0, io.SeekStart)
		_, _ = io.Copy(conn, f)
		_, _ = answers.ReadByte()
	}
}

func Appends(conn *net.TCPConn, dir string, batches [][]byte) {
	f, _ := os.CreateTemp(dir, "")
	for _, batch := range batches {
		_, _ = f.Write(batch)
		_, _ = f.Seek(0, io.SeekStart)
		_, _ = io.Copy(conn, f)
	}
}

func SendsAnotherPart(conn *net.TCPConn, dir string, header []byte) {
	f, _ := os.CreateTemp(dir, "")
	_, _ = f.Seek(4096, io.SeekStart)
	_, _ = io.Copy(conn, f)
	_, _ = f.WriteAt(header, 0)
}

func CopiesToAFile(dir string, header []byte) {
	f, _ := os.CreateTemp(dir, "")
	out, _ := os.CreateTemp(dir, "")
	_, _ = io.Copy(out, f)
	_, _ = f.WriteAt(header, 0)
}
