// Package purpose hides a file from the kernel when a setting asks for that.
package purpose

import (
	"io"
	"os"
)

type onlyRead struct{ io.Reader }

func Join(avoidKernel bool) {
	dst, _ := os.Create("whole")
	src, _ := os.Open("part")
	if avoidKernel {
		io.Copy(dst, onlyRead{src})
	} else {
		io.Copy(dst, src)
	}
}

func Always() {
	dst, _ := os.Create("whole")
	src, _ := os.Open("part")
	io.Copy(dst, onlyRead{src}) // want `hidden: onlyRead has no WriteTo.*copy_file_range`
}
