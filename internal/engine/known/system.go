package known

import "slices"

// IsOtherSystem reports whether text is a GOOS other than linux, and no word that a program is likely to mean otherwise.
func IsOtherSystem(text string) bool {
	return slices.Contains([]string{"darwin", "dragonfly", "freebsd", "illumos", "netbsd", "openbsd", "plan9", "solaris", "wasip1", "windows"}, text)
}

// LinuxAppend is os.O_APPEND on the Linux ports other than MIPS.
const LinuxAppend = 0x400
