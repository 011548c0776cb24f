package known

import "github.com/zcvet/zcvet/internal/engine/ir"

// IsOtherSystem reports whether text is a GOOS other than linux, and no word that a program is likely to mean otherwise.
func IsOtherSystem(text string) bool {
	return isOneOf(text, "darwin", "dragonfly", "freebsd", "illumos", "netbsd", "openbsd", "plan9", "solaris", "wasip1", "windows")
}

// LinuxAppend is os.O_APPEND on the Linux ports other than MIPS.
const LinuxAppend = 0x400

// DescribesFile reports whether fn is a method of a FileInfo or a FileMode.
func DescribesFile(fn ir.Ref) bool {
	return fn.Pkg == "io/fs" && (Receiver(fn) == "FileInfo" || Receiver(fn) == "FileMode")
}
