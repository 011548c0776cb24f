package loops

import (
	"encoding/binary"
	"io"
	"net"
	"os"
)

// Loops over one unbroken range, each beside a like one that follows some format.

func AtOffsets(in, out *os.File, from, to int64, size int) {
	buf := make([]byte, 2048)
	for done := 0; ; { // want `loop: .*copy_file_range`
		n, _ := in.ReadAt(buf, from+int64(done))
		if n > size-done {
			n = size - done
		}
		if n == 0 {
			return
		}
		out.WriteAt(buf[:n], to+int64(done))
		done += n
	}
}

func WholeBlocks(in, out *os.File, size int64) {
	block := make([]byte, 4096)
	for at := int64(0); at < size; at += 4096 { // want `loop: .*copy_file_range`
		in.ReadAt(block, at)
		out.WriteAt(block, at)
	}
}

func ByTable(in, out *os.File, table []int64) {
	block := make([]byte, 4096)
	for i := 0; ; i++ {
		n, err := in.ReadAt(block, table[i])
		if out.Write(block[:n]); err != nil {
			return
		}
	}
}

type download struct{ left int64 }

func (d *download) CountDown(in *net.TCPConn, out *os.File) {
	buf := make([]byte, 4096)
	for d.left > 0 { // want `loop: .*splice`
		n, err := in.Read(buf[:min(d.left, 4096)])
		if out.Write(buf[:n]); err != nil {
			return
		}
		d.left -= int64(n)
	}
}

// A limit hides the file from a Unix socket, so io.CopyN would gain nothing.
func CountDownToUnix(in *os.File, out *net.UnixConn, left int) {
	buf := make([]byte, 4096)
	for left > 0 {
		n, _ := in.Read(buf)
		out.Write(buf[:n])
		left -= n
	}
}

func TenMessages(in, out *net.TCPConn) {
	buf := make([]byte, 4096)
	for i := 0; i < 10; i++ {
		n, _ := in.Read(buf)
		out.Write(buf[:n])
	}
}

func Records(in, out *net.TCPConn) {
	record := make([]byte, 188)
	for {
		if _, err := io.ReadFull(in, record); err != nil {
			return
		}
		out.Write(record)
	}
}

func Frames(in, out *net.TCPConn, lengths io.ByteReader) {
	buf := make([]byte, 4096)
	for {
		size, _ := binary.ReadUvarint(lengths)
		n, err := io.ReadFull(in, buf[:size])
		if out.Write(buf[:n]); err != nil {
			return
		}
	}
}

func ShortWrites(in, out *net.TCPConn) {
	buf := make([]byte, 4096)
	for { // want `loop: this loop does only what io.Copy does`
		n, err := in.Read(buf)
		if err != nil {
			return
		}
		for rest := buf[:n]; len(rest) > 0; {
			sent, err := out.Write(rest)
			if err != nil {
				return
			}
			rest = rest[sent:]
		}
	}
}

func SkipsHeader(in, out *net.TCPConn) {
	buf := make([]byte, 4096)
	for {
		n, err := in.Read(buf)
		if err != nil {
			return
		}
		for at := 4; at < n; {
			sent, _ := out.Write(buf[at:n])
			at += sent
		}
	}
}

func ChecksCounts(in, out *net.TCPConn) {
	var buf [4096]byte
	for { // want `loop: this loop does only what io.Copy does`
		n, _ := in.Read(buf[:])
		if n < 1 {
			return
		}
		data := buf[:n]
		if sent, _ := out.Write(data); sent != len(data) {
			return
		}
	}
}
